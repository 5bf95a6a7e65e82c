package temporal

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/types"
)

func intervalOperators() []*function.Function {
	combine := func(symbol string, op func(a, b datetime.Interval) (datetime.Interval, error)) *function.Function {
		return &function.Function{
			Name: symbol, Args: function.Of(types.Interval, types.Interval), Result: types.Interval,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return intervalResult(op(args[0].Interval(), args[1].Interval()))
			},
		}
	}
	scale := func(symbol string, op func(datetime.Interval, float64) (datetime.Interval, error)) *function.Function {
		return &function.Function{
			Name: symbol, Args: function.Of(types.Interval, types.Float8), Result: types.Interval,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return intervalResult(op(args[0].Interval(), args[1].Float()))
			},
		}
	}
	times := scale("*", datetime.Interval.Mul)
	return function.AsInPostgres(
		combine("+", datetime.Interval.Add), combine("-", datetime.Interval.Sub), ofInterval("-", datetime.Interval{}.Sub),
		times, commuted(times), scale("/", datetime.Interval.Div),
	)
}

func ofInterval(name string, op func(datetime.Interval) (datetime.Interval, error)) *function.Function {
	return &function.Function{
		Name: name, Args: function.Of(types.Interval), Result: types.Interval,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return intervalResult(op(args[0].Interval()))
		},
	}
}

func justifications() []*function.Function {
	return function.AsInPostgres(
		ofInterval("justify_hours", justifyHours),
		ofInterval("justify_days", func(iv datetime.Interval) (datetime.Interval, error) {
			months, days := carry(int64(iv.Months), int64(iv.Days), datetime.DaysPerMonth)
			return datetime.NewInterval(months, days, iv.Micros)
		}),
		ofInterval("justify_interval", func(iv datetime.Interval) (datetime.Interval, error) {
			days, micros := carry(int64(iv.Months)*datetime.DaysPerMonth+int64(iv.Days), iv.Micros, datetime.Day)
			return datetime.NewInterval(days/datetime.DaysPerMonth, days%datetime.DaysPerMonth, micros)
		}),
	)
}

func justifyHours(iv datetime.Interval) (datetime.Interval, error) {
	days, micros := carry(int64(iv.Days), iv.Micros, datetime.Day)
	return datetime.NewInterval(int64(iv.Months), days, micros)
}

// carry moves whole units from low to high, and leaves the two with one sign.
func carry(high, low, unit int64) (int64, int64) {
	switch high, low = high+low/unit, low%unit; {
	case high > 0 && low < 0:
		return high - 1, low + unit
	case high < 0 && low > 0:
		return high + 1, low - unit
	}
	return high, low
}

func ages(t types.Type) []*function.Function {
	sinceToday := &function.Function{
		Name: "age", Args: function.Of(t), Result: types.Interval, Volatility: function.Stable,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			zone := zoneOf(t, c.Zone)
			midnight, err := datetime.DateToTimestamptz(datetime.TimestampToDate(c.Zone.ToLocal(c.Now)), zone)
			if err != nil {
				return types.Null, err
			}
			return intervalResult(age(midnight, args[0].Int(), zone))
		},
	}
	return append(asInUTC(t, &function.Function{
		Name: "age", Args: function.Of(t, t), Result: types.Interval,
		Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
			return intervalResult(age(args[0].Int(), args[1].Int(), zoneOf(t, c.Zone)))
		},
	}), sinceToday)
}

// age subtracts field by field, and borrows months of the length of the earlier time's.
func age(later, earlier int64, zone *datetime.Zone) (datetime.Interval, error) {
	if !datetime.FiniteTimestamp(later) || !datetime.FiniteTimestamp(earlier) {
		return datetime.Interval{}, datetime.ErrTimestampRange
	}
	sign := int64(1)
	if later < earlier {
		later, earlier, sign = earlier, later, -1
	}
	toDate, toClock := datetime.Split(zone.ToLocal(later))
	fromDate, fromClock := datetime.Split(zone.ToLocal(earlier))
	toYear, toMonth, toDay := datetime.Civil(toDate)
	year, month, day := datetime.Civil(fromDate)
	borrowed, micros := datetime.Split(toClock - fromClock)
	months, days := (toYear-year)*12+toMonth-month, toDay-day+borrowed
	for days < 0 {
		months, days = months-1, days+datetime.DaysIn(year, month)
	}
	return datetime.NewInterval(sign*months, sign*days, sign*micros)
}
