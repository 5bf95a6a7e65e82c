package datetime

import (
	"math"

	"tributary/dialect/pgerr"
)

// Shift adds an interval to a timestamptz, or with a sign of -1 subtracts it. Months
// and then days move the zone's clock, and the rest is elapsed time. In UTC it also serves timestamps.
func (z *Zone) Shift(n int64, iv Interval, sign int64) (int64, error) {
	if !FiniteTimestamp(n) {
		return n, nil
	}
	var err error
	if iv.Months != 0 {
		date, clock := Split(z.ToLocal(n))
		if n, err = z.Join(AddMonths(date, sign*int64(iv.Months)), clock); err != nil {
			return 0, err
		}
	}
	if iv.Days != 0 {
		date, clock := Split(z.ToLocal(n))
		if n, err = z.Join(date+sign*int64(iv.Days), clock); err != nil {
			return 0, err
		}
	}
	sum := Sum{Total: n}
	if sum.Add(iv.Micros, sign); sum.Overflow {
		return 0, ErrTimestampRange
	}
	return CheckTimestamp(sum.Total)
}

// Add is the sum of two intervals, part by part.
func (iv Interval) Add(other Interval) (Interval, error) { return iv.plus(other, 1) }

// Sub is the difference of two intervals, part by part.
func (iv Interval) Sub(other Interval) (Interval, error) { return iv.plus(other, -1) }

func (iv Interval) plus(other Interval, sign int64) (Interval, error) {
	micros := Sum{Total: iv.Micros}
	if micros.Add(other.Micros, sign); micros.Overflow {
		return Interval{}, ErrIntervalRange
	}
	return NewInterval(int64(iv.Months)+sign*int64(other.Months), int64(iv.Days)+sign*int64(other.Days), micros.Total)
}

// Mul scales an interval. Fractions of months spill into days, and those of days into the time.
func (iv Interval) Mul(factor float64) (Interval, error) {
	return spill(float64(float64(iv.Months)*factor), float64(float64(iv.Days)*factor), float64(float64(iv.Micros)*factor))
}

// Div is like Mul by the reciprocal.
func (iv Interval) Div(divisor float64) (Interval, error) {
	if divisor == 0 {
		return Interval{}, pgerr.New(pgerr.DivisionByZero, "division by zero")
	}
	return spill(float64(iv.Months)/divisor, float64(iv.Days)/divisor, float64(iv.Micros)/divisor)
}

// spill rounds where PostgreSQL does. Products are converted explicitly, here and
// in Mul, so that no processor fuses them with a sum and rounds differently.
func spill(months, days, micros float64) (Interval, error) {
	if !(min(months, days) >= math.MinInt32 && max(months, days) <= math.MaxInt32) {
		return Interval{}, ErrIntervalRange
	}
	sixPlaces := func(f float64) float64 { return math.RoundToEven(f*1e6) / 1e6 }
	months, monthFraction := math.Modf(months)
	days, dayFraction := math.Modf(days)
	monthDays := sixPlaces(monthFraction * DaysPerMonth)
	seconds := sixPlaces((dayFraction + monthDays - math.Trunc(monthDays)) * secondsPerDay)
	carried := math.Trunc(seconds / secondsPerDay)
	seconds -= float64(carried * secondsPerDay)
	total, ok := RoundMicros(micros + float64(seconds*1e6))
	if !ok {
		return Interval{}, ErrIntervalRange
	}
	return NewInterval(int64(months), int64(days+carried+math.Trunc(monthDays)), total)
}

// RoundMicros rounds halves to even, and reports whether the result fits an int64.
func RoundMicros(micros float64) (int64, bool) {
	micros = math.RoundToEven(micros)
	return int64(micros), micros >= math.MinInt64 && micros < -math.MinInt64
}
