package arithmetic

import (
	"context"
	"iter"

	"tributary/dialect/function"
	"tributary/dialect/numeric"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const rowsBetweenChecks = 1024

func series() (entries []*entry) {
	for _, t := range function.Of(types.Int4, types.Int8, types.Numeric) {
		entries = append(entries,
			&entry{Name: "generate_series", Args: function.Of(t, t), Result: t, Rows: steps},
			&entry{Name: "generate_series", Args: function.Of(t, t, t), Result: t, Rows: steps})
	}
	return entries
}

// steps counts in numerics, which hold an integer as it is and cannot overflow on the step past the end.
func steps(c *function.Call, args []types.Value) iter.Seq2[[]types.Value, error] {
	start, stop, step := args[0].Numeric(), args[1].Numeric(), numeric.FromInt(1)
	if len(args) > 2 {
		step = args[2].Numeric()
	}
	return func(yield func([]types.Value, error) bool) {
		var err error
		if step.Sign() == 0 {
			err = pgerr.New(pgerr.InvalidParameterValue, "step size cannot equal zero")
		}
		for i, n := 0, start; err == nil && n.Cmp(stop) != step.Sign(); i++ {
			value := types.NewNumeric(n)
			if c.Result.IsInteger() {
				whole, _ := n.Int64()
				value = types.NewInt(whole)
			}
			if !yield([]types.Value{value}, nil) {
				return
			}
			if n, err = n.Add(step); err == nil && i%rowsBetweenChecks == 0 {
				err = context.Cause(c.Context)
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
