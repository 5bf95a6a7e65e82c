package eval

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Entry finds the function that a tree names. A tree from a newer node may name one that is not here.
func Entry(signature string) (*function.Function, error) {
	if f := builtin.Lookup(signature); f != nil {
		return f, nil
	}
	return nil, pgerr.New(pgerr.UndefinedFunction, "function %s does not exist on this node", signature)
}

func (c *compiler) call(e *tree.Expr, args []Func) (Func, error) {
	f, err := Entry(e.Func)
	if err != nil {
		return nil, err
	}
	if f.Eval == nil {
		return nil, pgerr.New(pgerr.InternalError, "%s is not a scalar function", e.Func)
	}
	call := &function.Call{Env: c.env, Args: tree.TypesOf(e.Args), Result: e.Type}
	values := make([]types.Value, len(args))
	return func(row rows.Row) (types.Value, error) {
		if anyNull, err := fill(values, args, row); err != nil || anyNull && !f.SeesNull {
			return types.Null, err
		}
		v, err := f.Eval(call, values)
		return heeding(call.Env, v, err)
	}, nil
}

const (
	// longValue is the length from which building a value takes far longer than looking for a cancel.
	longValue = 16 << 10
	// maxComposite bounds what ARRAY and ROW build, as each function bounds its own result.
	maxComposite = 256 << 20
)

// heeding fails after a long value if the statement has been stopped. Streams look only between
// chunks, and one row of such values can take more memory than the machine has.
func heeding(env *function.Env, v types.Value, err error) (types.Value, error) {
	if err == nil && len(v.Str()) >= longValue {
		if err := Canceled(env); err != nil {
			return types.Null, err
		}
	}
	return v, err
}

// fill computes each of args into values.
func fill(values []types.Value, args []Func, row rows.Row) (anyNull bool, err error) {
	for i, arg := range args {
		if values[i], err = arg(row); err != nil {
			return false, err
		}
		anyNull = anyNull || values[i].IsNull()
	}
	return anyNull, nil
}

func (c *compiler) cast(e *tree.Expr, arg Func) (Func, error) {
	from := e.Args[0].Type
	convert := types.Caster(from, e.Type, e.Explicit)
	if convert == nil {
		return nil, pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", from, e.Type)
	}
	context := c.env.Types()
	return strict(arg, func(v types.Value) (types.Value, error) {
		v, err := convert(v, context)
		return heeding(c.env, v, err)
	}), nil
}

// strict applies change to an argument, unless that is NULL.
func strict(arg Func, change func(types.Value) (types.Value, error)) Func {
	return func(row rows.Row) (types.Value, error) {
		v, err := arg(row)
		if err != nil || v.IsNull() {
			return types.Null, err
		}
		return change(v)
	}
}

func (c *compiler) composite(args []Func, build func([]types.Value) (types.Value, error)) Func {
	values := make([]types.Value, len(args))
	return func(row rows.Row) (types.Value, error) {
		if _, err := fill(values, args, row); err != nil {
			return types.Null, err
		}
		size := 0
		for _, v := range values {
			size += len(v.Str())
		}
		if size > maxComposite {
			return types.Null, pgerr.New(pgerr.ProgramLimitExceeded, "array or row size exceeds the maximum allowed (%d)", maxComposite)
		}
		v, err := build(values)
		return heeding(c.env, v, err)
	}
}

// stack makes an array of arrays, in which a NULL one counts as empty.
func stack(arrays []types.Value) (types.Value, error) {
	inner := arrays[0].Dimensions()
	var elements []types.Value
	for _, array := range arrays {
		if !slices.Equal(array.Dimensions(), inner) {
			return types.Null, pgerr.New(pgerr.ArraySubscriptError, "multidimensional arrays must have array expressions with matching dimensions")
		}
		elements = append(elements, array.Elements()...)
	}
	dims := append([]types.Dimension{{Length: int32(len(arrays)), Lower: 1}}, inner...)
	if _, err := types.CheckShape(dims); err != nil {
		return types.Null, err
	}
	return types.NewShapedArray(dims, elements), nil
}
