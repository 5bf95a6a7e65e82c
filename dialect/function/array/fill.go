package array

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// bytesPerElement is about what an element takes while an array is made.
const bytesPerElement = 48

func fills() []*function.Function {
	return []*function.Function{
		{Name: "array_fill", Args: function.Of(types.AnyElement, integers), Result: anyArray, SeesNull: true, Eval: fill},
		{Name: "array_fill", Args: function.Of(types.AnyElement, integers, integers), Result: anyArray, SeesNull: true, Eval: fill},
	}
}

func fill(_ *function.Call, a []types.Value) (types.Value, error) {
	dims, err := dimensionsFrom(a[1:])
	if err != nil {
		return types.Null, err
	}
	count, err := types.CheckShape(dims)
	if err != nil {
		return types.Null, err
	}
	if count*(bytesPerElement+len(a[0].Str())) > maxBytes {
		return types.Null, errTooLarge
	}
	return types.NewShapedArray(dims, slices.Repeat(a[:1], count)), nil
}

// dimensionsFrom reads an array of lengths and, if there is one, another of lower bounds.
func dimensionsFrom(lists []types.Value) ([]types.Dimension, error) {
	if slices.Contains(lists, types.Null) {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
	}
	dims := make([]types.Dimension, lists[0].Len())
	for which, list := range lists {
		switch {
		case len(list.Dimensions()) > 1:
			return nil, subscriptError("wrong number of array subscripts").WithDetail("Dimension array must be one dimensional.")
		case slices.Contains(list.Elements(), types.Null):
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "dimension values cannot be null")
		case len(dims) > types.MaxDimensions:
			_, err := types.CheckShape(dims)
			return nil, err
		case list.Len() != len(dims):
			return nil, subscriptError("wrong number of array subscripts").WithDetail("Low bound array has different size than dimensions array.")
		}
		for i, n := range list.All() {
			if which == 0 {
				dims[i] = types.Dimension{Length: int32(n.Int()), Lower: 1}
			} else {
				dims[i].Lower = int32(n.Int())
			}
		}
	}
	return dims, nil
}
