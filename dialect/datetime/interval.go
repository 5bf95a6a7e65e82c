package datetime

import "cmp"

// Interval keeps months, days and microseconds apart, since how long the first
// two are depends on the time they are added to.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// DaysPerMonth is the length of a month wherever no date says otherwise.
const DaysPerMonth = 30

// NewInterval makes an interval of parts that may be out of range.
func NewInterval(months, days, micros int64) (Interval, error) {
	if !fitsInt32(months) || !fitsInt32(days) {
		return Interval{}, ErrIntervalRange
	}
	return Interval{Months: int32(months), Days: int32(days), Micros: micros}, nil
}

// Span is the length by which intervals are compared: whole days, and less than a day more.
func (iv Interval) Span() (days, micros int64) {
	return int64(iv.Months)*DaysPerMonth + int64(iv.Days) + FloorDiv(iv.Micros, Day), FloorMod(iv.Micros, Day)
}

// Compare orders intervals by their spans, so that 1 mon equals 30 days.
func (iv Interval) Compare(other Interval) int {
	days, micros := iv.Span()
	otherDays, otherMicros := other.Span()
	return cmp.Or(cmp.Compare(days, otherDays), cmp.Compare(micros, otherMicros))
}

// Fields is the set of fields in a type such as INTERVAL DAY TO SECOND, with the
// bits that PostgreSQL's grammar and type modifiers give them.
type Fields int32

// The fields of an interval type.
const (
	MonthField  Fields = 1 << 1
	YearField   Fields = 1 << 2
	DayField    Fields = 1 << 3
	HourField   Fields = 1 << 10
	MinuteField Fields = 1 << 11
	SecondField Fields = 1 << 12
	AllFields   Fields = 0x7fff
)

// least is the smallest of the fields. The empty set stands for all of them.
func (f Fields) least() Unit {
	switch {
	case f == 0 || f&SecondField != 0:
		return UnitSecond
	case f&MinuteField != 0:
		return UnitMinute
	case f&HourField != 0:
		return UnitHour
	case f&DayField != 0:
		return UnitDay
	case f&MonthField != 0:
		return UnitMonth
	}
	return UnitYear
}

// Restrict drops what is below the least of the fields, and keeps so many digits after the second.
func (iv Interval) Restrict(fields Fields, digits int32) (Interval, error) {
	if least := fields.least(); least != UnitSecond {
		iv = iv.Truncate(least)
	}
	rounded := RoundTime(iv.Micros, digits)
	if rounded != 0 && rounded < 0 != (iv.Micros < 0) {
		return Interval{}, ErrIntervalRange
	}
	iv.Micros = rounded
	return iv, nil
}

// Truncate drops what is below a unit, towards zero. It carries nothing between the three parts.
func (iv Interval) Truncate(unit Unit) Interval {
	if months := int32(unit.Months()); months != 0 {
		return Interval{Months: iv.Months / months * months}
	}
	if unit == UnitDay {
		iv.Micros = 0
	} else {
		iv.Micros -= iv.Micros % unit.Micros()
	}
	return iv
}
