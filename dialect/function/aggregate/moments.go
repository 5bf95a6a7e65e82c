package aggregate

import (
	"math"

	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// cloud sums up pairs of floats: their count, their means, and the sums of the products of
// their distances from the means. It travels as a float8[] of these six, in this order.
type cloud struct{ n, meanX, meanY, xx, yy, xy float64 }

var cloudType = types.ArrayOf(types.Float8)

func readCloud(v types.Value) cloud {
	var f [6]float64
	for i, element := range v.All() {
		f[i] = element.Float()
	}
	return cloud{f[0], f[1], f[2], f[3], f[4], f[5]}
}

func (c *cloud) Result() (types.Value, error) {
	// An infinite input gives NaN, so only an overflow gives infinity.
	if math.IsInf(c.xx, 0) || math.IsInf(c.yy, 0) || math.IsInf(c.xy, 0) {
		return types.Null, types.ErrFloatOverflow
	}
	f := types.NewFloat
	return types.NewArray([]types.Value{f(c.n), f(c.meanX), f(c.meanY), f(c.xx), f(c.yy), f(c.xy)}), nil
}

// Add takes a pair (y, x), or another cloud.
func (c *cloud) Add(args []types.Value) error {
	if len(args) == 1 {
		c.merge(readCloud(args[0]))
		return nil
	}
	y, x := args[0].Float(), args[1].Float()
	xx, yy := math.Abs(x*0), math.Abs(y*0) // NaN unless finite
	c.merge(cloud{1, x, y, xx, yy, xx + yy})
	return nil
}

func (c *cloud) merge(o cloud) {
	if o.n == 0 {
		return
	}
	if c.n == 0 {
		*c = o
		return
	}
	share := o.n / (c.n + o.n)
	dx, dy, weight := o.meanX-c.meanX, o.meanY-c.meanY, c.n*share
	*c = cloud{c.n + o.n, between(c.meanX, o.meanX, share), between(c.meanY, o.meanY, share),
		c.xx + o.xx + dx*dx*weight, c.yy + o.yy + dy*dy*weight, c.xy + o.xy + dx*dy*weight}
}

func between(a, b, share float64) float64 {
	if math.IsInf(a, 0) {
		return a + b
	}
	return a + (b-a)*share
}

func moments() []*function.Function {
	begin := func(*function.Call) function.Accumulator { return new(cloud) }
	merged := &function.Aggregate{Start: begin, Merge: mergeBy("merge_moments")}
	pair := function.Of(types.Float8, types.Float8)
	return []*function.Function{
		{Name: "moments", Args: pair, Result: cloudType, Internal: true, Aggregate: merged,
			Postgres: function.Always("ARRAY[regr_count($1, $2), regr_avgx($1, $2), regr_avgy($1, $2), regr_sxx($1, $2), regr_syy($1, $2), regr_sxy($1, $2)]")},
		{Name: "merge_moments", Args: function.Of(cloudType), Result: cloudType, Internal: true, Aggregate: merged},
		// DuckDB's variances refuse NaN, but its covariance takes it.
		{Name: "comoment", Args: pair, Result: types.Float8, Internal: true, DuckDB: function.Always("covar_pop($1, $2)"),
			Aggregate: &function.Aggregate{Start: func(*function.Call) function.Accumulator {
				return finisher{new(cloud), covariance(0).of}
			}}},
		{Name: "join_moments", Args: function.Of(types.Int8, types.Float8), Variadic: true, Result: cloudType, SeesNull: true, Internal: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
				n := float64(args[0].Int())
				if n == 0 {
					return new(cloud).Result()
				}
				return (&cloud{n, args[1].Float() / n, args[2].Float() / n, args[3].Float() * n, args[4].Float() * n, args[5].Float() * n}).Result()
			}},
	}
}

