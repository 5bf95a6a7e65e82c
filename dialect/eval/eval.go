// Package eval computes expressions in Go, a row at a time, and with them the
// operators that need no more than one row in memory. It defines what an expression
// means: whatever a dialect renders must give the same value or the same error.
//
// CASE, COALESCE, AND and OR work from left to right and stop once the result is known.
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

// Func computes an expression for one row. One goroutine uses it at a time.
type Func func(rows.Row) (types.Value, error)

// Compile prepares e, which has no subquery, for rows whose columns are layout.
func Compile(e *tree.Expr, layout []tree.Column, env *function.Env) (Func, error) {
	return (&compiler{layout: layout, env: env}).compile(e)
}

// CompileAll is Compile for each of a list.
func CompileAll(exprs []*tree.Expr, layout []tree.Column, env *function.Env) ([]Func, error) {
	return (&compiler{layout: layout, env: env}).compileAll(exprs)
}

// Constant computes an expression that reads no column.
func Constant(e *tree.Expr, env *function.Env) (types.Value, error) {
	if e.Op == tree.OpConst {
		return e.Value, nil
	}
	f, err := Compile(e, nil, env)
	if err != nil {
		return types.Null, err
	}
	return f(nil)
}

// Fallible reports whether computing e could raise an error.
func Fallible(e *tree.Expr) bool {
	return e.Any(func(e *tree.Expr) bool {
		switch e.Op {
		case tree.OpCall:
			f := builtin.Lookup(e.Func)
			return f == nil || !f.Safe
		case tree.OpCast:
			return !types.SafeCast(e.Args[0].Type, e.Type)
		case tree.OpArray:
			return len(e.Args) > 0 && e.Args[0].Type.Array
		}
		return e.Op == tree.OpScalar
	})
}

type compiler struct {
	layout []tree.Column
	env    *function.Env
	// bound holds the variables of the Let and AnyElement nodes above.
	bound []variable
}

type variable struct {
	id    tree.ColumnID
	value *types.Value
}

func (c *compiler) compileAll(exprs []*tree.Expr) ([]Func, error) {
	funcs := make([]Func, len(exprs))
	for i, e := range exprs {
		var err error
		if funcs[i], err = c.compile(e); err != nil {
			return nil, err
		}
	}
	return funcs, nil
}

func (c *compiler) compile(e *tree.Expr) (Func, error) {
	switch e.Op {
	case tree.OpConst:
		v := e.Value
		return func(rows.Row) (types.Value, error) { return v, nil }, nil
	case tree.OpColumn:
		return c.column(e.Column)
	case tree.OpLet, tree.OpAnyElement:
		return c.binding(e)
	}
	args, err := c.compileAll(e.Args)
	if err != nil {
		return nil, err
	}
	switch e.Op {
	case tree.OpCall:
		return c.call(e, args)
	case tree.OpCast:
		return c.cast(e, args[0])
	case tree.OpEq, tree.OpNe, tree.OpLt, tree.OpLe, tree.OpGt, tree.OpGe, tree.OpNotDistinct:
		return comparison(e, args[0], args[1]), nil
	case tree.OpIn:
		return membership(e, args), nil
	case tree.OpAnd, tree.OpOr:
		return connective(e.Op == tree.OpOr, args), nil
	case tree.OpNot:
		return strict(args[0], func(v types.Value) (types.Value, error) { return types.NewBool(!v.Bool()), nil }), nil
	case tree.OpIsNull:
		return func(row rows.Row) (types.Value, error) {
			v, err := args[0](row)
			return types.NewBool(v.IsNull()), err
		}, nil
	case tree.OpCase:
		return choice(args), nil
	case tree.OpCoalesce:
		return coalesce(args), nil
	case tree.OpArray:
		if len(args) > 0 && e.Args[0].Type.Array {
			return c.composite(args, stack), nil
		}
		return c.composite(args, func(v []types.Value) (types.Value, error) { return types.NewArray(v), nil }), nil
	case tree.OpRow:
		return c.composite(args, func(v []types.Value) (types.Value, error) { return types.NewRecord(v), nil }), nil
	case tree.OpField:
		return strict(args[0], func(v types.Value) (types.Value, error) { return v.Fields()[e.Index], nil }), nil
	}
	return nil, pgerr.New(pgerr.InternalError, "the operation %q cannot be computed a row at a time", e.Op)
}

func (c *compiler) column(id tree.ColumnID) (Func, error) {
	for _, v := range slices.Backward(c.bound) {
		if v.id == id {
			return func(rows.Row) (types.Value, error) { return *v.value, nil }, nil
		}
	}
	at := slices.IndexFunc(c.layout, func(column tree.Column) bool { return column.ID == id })
	if at < 0 {
		return nil, pgerr.New(pgerr.InternalError, "column %d is not among an expression's inputs", id)
	}
	return func(row rows.Row) (types.Value, error) { return row[at], nil }, nil
}

func (c *compiler) binding(e *tree.Expr) (Func, error) {
	source, err := c.compile(e.Args[0])
	if err != nil {
		return nil, err
	}
	value := new(types.Value)
	c.bound = append(c.bound, variable{e.Column, value})
	body, err := c.compile(e.Args[1])
	c.bound = c.bound[:len(c.bound)-1]
	if err != nil {
		return nil, err
	}
	if e.Op == tree.OpAnyElement {
		return anyElement(source, value, body), nil
	}
	return func(row rows.Row) (_ types.Value, err error) {
		if *value, err = source(row); err != nil {
			return types.Null, err
		}
		return body(row)
	}, nil
}
