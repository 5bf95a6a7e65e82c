package arithmetic

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func buckets() []*entry {
	evenly := func(t types.Type, eval function.Eval) *entry {
		return &entry{Name: "width_bucket", Args: function.Of(t, t, t, types.Int4), Result: types.Int4, Eval: eval}
	}
	return []*entry{
		evenly(types.Float8, floatBucket),
		evenly(types.Numeric, numericBucket),
		{
			Name: "width_bucket", Args: function.Of(types.AnyCompatible, types.ArrayOf(types.AnyCompatible)),
			Result: types.Int4, Eval: thresholdBucket,
		},
	}
}

func badBucket(message string) (types.Value, error) {
	return types.Null, pgerr.New(pgerr.InvalidArgumentForWidthBucket, "%s", message)
}

// evenBucket does what all types share. inside gives the bucket of an operand between the bounds.
func evenBucket(t types.Type, args []types.Value, inside func() (int64, error)) (types.Value, error) {
	compare, count := types.Comparer(t), args[3].Int()
	direction := compare(args[2], args[1])
	var bucket int64
	var err error
	switch {
	case count <= 0:
		return badBucket("count must be greater than zero")
	case direction == 0:
		return badBucket("lower bound cannot equal upper bound")
	case compare(args[0], args[2])*direction >= 0:
		bucket = count + 1
	case compare(args[0], args[1])*direction >= 0:
		bucket, err = inside()
	}
	if bucket > math.MaxInt32 {
		err = types.Int4.OutOfRange()
	}
	return types.NewInt(bucket), err
}

func floatBucket(_ *function.Call, args []types.Value) (types.Value, error) {
	x, from, to, count := args[0].Float(), args[1].Float(), args[2].Float(), float64(args[3].Int())
	switch {
	case count <= 0:
	case math.IsNaN(x) || math.IsNaN(from) || math.IsNaN(to):
		return badBucket("operand, lower bound, and upper bound cannot be NaN")
	case infinite(from) || infinite(to):
		return badBucket("lower and upper bounds must be finite")
	}
	return evenBucket(types.Float8, args, func() (int64, error) {
		bucket := count*(x-from)/(to-from) + 1
		if infinite(bucket) || math.IsNaN(bucket) {
			return 0, types.ErrFloatOverflow
		}
		return int64(bucket), nil
	})
}

func numericBucket(_ *function.Call, args []types.Value) (types.Value, error) {
	return evenBucket(types.Numeric, args, func() (int64, error) {
		offset, offsetErr := args[0].Numeric().Sub(args[1].Numeric())
		width, widthErr := args[2].Numeric().Sub(args[1].Numeric())
		scaled, scaledErr := offset.Mul(args[3].Numeric())
		passed, err := scaled.Div(width)
		n, _ := passed.Trunc(0).Int64()
		return n + 1, cmp.Or(offsetErr, widthErr, scaledErr, err)
	})
}

func thresholdBucket(c *function.Call, args []types.Value) (types.Value, error) {
	thresholds := args[1].Elements()
	switch {
	case len(args[1].Dimensions()) > 1:
		return types.Null, pgerr.New(pgerr.ArraySubscriptError, "thresholds must be one-dimensional array")
	case slices.Contains(thresholds, types.Null):
		return types.Null, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	compare, err := comparer(c)
	if err != nil {
		return types.Null, err
	}
	return types.NewInt(int64(sort.Search(len(thresholds), func(i int) bool { return compare(args[0], thresholds[i]) < 0 }))), nil
}