func momentsInParts(b function.Builder, y, x *tree.Expr) *tree.Expr {
	if !x.Equal(y) {
		none := tree.Null(types.Float8)
		x, y = tree.If(tree.IsNull(y), none, x), tree.If(tree.IsNull(x), none, y)
	}
	return b.Call("join_moments", b.Aggregate("count", x), b.Aggregate("sum", x), b.Aggregate("sum", y),
		b.Aggregate("comoment", x, x), b.Aggregate("comoment", y, y), b.Aggregate("comoment", x, y))
}

// statistic is a figure of a cloud that has at least one point, if it is defined there.
type statistic func(c cloud) (value float64, defined bool)

func (s statistic) of(v types.Value) (types.Value, error) {
	if c := readCloud(v); c.n > 0 {
		if value, defined := s(c); defined {
			return types.NewFloat(value), nil
		}
	}
	return types.Null, nil
}

// covariance is that of a population, or of a sample if one degree of freedom is lost.
func covariance(lost float64) statistic {
	return func(c cloud) (float64, bool) { return c.xy / (c.n - lost), c.n > lost }
}

func (d dispersion) ofCloud(c cloud) (float64, bool) {
	if d.sample {
		c.n--
	}
	if d.root {
		return math.Sqrt(c.xx / c.n), c.n > 0
	}
	return c.xx / c.n, c.n > 0
}

func statistics() []*function.Function {
	pair := function.Of(types.Float8, types.Float8)
	entries := []*function.Function{expanded("regr_count", pair, types.Int8, func(b function.Builder, args []*tree.Expr, _ types.Type) *tree.Expr {
		return tree.Coalesce(tree.Cast(b.Call("regr_count_of_moments", b.Aggregate("moments", args...)), types.Int8), tree.Int8(0))
	})}
	add := func(name string, figure statistic, signatures ...[]types.Type) {
		entries = append(entries, &function.Function{
			Name: name + "_of_moments", Args: function.Of(cloudType), Result: types.Float8, Safe: true, Internal: true,
			Eval: func(_ *function.Call, args []types.Value) (types.Value, error) { return figure.of(args[0]) },
		})
		for _, signature := range signatures {
			entries = append(entries, expanded(name, signature, types.Float8, func(b function.Builder, args []*tree.Expr, _ types.Type) *tree.Expr {
				y, x := tree.Cast(args[0], types.Float8), tree.Cast(args[len(args)-1], types.Float8)
				return b.Call(name+"_of_moments", b.Aggregate("moments", y, x))
			}))
		}
	}
	for _, d := range dispersions {
		add(d.name, d.ofCloud, function.Of(types.Float4), function.Of(types.Float8))
	}
	add("regr_count", func(c cloud) (float64, bool) { return c.n, true })
	add("covar_pop", covariance(0), pair)
	add("covar_samp", covariance(1), pair)
	add("corr", func(c cloud) (float64, bool) { return c.xy / math.Sqrt(c.xx*c.yy), c.xx != 0 && c.yy != 0 }, pair)
	add("regr_avgx", func(c cloud) (float64, bool) { return c.meanX, true }, pair)
	add("regr_avgy", func(c cloud) (float64, bool) { return c.meanY, true }, pair)
	add("regr_sxx", func(c cloud) (float64, bool) { return c.xx, true }, pair)
	add("regr_syy", func(c cloud) (float64, bool) { return c.yy, true }, pair)
	add("regr_sxy", func(c cloud) (float64, bool) { return c.xy, true }, pair)
	add("regr_slope", func(c cloud) (float64, bool) { return c.xy / c.xx, c.xx != 0 }, pair)
	add("regr_intercept", func(c cloud) (float64, bool) { return c.meanY - c.meanX*c.xy/c.xx, c.xx != 0 }, pair)
	add("regr_r2", func(c cloud) (float64, bool) {
		if c.yy == 0 {
			return 1, c.xx != 0
		}
		return c.xy * c.xy / (c.xx * c.yy), c.xx != 0
	}, pair)
	return entries
}
