package aggregate

import (
	"math"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func orderedSets() []*function.Function {
	entry := func(name string, args []types.Type, result types.Type, begin start) *function.Function {
		return &function.Function{Name: name, Args: args, Result: result, Aggregate: &function.Aggregate{Ordered: true, WithinGroup: true, Start: begin}}
	}
	entries := []*function.Function{entry("mode", function.Of(types.AnyElement), types.AnyElement, func(c *function.Call) function.Accumulator {
		return &mode{compare: types.Comparer(c.Args[0])}
	})}
	add := func(name string, t types.Type, pick picker) {
		begin := func(c *function.Call) function.Accumulator { return &percentile{pick: pick, several: c.Args[0].Array} }
		entries = append(entries, entry(name, function.Of(types.Float8, t), t, begin),
			entry(name, function.Of(types.ArrayOf(types.Float8), t), types.ArrayOf(t), begin))
	}
	add("percentile_disc", types.AnyElement, func(sorted []types.Value, fraction float64) (types.Value, error) {
		return sorted[max(int(math.Ceil(fraction*float64(len(sorted)))), 1)-1], nil
	})
	add("percentile_cont", types.Float8, interpolating(func(low, high types.Value, share float64) (types.Value, error) {
		return types.NewFloat(low.Float() + float64(share*(high.Float()-low.Float()))), nil
	}))
	add("percentile_cont", types.Interval, interpolating(func(low, high types.Value, share float64) (types.Value, error) {
		step, err := high.Interval().Sub(low.Interval())
		if err == nil {
			step, err = step.Mul(share)
		}
		if err != nil {
			return types.Null, err
		}
		return addIntervals(types.NewInterval(step), low)
	}))
	return entries
}

// picker finds the value that lies a fraction of the way through at least one.
type picker func(sorted []types.Value, fraction float64) (types.Value, error)

func interpolating(between func(low, high types.Value, share float64) (types.Value, error)) picker {
	return func(sorted []types.Value, fraction float64) (types.Value, error) {
		at, share := math.Modf(fraction * float64(len(sorted)-1))
		if share == 0 {
			return sorted[int(at)], nil
		}
		return between(sorted[int(at)], sorted[int(at)+1], share)
	}
}

type percentile struct {
	pick      picker
	several   bool
	fractions types.Value
	sorted    []types.Value
}

func (p *percentile) Add(args []types.Value) error {
	p.fractions, p.sorted = args[0], append(p.sorted, args[1])
	return nil
}

func (p *percentile) Result() (types.Value, error) {
	if !p.several || len(p.sorted) == 0 {
		return p.at(p.fractions)
	}
	results := p.fractions.Elements()
	for i, fraction := range results {
		var err error
		if results[i], err = p.at(fraction); err != nil {
			return types.Null, err
		}
	}
	return types.NewShapedArray(p.fractions.Dimensions(), results), nil
}

func (p *percentile) at(fraction types.Value) (types.Value, error) {
	switch f := fraction.Float(); {
	case fraction.IsNull():
		return types.Null, nil
	case f >= 0 && f <= 1:
		return p.pick(p.sorted, f)
	default:
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, "percentile value %.6g is not between 0 and 1", f)
	}
}

// mode finds the first of the longest runs of equal values.
type mode struct {
	compare          func(a, b types.Value) int
	best, current    types.Value
	bestRun, thisRun int64
}

func (m *mode) Add(args []types.Value) error {
	if m.thisRun == 0 || m.compare(m.current, args[0]) != 0 {
		m.current, m.thisRun = args[0], 0
	}
	if m.thisRun++; m.thisRun > m.bestRun {
		m.best, m.bestRun = m.current, m.thisRun
	}
	return nil
}

func (m *mode) Result() (types.Value, error) { return m.best, nil }
