package array

import (
	"tributary/dialect/function"
	"tributary/dialect/types"
)

// label finds a value, by identity, in one constant array, and gives the element at that place in another.
func label() *function.Function {
	return &function.Function{
		Name: "label", Args: function.Of(types.AnyElement, anyArray, types.ArrayOf(types.Text)), Result: types.Text, Internal: true, Safe: true,
		Eval: func(c *function.Call, a []types.Value) (types.Value, error) {
			labels, ok := c.Memo.(map[types.Value]types.Value)
			if !ok {
				texts := a[2].Elements()
				labels = make(map[types.Value]types.Value, len(texts))
				for i, value := range a[1].All() {
					if i < len(texts) {
						labels[value] = texts[i]
					}
				}
				c.Memo = labels
			}
			return labels[a[0]], nil
		},
	}
}
