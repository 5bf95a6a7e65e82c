package temporal

import (
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func constructors() []*function.Function {
	i, f := types.Int4, types.Float8
	stamp := func(result types.Type) *function.Function {
		return &function.Function{
			Name: "make_" + string(result.Kind), Args: function.Of(i, i, i, i, i, f), Result: result,
			ArgNames: []string{"year", "month", "mday", "hour", "min", "sec"},
			Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
				return intResult(makeStamp(args, zoneOf(result, c.Zone)))
			},
		}
	}
	inZone := stamp(types.Timestamptz)
	inZone.Args, inZone.ArgNames = append(inZone.Args, types.Text), append(inZone.ArgNames, "timezone")
	inZone.Eval = func(c *function.Call, args []types.Value) (types.Value, error) {
		if _, err := makeStamp(args, datetime.UTC); err != nil {
			return types.Null, err
		}
		zone, err := zoneArg(c, args[6], datetime.LookupZoneOrOffset)
		if err != nil {
			return types.Null, err
		}
		return intResult(makeStamp(args, zone))
	}
	entries := function.AsInPostgres(
		stamp(types.Timestamp),
		&function.Function{
			Name: "make_date", Args: function.Of(i, i, i), ArgNames: []string{"year", "month", "day"}, Result: types.Date,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) { return intResult(makeDate(args)) },
		},
		&function.Function{
			Name: "make_time", Args: function.Of(i, i, f), ArgNames: []string{"hour", "min", "sec"}, Result: types.Time,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) { return intResult(makeTime(args)) },
		},
		&function.Function{
			Name: "to_timestamp", Args: function.Of(f), Result: types.Timestamptz, Rises: function.RisesWith(0),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return intResult(fromEpoch(args[0].Float()))
			},
		},
	)
	// PostgreSQL 15's make_interval wraps round on overflow, so it is not left to a store.
	return append(append(entries, asInUTC(types.Timestamptz, stamp(types.Timestamptz))...), inZone, &function.Function{
		Name: "make_interval", Args: function.Of(i, i, i, i, i, i, f), Result: types.Interval, Eval: makeInterval,
		ArgNames: []string{"years", "months", "weeks", "days", "hours", "mins", "secs"},
		Defaults: []string{"0", "0", "0", "0", "0", "0", "0"},
	})
}

// makeDate takes a negative year as one BC.
func makeDate(args []types.Value) (int64, error) {
	year, month, day := args[0].Int(), args[1].Int(), args[2].Int()
	if year < 0 {
		year++
	}
	if args[0].Int() == 0 || month < 1 || month > 12 || day < 1 || day > datetime.DaysIn(year, month) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", args[0].Int(), month, day)
	}
	date, err := datetime.CheckDate(datetime.DateOf(year, month, day))
	if err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", args[0].Int(), month, day)
	}
	return date, nil
}

func makeTime(args []types.Value) (int64, error) {
	hour, minute, seconds := args[0].Int(), args[1].Int(), args[2].Float()
	micros, ok := datetime.RoundMicros(seconds * 1e6)
	n := hour*datetime.Hour + minute*datetime.Minute + micros
	if !ok || min(hour, minute, micros) < 0 || hour > 24 || minute > 59 || micros > datetime.Minute || n > datetime.Day {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02.6g", hour, minute, seconds)
	}
	return n, nil
}

func makeStamp(args []types.Value, zone *datetime.Zone) (int64, error) {
	date, err := makeDate(args)
	if err != nil {
		return 0, err
	}
	clock, err := makeTime(args[3:])
	if err != nil {
		return 0, err
	}
	return zone.Join(date, clock)
}

func makeInterval(_ *function.Call, args []types.Value) (types.Value, error) {
	seconds, ok := datetime.RoundMicros(args[6].Float() * 1e6)
	micros := datetime.Sum{Total: seconds}
	if micros.Add(args[4].Int()*60+args[5].Int(), datetime.Minute); !ok || micros.Overflow {
		return types.Null, datetime.ErrIntervalRange
	}
	return intervalResult(datetime.NewInterval(args[0].Int()*12+args[1].Int(), args[2].Int()*7+args[3].Int(), micros.Total))
}

func fromEpoch(seconds float64) (int64, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return datetime.TimestampInfinity, nil
	case math.IsInf(seconds, -1):
		return datetime.TimestampNegativeInfinity, nil
	}
	// PostgreSQL rounds after moving to its own epoch, which can change the last digit.
	n, ok := datetime.RoundMicros((seconds - float64(datetime.Timestamp2000/datetime.Second)) * 1e6)
	if !ok || n < datetime.MinTimestamp-datetime.Timestamp2000 || n > datetime.MaxTimestamp-datetime.Timestamp2000 {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
	}
	return n + datetime.Timestamp2000, nil
}
