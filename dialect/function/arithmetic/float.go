package arithmetic

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func floats() (entries []*entry) {
	widths := []types.Type{types.Float4, types.Float8}
	for _, a := range widths {
		for _, b := range widths {
			if a.Is(types.KindFloat4) && b.Is(types.KindFloat4) {
				entries = append(entries, floatOperators[float32](a, b, types.Float4)...)
			} else {
				entries = append(entries, floatOperators[float64](a, b, types.Float8)...)
			}
		}
		entries = slices.Concat(entries,
			[]*entry{unaryPlus(a)},
			named(total(a, func(f float64) float64 { return -f }, "-($1)"), "-"),
			named(total(a, math.Abs, "abs($1)"), "@", "abs"),
		)
	}
	const halvesToEven = "CASE WHEN abs($1 - trunc($1)) = 0.5 THEN 2 * round($1 / 2) ELSE round($1) END"
	return slices.Concat(entries,
		named(total(types.Float8, math.RoundToEven, halvesToEven), "round"),
		named(total(types.Float8, math.Ceil, "ceil($1)"), "ceil", "ceiling"),
		named(total(types.Float8, math.Floor, "floor($1)"), "floor"),
		named(total(types.Float8, math.Trunc, "trunc($1)"), "trunc"),
		named(total(types.Float8, sign, "CAST(sign($1) AS DOUBLE)"), "sign"),
	)
}

// total is a function of one float that has a result for every argument.
func total(t types.Type, op func(float64) float64, duckdb string) entry {
	return entry{
		Args: function.Of(t), Result: t, Safe: true, DuckDB: function.Always(duckdb),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return types.NewFloat(op(args[0].Float())), nil
		},
	}
}

func sign(f float64) float64 {
	if f == 0 || math.IsNaN(f) {
		return 0
	}
	return math.Copysign(1, f)
}

func floatOperators[F float32 | float64](a, b, result types.Type) []*entry {
	operator := func(symbol string, op func(a, b F) (F, error)) *entry {
		return &entry{
			Name: symbol, Args: function.Of(a, b), Result: result, DuckDB: floatForm(symbol),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				f, err := op(F(args[0].Float()), F(args[1].Float()))
				return types.NewFloat(float64(f)), err
			},
		}
	}
	return []*entry{
		operator("+", func(a, b F) (F, error) { return inRange(a+b, infinite(a) || infinite(b), true) }),
		operator("-", func(a, b F) (F, error) { return inRange(a-b, infinite(a) || infinite(b), true) }),
		operator("*", multiplyFloats[F]),
		operator("/", divideFloats[F]),
	}
}

func multiplyFloats[F float32 | float64](a, b F) (F, error) {
	return inRange(a*b, infinite(a) || infinite(b), a == 0 || b == 0)
}

func divideFloats[F float32 | float64](a, b F) (F, error) {
	if b == 0 && !math.IsNaN(float64(a)) {
		return 0, numeric.ErrDivisionByZero
	}
	return inRange(a/b, infinite(a), a == 0 || infinite(b))
}

func infinite[F float32 | float64](f F) bool { return math.IsInf(float64(f), 0) }

// inRange refuses a result that is infinite, or zero, only for want of exponent.
func inRange[F float32 | float64](f F, mayBeInfinite, mayBeZero bool) (F, error) {
	switch {
	case !mayBeInfinite && infinite(f):
		return 0, types.ErrFloatOverflow
	case !mayBeZero && f == 0:
		return 0, types.ErrFloatUnderflow
	}
	return f, nil
}

// floatForm leaves out each guard that a constant operand makes needless.
func floatForm(symbol string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		value := "$1 " + symbol + " $2"
		// size is that of a constant operand, as a factor. It is NaN, and so passes no test, if there is none.
		size := math.NaN()
		if v, ok := constant(args[1]); ok {
			size = math.Abs(v.Float())
		} else if v, ok := constant(args[0]); ok && symbol != "/" {
			size = math.Abs(v.Float())
		}
		var guards []guard
		if symbol == "/" {
			if size = 1 / size; !(size <= math.MaxFloat64) {
				guards = append(guards, guard{"$2 = 0 AND NOT isnan($1)", numeric.ErrDivisionByZero})
			}
		}
		// Adding less than this to the greatest real does not change it.
		const negligible = 1e30
		additive := strings.Contains("+-", symbol)
		if harmless := size <= 1 || additive && size < negligible; !harmless {
			guards = append(guards, guard{"isinf(" + value + ") AND isfinite($1) AND isfinite($2)", types.ErrFloatOverflow})
		}
		if harmless := additive || size >= 1; !harmless {
			guards = append(guards, guard{value + " = 0 AND $1 <> 0 AND $2 <> 0 AND isfinite($2)", types.ErrFloatUnderflow})
		}
		return guarded(value, guards...)
	}
}

func random() *entry {
	return &entry{
		Name: "random", Result: types.Float8, Volatility: function.Volatile, Safe: true,
		Eval: func(*function.Call, []types.Value) (types.Value, error) { return types.NewFloat(rand.Float64()), nil },
	}
}
