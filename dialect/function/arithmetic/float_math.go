package arithmetic

import (
	"math"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func floatMath() []*entry {
	logarithm := func(op func(float64) float64, duckdb string) entry {
		return partial(func(x float64) (float64, error) {
			switch {
			case x == 0:
				return 0, numeric.ErrZeroLogarithm
			case x < 0:
				return 0, numeric.ErrNegativeLogarithm
			}
			return op(x), nil
		}, duckdb, guard{"$1 = 0", numeric.ErrZeroLogarithm}, guard{"$1 < 0", numeric.ErrNegativeLogarithm})
	}
	exponential := func(x float64) (float64, error) { return inRange(exp(x), infinite(x), infinite(x)) }
	return slices.Concat(
		named(partial(squareRoot, "sqrt($1)", guard{"$1 < 0", numeric.ErrNegativeRoot}), "|/", "sqrt"),
		named(total(types.Float8, cbrt, "cbrt($1)"), "||/", "cbrt"),
		named(partial(exponential, "exp($1)", rangeGuards("exp($1)", "isfinite($1)")...), "exp"),
		named(logarithm(ln, "ln($1)"), "ln"),
		named(logarithm(log10, "log10($1)"), "log", "log10"),
		named(entry{
			Args: function.Of(types.Float8, types.Float8), Result: types.Float8, DuckDB: powerForm,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				f, err := power(args[0].Float(), args[1].Float())
				return types.NewFloat(f), err
			},
		}, "^", "pow", "power"),
	)
}

// partial is a function of one double precision that may fail.
func partial(op func(float64) (float64, error), duckdb string, guards ...guard) entry {
	return entry{
		Args: function.Of(types.Float8), Result: types.Float8, DuckDB: function.Always(guarded(duckdb, guards...)),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			f, err := op(args[0].Float())
			return types.NewFloat(f), err
		},
	}
}

// rangeGuards is inRange in DuckDB, for a value that should be finite and not zero under a condition.
func rangeGuards(value, condition string) []guard {
	return []guard{
		{"isinf(" + value + ") AND " + condition, types.ErrFloatOverflow},
		{value + " = 0 AND " + condition, types.ErrFloatUnderflow},
	}
}

func squareRoot(x float64) (float64, error) {
	if x < 0 {
		return 0, numeric.ErrNegativeRoot
	}
	return math.Sqrt(x), nil
}

func power(x, y float64) (float64, error) {
	switch {
	case x == 0 && y < 0:
		return 0, numeric.ErrZeroPower
	case x < 0 && math.Floor(y) != y && !math.IsNaN(y):
		return 0, numeric.ErrComplexPower
	}
	limit := infinite(x) || infinite(y)
	return inRange(pow(x, y), limit, limit || x == 0)
}

// powerForm covers squares, cubes and the like, which every base has.
func powerForm(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	v, ok := constant(args[1])
	if y := v.Float(); !ok || y < 1 || math.Mod(y, 1) != 0 {
		return ""
	}
	return guarded("pow($1, $2)", rangeGuards("pow($1, $2)", "isfinite($1) AND $1 <> 0")...)
}
