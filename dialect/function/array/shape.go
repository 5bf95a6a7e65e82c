package array

import (
	"fmt"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func shapes() []*function.Function {
	whole := func(name string, result types.Type, measure func(types.Value) types.Value) *function.Function {
		return &function.Function{Name: name, Args: function.Of(anyArray), Result: result, Safe: true,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) { return measure(a[0]), nil }}
	}
	along := func(name string, measure func(types.Dimension) int32) *function.Function {
		return &function.Function{Name: name, Args: function.Of(anyArray, types.Int4), Result: types.Int4, Safe: true,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
				if d, ok := dimension(a[0], a[1].Int()); ok {
					return types.NewInt(int64(measure(d))), nil
				}
				return types.Null, nil
			}}
	}
	return []*function.Function{
		along("array_length", func(d types.Dimension) int32 { return d.Length }),
		along("array_lower", func(d types.Dimension) int32 { return d.Lower }),
		along("array_upper", upper),
		whole("cardinality", types.Int4, func(v types.Value) types.Value { return types.NewInt(int64(v.Len())) }),
		whole("array_ndims", types.Int4, countDimensions),
		whole("array_dims", types.Text, printDimensions),
		{Name: "trim_array", Args: function.Of(anyArray, types.Int4), Result: anyArray, Eval: trim},
	}
}

// dimension gives an array's nth dimension, counting from 1.
func dimension(array types.Value, n int64) (types.Dimension, bool) {
	if dims := array.Dimensions(); 1 <= n && n <= int64(len(dims)) {
		return dims[n-1], true
	}
	return types.Dimension{}, false
}

func upper(d types.Dimension) int32 { return d.Lower + d.Length - 1 }

func countDimensions(array types.Value) types.Value {
	if array.Len() == 0 {
		return types.Null
	}
	return types.NewInt(int64(len(array.Dimensions())))
}

func printDimensions(array types.Value) types.Value {
	if array.Len() == 0 {
		return types.Null
	}
	var text []byte
	for _, d := range array.Dimensions() {
		text = fmt.Appendf(text, "[%d:%d]", d.Lower, upper(d))
	}
	return types.NewStr(string(text))
}

func trim(c *function.Call, a []types.Value) (types.Value, error) {
	d, _ := dimension(a[0], 1)
	count := a[1].Int()
	if count < 0 || count > int64(d.Length) {
		return types.Null, pgerr.New(pgerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", d.Length)
	}
	return slice(c, []types.Value{a[0], types.NewInt(int64(d.Lower)), types.NewInt(int64(upper(d)) - count)})
}
