package types

import (
	"encoding/binary"

	"tributary/dialect/datetime"
)

func temporalParser(t Type) Reader {
	parse := datetime.ParseTimestamptz
	switch t.Kind {
	case KindInterval:
		fields := t.intervalFields()
		return func(text string, _ Context) (Value, error) {
			iv, err := datetime.ParseIntervalFields(text, fields)
			return NewInterval(iv), err
		}
	case KindDate:
		parse = datetime.ParseDate
	case KindTime:
		parse = datetime.ParseTime
	case KindTimestamp:
		parse = datetime.ParseTimestamp
	}
	return func(text string, c Context) (Value, error) { return intOrError(parse(text, c.zone(), c.Now)) }
}

func intOrError(n int64, err error) (Value, error) { return NewInt(n), err }

// since counts a date or a timestamp from the wire's epoch. The infinities stay as they are.
func since(n, epoch, infinity int64) int64 {
	if n == infinity || n == -infinity-1 {
		return n
	}
	return n - epoch
}

func decodeTemporal(kind Kind, data []byte) (Value, error) {
	if kind == KindDate {
		n := int64(int32(binary.BigEndian.Uint32(data)))
		if !datetime.FiniteDate(n) {
			return NewInt(n), nil
		}
		return intOrError(datetime.CheckDate(n + datetime.Date2000))
	}
	switch n := int64(binary.BigEndian.Uint64(data)); {
	case kind == KindTime:
		return intOrError(datetime.CheckTime(n))
	case kind == KindInterval:
		days, months := binary.BigEndian.Uint32(data[8:]), binary.BigEndian.Uint32(data[12:])
		return NewInterval(datetime.Interval{Micros: n, Days: int32(days), Months: int32(months)}), nil
	case !datetime.FiniteTimestamp(n):
		return NewInt(n), nil
	default:
		// A sum that wraps round lands far below the least timestamp.
		return intOrError(datetime.CheckTimestamp(n + datetime.Timestamp2000))
	}
}

// temporalCast is the only family that can give NULL: an infinite timestamp has no time of day.
func temporalCast(from, to Type) cast {
	zoned := func(coercion Coercion, convert func(int64, *datetime.Zone) (int64, error)) cast {
		return cast{coercion, func(v Value, c Context) (Value, error) { return intOrError(convert(v.n, c.zone())) }, false}
	}
	switch [2]Kind{from.Kind, to.Kind} {
	case [2]Kind{KindDate, KindTimestamp}:
		return zoned(Implicit, func(n int64, _ *datetime.Zone) (int64, error) { return datetime.DateToTimestamp(n) })
	case [2]Kind{KindDate, KindTimestamptz}:
		return zoned(Implicit, datetime.DateToTimestamptz)
	case [2]Kind{KindTimestamp, KindTimestamptz}:
		return zoned(Implicit, datetime.TimestampToTimestamptz)
	case [2]Kind{KindTimestamptz, KindTimestamp}:
		return zoned(Assignment, datetime.TimestamptzToTimestamp)
	case [2]Kind{KindTimestamp, KindDate}:
		return infallible(Assignment, func(v Value) Value { return NewInt(datetime.TimestampToDate(v.n)) })
	case [2]Kind{KindTimestamp, KindTime}:
		return infallible(Assignment, timeOfDay)
	case [2]Kind{KindTimestamptz, KindDate}, [2]Kind{KindTimestamptz, KindTime}:
		local := func(v Value, c Context) (Value, error) { return NewInt(c.zone().ToLocal(v.n)), nil }
		return cast{Assignment, chain(local, temporalCast(Timestamp, to).convert), true}
	case [2]Kind{KindTime, KindInterval}:
		return infallible(Implicit, func(v Value) Value { return NewInterval(datetime.Interval{Micros: v.n}) })
	case [2]Kind{KindInterval, KindTime}:
		return infallible(Assignment, func(v Value) Value { return NewInt(datetime.IntervalToTime(v.Interval())) })
	}
	return cast{}
}

func timeOfDay(v Value) Value {
	if clock, ok := datetime.TimestampToTime(v.n); ok {
		return NewInt(clock)
	}
	return Null
}
