package duckdb

import (
	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var errSeveralRows = pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

func (r *renderer) subquery(e *tree.Expr) string {
	if e.Op == tree.OpExists {
		return "(EXISTS (" + r.relation(e.Query).query([]string{"true"}, "") + "))"
	}
	in, value := r.relation(e.Query), e.Query.Output()[0].Ref()
	if e.Op == tree.OpAnyRow {
		sides := r.comparable([]*tree.Expr{e.Args[0], value})
		return "(" + sides[0] + " " + string(e.Test) + " ANY (" + in.query(sides[1:], "") + "))"
	}
	if atMostOneRow(e.Query) {
		return "(" + in.query([]string{r.as(value, e.Type)}, "") + ")"
	}
	// DuckDB computes a subquery even for the rows that a CASE keeps from it, so the count is checked outside.
	counted := in.query([]string{"struct_pack(n := count(*), v := any_value(" + r.as(value, e.Type) + "))"}, "")
	found := r.fresh("s")
	return "list_transform([(" + counted + ")], lambda " + found + ": CASE WHEN " + found + ".n > 1 THEN " + fail(errSeveralRows) + " ELSE " + found + ".v END)[1]"
}

func atMostOneRow(q *tree.Rel) bool {
	switch q.Op {
	case tree.Aggregate:
		return len(q.Items) == 0 && len(q.Sets) <= 1
	case tree.Values:
		return len(q.Rows) <= 1
	case tree.Limit:
		return q.Count != nil && q.Count.Op == tree.OpConst && q.Count.Value == types.NewInt(1) || atMostOneRow(q.In())
	case tree.Project, tree.Filter, tree.Sort, tree.First, tree.Window:
		return atMostOneRow(q.In())
	}
	return false
}

// anyElementAsSubquery tests each element in a relation of them, where a subquery can see it.
func (r *renderer) anyElementAsSubquery(e *tree.Expr) *tree.Expr {
	array := e.Args[0]
	elements := &tree.Rel{Op: tree.Expand, Inputs: []*tree.Rel{tree.OneRow()}, Funcs: []*tree.Expr{builtin.Call("unnest", array)},
		Columns: []tree.Column{{ID: e.Column, Type: array.Type.Element().Bare()}, {ID: r.ids.Next(), Type: types.Int8}}}
	element := elements.Columns[0].Ref()
	test := e.Args[1].Rewrite(func(inner *tree.Expr) *tree.Expr {
		if inner.Op == tree.OpColumn && inner.Column == e.Column {
			return tree.Cast(element, inner.Type)
		}
		return inner
	})
	holds := tree.Test(tree.OpAnyRow, tree.Bool(true))
	holds.Test, holds.Query = tree.OpEq, elements.Projected([]tree.Item{r.ids.Item("", test)})
	return tree.If(tree.IsNull(array), tree.Null(types.Bool), holds)
}
