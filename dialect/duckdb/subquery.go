package duckdb

import (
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
