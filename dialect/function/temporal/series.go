package temporal

import (
	"cmp"
	"context"
	"iter"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func series(t types.Type) []*function.Function {
	return []*function.Function{{
		Name: "generate_series", Args: function.Of(t, t, types.Interval), Result: t,
		Rows: func(c *function.Call, args []types.Value) iter.Seq2[[]types.Value, error] {
			return steps(c.Context, zoneOf(t, c.Zone), args[0].Int(), args[1].Int(), args[2].Interval())
		},
	}}
}

func steps(ctx context.Context, zone *datetime.Zone, start, stop int64, step datetime.Interval) iter.Seq2[[]types.Value, error] {
	const rowsBetweenChecks = 1024
	return func(yield func([]types.Value, error) bool) {
		direction := step.Compare(datetime.Interval{})
		if direction == 0 {
			yield(nil, pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero"))
			return
		}
		for i, n := 0, start; cmp.Compare(n, stop) != direction; i++ {
			next, err := zone.Shift(n, step, 1)
			if err == nil && i%rowsBetweenChecks == 0 {
				err = context.Cause(ctx)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield([]types.Value{types.NewInt(n)}, nil) {
				return
			}
			n = next
		}
	}
}
