package aggregate

import (
	"math"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// summableDigits is the most digits of which 10^12 values still add up to a sized numeric.
const summableDigits = types.MaxPrecision - 12

type counter int64

func (c *counter) Add([]types.Value) error      { *c++; return nil }
func (c *counter) Result() (types.Value, error) { return types.NewInt(int64(*c)), nil }

func counts() []*function.Function {
	count := func(name, template string, args ...types.Type) *function.Function {
		form := function.Always(template)
		return &function.Function{Name: name, Args: args, Result: types.Int8, Safe: true, DuckDB: form, SQLite: form, Postgres: form,
			Aggregate: &function.Aggregate{
				Start: func(*function.Call) function.Accumulator { return new(counter) },
				Merge: func(b function.Builder, partial *tree.Expr) *tree.Expr {
					return tree.Coalesce(b.Aggregate("merge_sums", partial), tree.Int8(0))
				},
			}}
	}
	return []*function.Function{count("count", "count(*)"), count("count", "count($1)", types.Any)}
}

func sums() []*function.Function {
	plain := function.Always("sum($1)")
	sum := func(arg, result types.Type, begin start, merge string) *function.Function {
		return &function.Function{Name: "sum", Args: function.Of(arg), Result: result, DuckDB: plain, Postgres: plain,
			Aggregate: &function.Aggregate{Start: begin, Merge: mergeBy(merge)}}
	}
	int2 := sum(types.Int2, types.Int8, reducing(addIntegers), "merge_sums")
	int4 := sum(types.Int4, types.Int8, reducing(addIntegers), "merge_sums")
	int2.SQLite, int4.SQLite = plain, plain

	int8 := sum(types.Int8, types.Numeric, startExactSum, "merge_sums")
	int8.Refine = func([]*tree.Expr) types.Type { return types.Decimal(types.MaxPrecision, 0) }

	whereSized := func(_ []*tree.Expr, result types.Type, _ *datetime.Zone) string {
		if result.Sized {
			return "sum($1)"
		}
		return ""
	}
	exact := sum(types.Numeric, types.Numeric, startExactSum, "merge_sums")
	exact.DuckDB = whereSized
	exact.Refine = func(args []*tree.Expr) types.Type {
		if t := args[0].Type; summable(t) {
			return types.Decimal(types.MaxPrecision, t.Scale)
		}
		return types.Numeric
	}
	exact.Aggregate.Merge = func(b function.Builder, partial *tree.Expr) *tree.Expr {
		if partial.Type.Sized {
			return b.Aggregate("merge_sums", partial)
		}
		return b.Aggregate("sum", partial)
	}

	float8 := sum(types.Float8, types.Float8, reducing(addFloats), "sum")
	// SQLite holds NaN as text, which sorts last, and gives NULL for a sum that is NaN. The store makes an error of 'overflow'.
	float8.SQLite = function.Always("CASE WHEN max($1) = 'NaN' THEN 'NaN'" +
		" WHEN sum($1) = 9e999 AND max($1) < 9e999 OR sum($1) = -9e999 AND min($1) > -9e999 THEN 'overflow'" +
		" WHEN count($1) > 0 THEN coalesce(sum($1), 'NaN') END")
	interval := sum(types.Interval, types.Interval, reducing(addIntervals), "sum")
	float8.DuckDB, interval.DuckDB = nil, nil

	// merge_sums adds partial sums in their own type, which has room for the whole.
	mergeIntegers := sum(types.Int8, types.Int8, reducing(addIntegers), "merge_sums")
	mergeExact := sum(types.Numeric, types.Numeric, startExactSum, "merge_sums")
	mergeExact.Refine, mergeExact.DuckDB = ownType, whereSized
	for _, f := range []*function.Function{mergeIntegers, mergeExact} {
		f.Name, f.Internal = "merge_sums", true
	}
	return []*function.Function{int2, int4, int8, exact, sum(types.Float4, types.Float4, startRealSum, "sum"), float8, interval, mergeIntegers, mergeExact}
}

func summable(t types.Type) bool { return t.Sized && t.Size <= summableDigits }

func addIntegers(a, b types.Value) (types.Value, error) {
	sum := a.Int() + b.Int()
	if (sum > a.Int()) != (b.Int() > 0) {
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "bigint out of range")
	}
	return types.NewInt(sum), nil
}

