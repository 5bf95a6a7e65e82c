package temporal

import (
	"fmt"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var (
	errInfiniteDates  error = pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	errInfiniteStamps error = pgerr.New(pgerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
)

// plusAndMinus makes a + b, b + a and a - b from one definition.
func plusAndMinus(define func(symbol string, sign int64) *function.Function) []*function.Function {
	add := define("+", 1)
	return []*function.Function{add, commuted(add), define("-", -1)}
}

func dateOperators() []*function.Function {
	atTime := &function.Function{
		Name: "+", Args: function.Of(types.Date, types.Time), Result: types.Timestamp,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return shiftDate(args[0].Int(), datetime.Interval{Micros: args[1].Int()}, 1)
		},
	}
	difference := &function.Function{
		Name: "-", Args: function.Of(types.Date, types.Date), Result: types.Int4,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteDate(args[0].Int()) || !datetime.FiniteDate(args[1].Int()) {
				return types.Null, errInfiniteDates
			}
			return types.NewInt(args[0].Int() - args[1].Int()), nil
		},
		DuckDB: function.Always(fmt.Sprintf("CASE WHEN %s AND %s THEN $1 - $2 WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN %s END",
			isFinite("$1", types.Date), isFinite("$2", types.Date), raise(errInfiniteDates))),
	}
	entries := append(plusAndMinus(dateAndDays), plusAndMinus(dateAndInterval)...)
	return function.AsInPostgres(append(entries, atTime, commuted(atTime), difference)...)
}

func dateAndDays(symbol string, sign int64) *function.Function {
	moved := "(CAST($1 AS BIGINT) " + symbol + " $2)"
	return &function.Function{
		Name: symbol, Args: function.Of(types.Date, types.Int4), Result: types.Date,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteDate(args[0].Int()) {
				return args[0], nil
			}
			return intResult(datetime.CheckDate(args[0].Int() + sign*args[1].Int()))
		},
		DuckDB: function.Always(fmt.Sprintf("CASE WHEN NOT (%s) AND $2 IS NOT NULL THEN $1 WHEN NOT (%s) THEN %s ELSE CAST(%s AS INTEGER) END",
			isFinite("$1", types.Date), isFinite(moved, types.Date), raise(datetime.ErrDateRange), moved)),
	}
}

func dateAndInterval(symbol string, sign int64) *function.Function {
	return &function.Function{
		Name: symbol, Args: function.Of(types.Date, types.Interval), Result: types.Timestamp,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return shiftDate(args[0].Int(), args[1].Interval(), sign)
		},
	}
}

func shiftDate(date int64, iv datetime.Interval, sign int64) (types.Value, error) {
	midnight, err := datetime.DateToTimestamp(date)
	if err != nil {
		return types.Null, err
	}
	return intResult(datetime.UTC.Shift(midnight, iv, sign))
}

func timeOperators() []*function.Function {
	entries := plusAndMinus(func(symbol string, sign int64) *function.Function {
		return &function.Function{
			Name: symbol, Args: function.Of(types.Time, types.Interval), Result: types.Time, Safe: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return types.NewInt(shiftTime(args[0].Int(), args[1].Interval(), sign)), nil
			},
		}
	})
	return function.AsInPostgres(append(entries, &function.Function{
		Name: "-", Args: function.Of(types.Time, types.Time), Result: types.Interval, Safe: true,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return types.NewInterval(datetime.Interval{Micros: args[0].Int() - args[1].Int()}), nil
		},
	})...)
}

func shiftTime(n int64, iv datetime.Interval, sign int64) int64 {
	return datetime.FloorMod(n+sign*datetime.IntervalToTime(iv), datetime.Day)
}

func stampOperators(t types.Type) []*function.Function {
	shifts := plusAndMinus(func(symbol string, sign int64) *function.Function {
		return &function.Function{
			Name: symbol, Args: function.Of(t, types.Interval), Result: t,
			Eval: func(c *function.Call, args []types.Value) (types.Value, error) {
				return intResult(zoneOf(t, c.Zone).Shift(args[0].Int(), args[1].Interval(), sign))
			},
			DuckDB: shiftForm(t, sign),
		}
	})
	return append(asInUTC(t, shifts...), function.AsInPostgres(&function.Function{
		Name: "-", Args: function.Of(t, t), Result: types.Interval,
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			if !datetime.FiniteTimestamp(args[0].Int()) || !datetime.FiniteTimestamp(args[1].Int()) {
				return types.Null, errInfiniteStamps
			}
			elapsed := datetime.Sum{Total: args[0].Int()}
			if elapsed.Add(args[1].Int(), -1); elapsed.Overflow {
				return types.Null, datetime.ErrIntervalRange
			}
			return intervalResult(justifyHours(datetime.Interval{Micros: elapsed.Total}))
		},
	})...)
}

// shiftForm adds a constant interval that has one length: any zone will do if it has no days.
func shiftForm(t types.Type, sign int64) function.Form {
	// Within this, no bound below can overflow.
	const furthest = 1 << 61
	return func(args []*tree.Expr, _ types.Type, zone *datetime.Zone) string {
		if !isConstant(args[1]) {
			return ""
		}
		iv := args[1].Value.Interval()
		length, fits := lengthOf(iv)
		if _, fixed := fixedOffset(t, zone); iv.Months != 0 || iv.Days != 0 && !fixed || !fits || !within(length, furthest) || !within(iv.Micros, furthest) {
			return ""
		}
		// The range is checked after the days too.
		days, length := sign*int64(iv.Days)*datetime.Day, sign*length
		first, last := datetime.MinTimestamp-min(days, length, 0), datetime.MaxTimestamp-max(days, length, 0)
		return stampCase("$1", stampBranch("$1", first, last, plus("$1", length)))
	}
}

func within(n, limit int64) bool { return -limit < n && n < limit }

// lengthOf is an interval's days and time in microseconds.
func lengthOf(iv datetime.Interval) (micros int64, fits bool) {
	sum := datetime.Sum{Total: iv.Micros}
	sum.Add(int64(iv.Days), datetime.Day)
	return sum.Total, !sum.Overflow
}
