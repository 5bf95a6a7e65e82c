package array

import (
	"iter"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

func sets() []*function.Function {
	return []*function.Function{
		{Name: "unnest", Args: function.Of(anyArray), Result: types.AnyElement, Safe: true, Rows: unnest},
		{Name: "generate_subscripts", Args: function.Of(anyArray, types.Int4), Result: types.Int4, Safe: true, Rows: generateSubscripts},
		{Name: "generate_subscripts", Args: function.Of(anyArray, types.Int4, types.Bool), Result: types.Int4, Safe: true, Rows: generateSubscripts},
		{Name: "_pg_expandarray", Args: function.Of(anyArray), Result: types.Record, Safe: true, Rows: expand,
			Columns: []types.Field{{Name: "x", Type: types.AnyElement}, {Name: "n", Type: types.Int4}}},
	}
}

func unnest(_ *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	elements := a[0].Elements()
	return func(yield func([]types.Value, error) bool) {
		for i := 0; i < len(elements) && yield(elements[i:i+1:i+1], nil); {
			i++
		}
	}
}

func generateSubscripts(_ *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	d, _ := dimension(a[0], a[1].Int())
	first, step := int64(d.Lower), int64(1)
	if len(a) > 2 && a[2].Bool() {
		first, step = int64(upper(d)), -1
	}
	return func(yield func([]types.Value, error) bool) {
		for i := range int64(d.Length) {
			if !yield([]types.Value{types.NewInt(first + i*step)}, nil) {
				return
			}
		}
	}
}

// expand numbers what one subscript gives, which with several dimensions is NULL.
func expand(_ *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	elements := a[0].Elements()
	if dims := a[0].Dimensions(); len(dims) > 1 {
		elements = make([]types.Value, dims[0].Length)
	}
	return func(yield func([]types.Value, error) bool) {
		for i, v := range elements {
			if !yield([]types.Value{v, types.NewInt(int64(i + 1))}, nil) {
				return
			}
		}
	}
}