// addNumerics also takes integers, which read as numerics.
func addNumerics(a, b types.Value) (types.Value, error) {
	return numericResult(a.Numeric().Add(b.Numeric()))
}

func numericResult(x numeric.Number, err error) (types.Value, error) { return types.NewNumeric(x), err }

func startExactSum(c *function.Call) function.Accumulator {
	return finisher{&reducer{combine: addNumerics}, func(v types.Value) (types.Value, error) {
		if c.Result.Sized {
			return types.Caster(types.Numeric, c.Result, false)(v, c.Types())
		}
		return v, nil
	}}
}

func addFloats(a, b types.Value) (types.Value, error) {
	sum := a.Float() + b.Float()
	if math.IsInf(sum, 0) && !math.IsInf(a.Float(), 0) && !math.IsInf(b.Float(), 0) {
		return types.Null, types.ErrFloatOverflow
	}
	return types.NewFloat(sum), nil
}

// startRealSum rounds once at the end, so that the sum depends little on the order of the rows.
func startRealSum(*function.Call) function.Accumulator {
	return finisher{&reducer{combine: addFloats}, func(v types.Value) (types.Value, error) {
		sum := float64(float32(v.Float()))
		if math.IsInf(sum, 0) && !math.IsInf(v.Float(), 0) {
			return types.Null, types.ErrFloatOverflow
		}
		return types.NewFloat(sum), nil
	}}
}

func addIntervals(a, b types.Value) (types.Value, error) {
	sum, err := a.Interval().Add(b.Interval())
	return types.NewInterval(sum), err
}

func averages() []*function.Function {
	average := func(b function.Builder, args []*tree.Expr, _ types.Type) *tree.Expr {
		x := args[0]
		if x.Type.IsFloat() {
			x = tree.Cast(x, types.Float8)
		}
		sum, count := b.Aggregate("sum", x), b.Aggregate("count", args[0])
		if x.Type.Is(types.KindInterval) {
			return b.Call("/", sum, tree.Cast(count, types.Float8))
		}
		return b.Call("mean", sum, count)
	}
	// mean divides a sum, which is NULL if there were no rows, by their count.
	entries := []*function.Function{{
		Name: "mean", Args: function.Of(types.Float8, types.Int8), Result: types.Float8, Safe: true, Internal: true,
		DuckDB: function.Always("$1 / CAST($2 AS DOUBLE)"), Postgres: function.Always("$1 / $2"),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			return types.NewFloat(args[0].Float() / float64(args[1].Int())), nil
		},
	}}
	for _, sum := range function.Of(types.Int8, types.Numeric) {
		entries = append(entries, &function.Function{
			Name: "mean", Args: function.Of(sum, types.Int8), Result: types.Numeric, Internal: true,
			Postgres: function.Always("CAST($1 AS numeric) / $2"),
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return numericResult(args[0].Numeric().Div(args[1].Numeric()))
			},
		})
	}
	for _, t := range exactTypes {
		entries = append(entries, expanded("avg", function.Of(t), types.Numeric, average))
	}
	for _, t := range floatTypes {
		entries = append(entries, expanded("avg", function.Of(t), types.Float8, average))
	}
	return append(entries, expanded("avg", function.Of(types.Interval), types.Interval, average))
}

var (
	integerTypes = function.Of(types.Int2, types.Int4, types.Int8)
	exactTypes   = function.Of(types.Int2, types.Int4, types.Int8, types.Numeric)
	floatTypes   = function.Of(types.Float4, types.Float8)
)
