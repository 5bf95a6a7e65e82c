package array

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func concatenations() (entries []*function.Function) {
	add := func(name string, left, right types.Type, eval function.Eval) {
		for _, spelling := range []string{name, "||"} {
			entries = append(entries, &function.Function{Name: spelling, Args: function.Of(left, right), Result: compatibleArray, SeesNull: true, Eval: eval})
		}
	}
	add("array_cat", compatibleArray, compatibleArray, concatenate)
	add("array_append", compatibleArray, types.AnyCompatible, func(_ *function.Call, a []types.Value) (types.Value, error) {
		return grown(a[0], append(a[0].Elements(), a[1]))
	})
	add("array_prepend", types.AnyCompatible, compatibleArray, func(_ *function.Call, a []types.Value) (types.Value, error) {
		return grown(a[1], slices.Concat(a[:1], a[1].Elements()))
	})
	return entries
}

// grown gives a list new elements, and keeps its lower bound.
func grown(list types.Value, elements []types.Value) (types.Value, error) {
	switch dims := list.Dimensions(); len(dims) {
	case 0:
		return types.NewArray(elements), nil
	case 1:
		dims[0].Length++
		return shaped(dims, elements)
	}
	return types.Null, pgerr.New(pgerr.DataException, "argument must be empty or one-dimensional array")
}

func concatenate(_ *function.Call, a []types.Value) (types.Value, error) {
	switch {
	case a[1].IsNull(), a[1].Len() == 0 && !a[0].IsNull():
		return a[0], nil
	case a[0].Len() == 0:
		return a[1], nil
	case len(a[0].Str())+len(a[1].Str()) > maxBytes:
		return types.Null, errTooLarge
	}
	dims, err := joinedDimensions(a[0].Dimensions(), a[1].Dimensions())
	if err != nil {
		return types.Null, err
	}
	return shaped(dims, append(a[0].Elements(), a[1].Elements()...))
}

// joinedDimensions lets an array with one dimension fewer be an element of the other.
func joinedDimensions(left, right []types.Dimension) ([]types.Dimension, error) {
	incompatible := subscriptError("cannot concatenate incompatible arrays")
	outer, inner, added := left, right, int32(1)
	switch len(left) - len(right) {
	case 0:
		inner, added = right[1:], right[0].Length
	case -1:
		outer, inner = right, left
	case 1:
	default:
		return nil, incompatible.WithDetail("Arrays of %d and %d dimensions are not compatible for concatenation.", len(left), len(right))
	}
	if !slices.Equal(outer[1:], inner) {
		return nil, incompatible.WithDetail("Arrays with differing dimensions are not compatible for concatenation.")
	}
	outer[0].Length += added
	return outer, nil
}
