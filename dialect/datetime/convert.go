package datetime

import (
	"math"

	"tributary/dialect/pgerr"
)

// The infinities.
const (
	DateInfinity              int64 = math.MaxInt32
	DateNegativeInfinity      int64 = math.MinInt32
	TimestampInfinity         int64 = math.MaxInt64
	TimestampNegativeInfinity int64 = math.MinInt64
)

// The finite ranges. Timestamps stop nine days short of what an int64 holds, so
// that adding a zone's offset cannot overflow.
const (
	MinDate            = -Julian1970 // 4714-11-24 BC
	MaxDate      int64 = 2145042905  // 5874897-12-31
	MinTimestamp       = MinDate * Day
	MaxTimestamp       = (lastTimestampDate+1)*Day - 1

	lastTimestampDate int64 = 106751981 // 294246-12-31
)

// The errors for results outside those ranges.
var (
	ErrDateRange      error = pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range")
	errTimeRange      error = pgerr.New(pgerr.DatetimeFieldOverflow, "time out of range")
	ErrTimestampRange error = pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range")
	ErrIntervalRange  error = pgerr.New(pgerr.DatetimeFieldOverflow, "interval out of range")

	errDateTooLate error = pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range for timestamp")
)

// FiniteDate reports whether a date is neither infinity.
func FiniteDate(date int64) bool { return date != DateInfinity && date != DateNegativeInfinity }

// FiniteTimestamp reports whether a timestamp is neither infinity.
func FiniteTimestamp(n int64) bool { return n != TimestampInfinity && n != TimestampNegativeInfinity }

// CheckDate passes on a computed date if it is finite and in range.
func CheckDate(date int64) (int64, error) {
	if date < MinDate || date > MaxDate {
		return 0, ErrDateRange
	}
	return date, nil
}

// CheckTime passes on a time from 00:00:00 to 24:00:00.
func CheckTime(n int64) (int64, error) {
	if n < 0 || n > Day {
		return 0, errTimeRange
	}
	return n, nil
}

// CheckTimestamp passes on a computed timestamp if it is finite and in range.
func CheckTimestamp(n int64) (int64, error) {
	if n < MinTimestamp || n > MaxTimestamp {
		return 0, ErrTimestampRange
	}
	return n, nil
}

// Join is the timestamptz at which the zone's clocks show a finite date and a
// time of day. In UTC it is also the timestamp.
func (z *Zone) Join(date, clock int64) (int64, error) {
	// The slack lets an offset bring a local time back into range.
	if date < MinDate-1 || date > lastTimestampDate+1 {
		return 0, ErrTimestampRange
	}
	return CheckTimestamp(z.FromLocal(date*Day + clock))
}

// DateToTimestamp is the midnight that starts a date.
func DateToTimestamp(date int64) (int64, error) { return DateToTimestamptz(date, UTC) }

// DateToTimestamptz is the midnight that starts a date in a zone.
func DateToTimestamptz(date int64, z *Zone) (int64, error) {
	switch date {
	case DateInfinity:
		return TimestampInfinity, nil
	case DateNegativeInfinity:
		return TimestampNegativeInfinity, nil
	}
	n, err := z.Join(date, 0)
	if err != nil {
		return 0, errDateTooLate
	}
	return n, nil
}

// TimestampToDate drops the time of day. For a timestamptz, call ToLocal first.
func TimestampToDate(n int64) int64 {
	switch n {
	case TimestampInfinity:
		return DateInfinity
	case TimestampNegativeInfinity:
		return DateNegativeInfinity
	}
	return FloorDiv(n, Day)
}

// TimestampToTime drops the date. An infinity has no time of day: the cast gives NULL.
func TimestampToTime(n int64) (clock int64, ok bool) { return FloorMod(n, Day), FiniteTimestamp(n) }

// TimestampToTimestamptz is FromLocal with the result's range checked.
func TimestampToTimestamptz(n int64, z *Zone) (int64, error) {
	if !FiniteTimestamp(n) {
		return n, nil
	}
	return CheckTimestamp(z.FromLocal(n))
}

// TimestamptzToTimestamp is ToLocal with the result's range checked.
func TimestamptzToTimestamp(n int64, z *Zone) (int64, error) {
	if !FiniteTimestamp(n) {
		return n, nil
	}
	return CheckTimestamp(z.ToLocal(n))
}

// IntervalToTime is an interval's microseconds, wrapped into one day.
func IntervalToTime(iv Interval) int64 { return FloorMod(iv.Micros, Day) }

// RoundTime keeps so many digits after the second, with halves going away from zero.
func RoundTime(n int64, digits int32) int64 {
	if digits < 0 || digits >= 6 {
		return n
	}
	unit := [...]int64{1e6, 1e5, 1e4, 1e3, 100, 10}[digits]
	if n < 0 {
		return (n - unit/2) / unit * unit
	}
	return (n + unit/2) / unit * unit
}

// RoundTimestamp keeps so many digits after the second. As in PostgreSQL, halves go away from the year 2000.
func RoundTimestamp(n int64, digits int32) int64 {
	if !FiniteTimestamp(n) {
		return n
	}
	return RoundTime(n-Timestamp2000, digits) + Timestamp2000
}
