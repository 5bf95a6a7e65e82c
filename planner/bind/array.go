package bind

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// arrayExpr binds ARRAY[…]. Where it is cast at once, target is the type that it is cast to.
func (s *scope) arrayExpr(n *pg.A_ArrayExpr, target *types.Type) *tree.Expr {
	elements := make([]*tree.Expr, len(n.Elements))
	for i, node := range n.Elements {
		if inner := node.GetAArrayExpr(); inner != nil {
			elements[i] = s.arrayExpr(inner, target)
		} else {
			elements[i] = s.expr(node)
		}
	}
	switch {
	case target != nil:
		t := *target
		t.Array = slices.ContainsFunc(elements, func(e *tree.Expr) bool { return e.Type.Array })
		for i, e := range elements {
			elements[i] = tree.Cast(s.explicit(e, t, start(e)), t)
		}
		return &tree.Expr{Op: tree.OpArray, Type: *target, Args: elements}
	case len(elements) == 0:
		raise(n.Location, pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[]."))
	}
	elements = s.unify(elements, "ARRAY")
	t := elements[0].Type
	if t.Kind == types.KindNumeric {
		t = t.Bare()
	}
	return &tree.Expr{Op: tree.OpArray, Type: types.ArrayOf(t), Args: elements}
}

// indirection applies field selections and subscripts to e.
func (s *scope) indirection(e *tree.Expr, steps []*pg.Node) *tree.Expr {
	for len(steps) > 0 {
		var subscripts []*pg.A_Indices
		for ; len(steps) > 0 && steps[0].GetAIndices() != nil; steps = steps[1:] {
			subscripts = append(subscripts, steps[0].GetAIndices())
		}
		switch {
		case len(subscripts) > 0:
			e = s.subscripted(e, subscripts)
		case steps[0].GetAStar() != nil:
			fail(start(e), pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`)
		default:
			e, steps = field(e, steps[0].GetString_().Sval), steps[1:]
		}
	}
	return e
}

func field(record *tree.Expr, name string) *tree.Expr {
	if !record.Type.Is(types.KindRecord) {
		fail(start(record), pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, record.Type.Bare())
	}
	i := slices.IndexFunc(record.Type.Fields, func(f types.Field) bool { return f.Name == name })
	if i < 0 {
		fail(start(record), pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name)
	}
	return fieldOf(record, i)
}

func (s *scope) subscripted(e *tree.Expr, subscripts []*pg.A_Indices) *tree.Expr {
	e = tree.Cast(e, e.Type.AsArray())
	isSlice := slices.ContainsFunc(subscripts, func(n *pg.A_Indices) bool { return n.IsSlice })
	switch {
	case e.Type.Is(types.KindJSONB) && isSlice:
		fail(start(e), pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
	case e.Type.Is(types.KindJSONB):
		path := []*tree.Expr{e}
		for _, n := range subscripts {
			path = append(path, s.argument(s.expr(n.Uidx), types.Text, "a jsonb subscript"))
		}
		return s.call("jsonb_extract_path", start(e), path...)
	case !e.Type.Array:
		fail(start(e), pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", e.Type.Bare())
	}
	args := []*tree.Expr{e}
	for _, n := range subscripts {
		switch {
		case n.IsSlice:
			args = append(args, s.subscript(n.Lidx, math.MinInt32))
		case isSlice:
			args = append(args, int4(1))
		}
		args = append(args, s.subscript(n.Uidx, math.MaxInt32))
	}
	if isSlice {
		return builtin.Call("array_slice", args...)
	}
	return builtin.Call("array_element", args...)
}

func (s *scope) subscript(node *pg.Node, absent int64) *tree.Expr {
	if node == nil {
		return int4(absent)
	}
	given := s.expr(node)
	e := s.convert(given, types.Int4, types.Assignment)
	if e == nil {
		fail(start(given), pgerr.DatatypeMismatch, "array subscript must have type integer")
	}
	return e
}
