package duckdb

import (
	"maps"
	"slices"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// floatsAsText hands the floats that a subquery or a lateral side computes with to it as text.
// DuckDB computes those once for each set of equal outer values, and so would take -0 for 0.
func (r *renderer) floatsAsText(q *tree.Rel) *tree.Rel {
	used := tree.ColumnSet{}
	note := func(inner *tree.Rel) *tree.Rel {
		inner.Walk(func(r *tree.Rel) { r.EachExpr(func(e *tree.Expr) { addFloatsUsed(used, e) }) })
		return inner
	}
	q.EachExpr(func(e *tree.Expr) { e.MapSubqueries(note) })
	if q.Op == tree.Join && lateral(q.Inputs[1], tree.SetOf(q.In().Output())) != "" {
		note(q.Inputs[1])
	}
	if len(used) == 0 {
		return q
	}
	parsed := map[tree.ColumnID]*tree.Expr{}
	reading := func(inner *tree.Rel) *tree.Rel {
		outer, with := inner.Outer(), maps.Clone(parsed)
		maps.DeleteFunc(with, func(id tree.ColumnID, _ *tree.Expr) bool { return !outer[id] })
		return inner.RewriteExprs(func(e *tree.Expr) *tree.Expr {
			if e.Op == tree.OpColumn {
				return e.Substitute(with)
			}
			return e
		})
	}
	inputs := slices.Clone(q.Inputs)
	for i, in := range inputs {
		var texts []tree.Item
		for _, c := range in.Output() {
			if used[c.ID] {
				texts = append(texts, r.ids.Item("", tree.Cast(c.Ref(), types.Text)))
				parsed[c.ID] = tree.Cast(texts[len(texts)-1].Column().Ref(), c.Type)
			}
		}
		if inputs[i] = reading(in); len(texts) > 0 {
			inputs[i] = inputs[i].Projected(append(tree.Pass(in.Output()), texts...))
		}
	}
	if len(parsed) == 0 {
		return q
	}
	changed := q.Over(inputs...).MapExprs(func(e *tree.Expr) *tree.Expr { return e.MapSubqueries(reading) })
	return changed.Projected(tree.Pass(q.Output()))
}

// addFloatsUsed adds the float columns that e does more with than compare.
func addFloatsUsed(used tree.ColumnSet, e *tree.Expr) {
	if e.Op == tree.OpColumn && e.Type.IsFloat() {
		used[e.Column] = true
	}
	for _, arg := range e.Args {
		if arg.Op != tree.OpColumn || !e.Op.IsComparison() {
			addFloatsUsed(used, arg)
		}
	}
}
