package aggregate

import (
	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// dispersion is one of the variance family.
type dispersion struct {
	name         string
	sample, root bool
}

var dispersions = []dispersion{
	{"var_pop", false, false}, {"var_samp", true, false}, {"variance", true, false},
	{"stddev_pop", false, true}, {"stddev_samp", true, true}, {"stddev", true, true},
}

// exactVariances are those of integers and numerics, in which a sum of squares loses nothing.
func exactVariances() []*function.Function {
	var entries []*function.Function
	for _, t := range exactTypes {
		entries = append(entries, &function.Function{
			Name: "sum_squares", Args: function.Of(t), Result: types.Numeric, Internal: true,
			Postgres: function.Always("sum(CAST($1 AS numeric) * $1)"),
			Aggregate: &function.Aggregate{Merge: mergeBy("sum"),
				Start: func(*function.Call) function.Accumulator { return &squares{reducer{combine: addNumerics}} }},
		})
	}
	for _, d := range dispersions {
		entries = append(entries, &function.Function{
			Name: d.name + "_of_sums", Args: function.Of(types.Int8, types.Numeric, types.Numeric), Result: types.Numeric, Internal: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				return d.ofSums(args[0].Int(), args[1].Numeric(), args[2].Numeric())
			},
		})
		for _, t := range exactTypes {
			entries = append(entries, expanded(d.name, function.Of(t), types.Numeric, func(b function.Builder, args []*tree.Expr, _ types.Type) *tree.Expr {
				return b.Call(d.name+"_of_sums", b.Aggregate("count", args...), unsized(b.Aggregate("sum", args...)), b.Aggregate("sum_squares", args...))
			}))
		}
	}
	return entries
}

func unsized(e *tree.Expr) *tree.Expr { return tree.Cast(e, types.Numeric) }

type squares struct{ reducer }

func (s *squares) Add(args []types.Value) error {
	square, err := numericResult(args[0].Numeric().Mul(args[0].Numeric()))
	if err != nil {
		return err
	}
	return s.reducer.Add([]types.Value{square})
}

// bigintRoot is the least number by which any bigint divides into a quotient and a remainder whose squares are bigints.
const bigintRoot = 3037000500

func squaresInParts(b function.Builder, x *tree.Expr) *tree.Expr {
	products := func(x, y *tree.Expr) *tree.Expr { return unsized(b.Aggregate("sum", b.Call("*", x, y))) }
	switch x.Type.Kind {
	case types.KindNumeric:
		return products(x, x)
	case types.KindInt8:
		root := tree.Int8(bigintRoot)
		high, low := b.Call("/", x, root), b.Call("%", x, root)
		times := func(e *tree.Expr, n int64) *tree.Expr { return b.Call("*", e, unsized(tree.Int8(n))) }
		upper := b.Call("+", times(products(high, high), bigintRoot), times(products(high, low), 2))
		return unsized(b.Call("+", times(upper, bigintRoot), products(low, low)))
	}
	return products(tree.Cast(x, types.Int8), tree.Cast(x, types.Int8))
}

// ofSums is (n Σx² - (Σx)²) / (n (n-1)), or over n² for a population, at the scale that PostgreSQL picks.
func (d dispersion) ofSums(n int64, sum, squares numeric.Number) (types.Value, error) {
	freedom := n
	if d.sample {
		freedom--
	}
	if freedom <= 0 {
		return types.Null, nil
	}
	var failure error
	step := func(x numeric.Number, err error) numeric.Number {
		if failure == nil {
			failure = err
		}
		return x
	}
	count := numeric.FromInt(n)
	excess := step(step(count.Mul(squares)).Sub(step(sum.Mul(sum))))
	if excess.Sign() <= 0 {
		return types.NewNumeric(numeric.FromInt(0)), failure
	}
	result := step(excess.Div(step(count.Mul(numeric.FromInt(freedom)))))
	if d.root {
		result = step(result.SqrtAt(result.Scale()))
	}
	return types.NewNumeric(result), failure
}
