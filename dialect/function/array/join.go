package array

import (
	"tributary/dialect/function"
	"tributary/dialect/types"
)

func joins() []*function.Function {
	return []*function.Function{
		{Name: "array_to_string", Args: function.Of(anyArray, types.Text), Result: types.Text, Eval: join},
		{Name: "array_to_string", Args: function.Of(anyArray, types.Text, types.Text), Result: types.Text, SeesNull: true, Eval: join},
	}
}

// join leaves NULLs out, unless a third argument stands for them.
func join(c *function.Call, a []types.Value) (types.Value, error) {
	if a[0].IsNull() || a[1].IsNull() {
		return types.Null, nil
	}
	var text []byte
	element, separator := c.Args[0].Element(), ""
	for _, v := range a[0].All() {
		switch {
		case !v.IsNull():
			text = types.AppendText(append(text, separator...), element, v, c.Types())
		case len(a) > 2 && !a[2].IsNull():
			text = append(append(text, separator...), a[2].Str()...)
		default:
			continue
		}
		if separator = a[1].Str(); len(text) > maxBytes {
			return types.Null, errTooLarge
		}
	}
	return types.NewStr(string(text)), nil
}
