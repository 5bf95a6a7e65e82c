package aggregate

import (
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// A numeric of any scale is summed as two sized ones, its whole part and its fraction.
// The rare value that is too long for them is kept, and added in Go.
var (
	wholeLimb    = types.Decimal(summableDigits, 0)
	fractionLimb = types.Decimal(summableDigits, summableDigits)
)

func fitsLimbs(x numeric.Number) bool {
	return x.Scale() <= summableDigits && x.Digits()-x.Scale() <= summableDigits
}

func limbs() []*function.Function {
	part := func(name string, result types.Type, of func(numeric.Number) (types.Value, error)) *function.Function {
		return &function.Function{Name: name, Args: function.Of(types.Numeric), Result: result, Safe: true, Internal: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) { return of(args[0].Numeric()) }}
	}
	limb := func(name string, result types.Type, of func(numeric.Number) (numeric.Number, error)) *function.Function {
		return part(name, result, func(x numeric.Number) (types.Value, error) {
			if !fitsLimbs(x) {
				return types.Null, nil
			}
			return numericResult(of(x))
		})
	}
	return []*function.Function{
		limb("limb_whole", wholeLimb, func(x numeric.Number) (numeric.Number, error) { return x.Trunc(0), nil }),
		limb("limb_fraction", fractionLimb, func(x numeric.Number) (numeric.Number, error) {
			fraction, err := x.Sub(x.Trunc(0))
			return fraction.Round(summableDigits), err
		}),
		part("limb_scale", types.Int4, func(x numeric.Number) (types.Value, error) { return types.NewInt(int64(x.Scale())), nil }),
		part("limb_excess", types.Numeric, func(x numeric.Number) (types.Value, error) {
			if fitsLimbs(x) {
				return types.Null, nil
			}
			return types.NewNumeric(x), nil
		}),
		{Name: "sum_excess", Args: function.Of(types.Numeric), Result: types.Numeric, Internal: true,
			Aggregate: &function.Aggregate{Start: startExactSum}},
		{Name: "join_limbs", Args: function.Of(types.Int4, types.Numeric), Variadic: true, Result: types.Numeric,
			SeesNull: true, Internal: true, Eval: joinLimbs},
		{Name: "interval_part", Args: function.Of(types.Interval, types.Int4), Result: types.Int8, Safe: true, Internal: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				iv := args[0].Interval()
				return types.NewInt([...]int64{int64(iv.Months), int64(iv.Days), iv.Micros}[args[1].Int()]), nil
			}},
		{Name: "join_interval", Args: function.Of(types.Numeric, types.Numeric, types.Numeric), Result: types.Interval,
			Internal: true, Eval: joinInterval},
	}
}

// overflowChecks tell an overflow from an infinite input, which DuckDB's sum of floats does not.
func overflowChecks() []*function.Function {
	finite := func(v types.Value) bool { return math.Abs(v.Float()) <= math.MaxFloat64 }
	return []*function.Function{
		{Name: "unchecked_sum", Args: function.Of(types.Float8), Result: types.Float8, Internal: true, DuckDB: function.Always("sum($1)"),
			Aggregate: &function.Aggregate{Start: reducing(addFloats)}},
		{Name: "is_finite", Args: function.Of(types.Float8), Result: types.Bool, Safe: true, Internal: true, DuckDB: function.Always("isfinite($1)"),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return types.NewBool(finite(args[0])), nil
			}},
		{Name: "checked_sum", Args: function.Of(types.Float8, types.Bool), Result: types.Float8, Internal: true,
			DuckDB: function.Always("CASE WHEN $2 AND NOT isfinite($1) THEN fail('22003', 'value out of range: overflow') ELSE $1 END"),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				if args[1].Bool() && !finite(args[0]) {
					return types.Null, types.ErrFloatOverflow
				}
				return args[0], nil
			}},
	}
}

func sumInParts(b function.Builder, x *tree.Expr) *tree.Expr {
	switch {
	case x.Type.Is(types.KindNumeric) && !summable(x.Type):
		return b.Call("join_limbs", b.Aggregate("max", b.Call("limb_scale", x)), b.Aggregate("sum", b.Call("limb_whole", x)),
			b.Aggregate("sum", b.Call("limb_fraction", x)), b.Aggregate("sum_excess", b.Call("limb_excess", x)))
	case x.Type.Is(types.KindFloat8):
		return b.Call("checked_sum", b.Aggregate("unchecked_sum", x), b.Aggregate("bool_and", b.Call("is_finite", x)))
	case x.Type.Is(types.KindInterval):
		part := func(i int64) *tree.Expr {
			return b.Aggregate("sum", b.Call("interval_part", x, tree.Const(types.Int4, types.NewInt(i))))
		}
		return b.Call("join_interval", part(0), part(1), part(2))
	}
	return nil
}

// joinLimbs adds the sums that follow the greatest scale, and gives the total that scale.
func joinLimbs(_ *function.Call, args []types.Value) (total types.Value, err error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	for _, sum := range args[1:] { // NULL reads as 0
		if total, err = addNumerics(total, sum); err != nil {
			return types.Null, err
		}
	}
	return types.NewNumeric(total.Numeric().Round(int32(args[0].Int()))), nil
}

func joinInterval(_ *function.Call, args []types.Value) (types.Value, error) {
	var parts [3]int64
	for i, limit := range [...]int64{math.MaxInt32, math.MaxInt32, math.MaxInt64} {
		n, ok := args[i].Numeric().Int64()
		if !ok || n > limit || n < -limit-1 {
			return types.Null, datetime.ErrIntervalRange
		}
		parts[i] = n
	}
	return types.NewInterval(datetime.Interval{Months: int32(parts[0]), Days: int32(parts[1]), Micros: parts[2]}), nil
}
