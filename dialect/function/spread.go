package function

import (
	"slices"

	"tributary/dialect/types"
)

// Spread gives the entry for f(…, VARIADIC array), or nil if f cannot be called so.
func (f *Function) Spread() *Function {
	last := len(f.Args) - 1
	if !f.Variadic || f.Eval == nil || f.Internal || Polymorphic(f.Args[last]) {
		return nil
	}
	return &Function{
		Name: f.Name, Args: append(slices.Clone(f.Args[:last]), types.ArrayOf(f.Args[last])), Result: f.Result,
		Volatility: f.Volatility, SeesNull: f.SeesNull, Safe: f.Safe,
		Eval: func(c *Call, args []types.Value) (types.Value, error) {
			elements := args[last].Elements()
			if args[last].IsNull() && !f.NullIsEmpty || !f.SeesNull && slices.Contains(elements, types.Null) {
				return types.Null, nil
			}
			// The count of arguments differs from row to row, so no Memo is kept.
			inner := Call{Env: c.Env, Result: c.Result,
				Args: slices.Concat(c.Args[:last], slices.Repeat(Of(c.Args[last].Element()), len(elements)))}
			return f.Eval(&inner, slices.Concat(args[:last], elements))
		},
	}
}
