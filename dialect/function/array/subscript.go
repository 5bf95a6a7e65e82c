package array

import (
	"strconv"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// subscripts are what the binder makes of a[i][j], and of a[i:j] with two bounds for each dimension.
func subscripts() []*function.Function {
	args := function.Of(anyArray, types.Int4)
	return []*function.Function{
		{Name: "array_element", Args: args, Variadic: true, Result: types.AnyElement, Internal: true, Safe: true, Eval: element, Postgres: elementInPostgres,
			Refine: func(args []*tree.Expr) types.Type { return args[0].Type.Element() }},
		{Name: "array_slice", Args: args, Variadic: true, Result: args[0], Internal: true, Safe: true, Eval: slice,
			Refine: func(args []*tree.Expr) types.Type { return args[0].Type }},
	}
}

func elementInPostgres(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	form := "($1)"
	for i := 2; i <= len(args); i++ {
		form += "[$" + strconv.Itoa(i) + "]"
	}
	return form
}

func element(_ *function.Call, args []types.Value) (types.Value, error) {
	dims, at := args[0].Dimensions(), int64(0)
	if len(dims) != len(args)-1 {
		return types.Null, nil
	}
	for i, d := range dims {
		offset := args[i+1].Int() - int64(d.Lower)
		if offset < 0 || offset >= int64(d.Length) {
			return types.Null, nil
		}
		at = at*int64(d.Length) + offset
	}
	for i, v := range args[0].All() {
		if int64(i) == at {
			return v, nil
		}
	}
	return types.Null, nil
}

func slice(_ *function.Call, args []types.Value) (types.Value, error) {
	dims, bounds := args[0].Dimensions(), args[1:]
	if len(bounds) > 2*len(dims) {
		return types.NewArray(nil), nil
	}
	// offsets holds where the kept elements lie, as far as the dimensions so far decide that.
	offsets, kept := []int64{0}, make([]types.Dimension, len(dims))
	for i, d := range dims {
		first, last := int64(0), int64(d.Length)-1
		if 2*i+1 < len(bounds) {
			first, last = max(first, bounds[2*i].Int()-int64(d.Lower)), min(last, bounds[2*i+1].Int()-int64(d.Lower))
		}
		if first > last {
			return types.NewArray(nil), nil
		}
		var finer []int64
		for _, offset := range offsets {
			for j := first; j <= last; j++ {
				finer = append(finer, offset*int64(d.Length)+j)
			}
		}
		offsets, kept[i] = finer, types.Dimension{Lower: 1, Length: int32(last - first + 1)}
	}
	all, elements := args[0].Elements(), make([]types.Value, len(offsets))
	for i, offset := range offsets {
		elements[i] = all[offset]
	}
	return types.NewShapedArray(kept, elements), nil
}
