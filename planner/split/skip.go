package split

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// skip reads each segment's first row for each value of key.
func (l *localSplitter) skip(from selected, key *tree.Expr, order []tree.SortKey) *tree.Rel {
	order = slices.DeleteFunc(slices.Clone(order), func(term tree.SortKey) bool { return term.Expr.Equal(key) })
	key = rewrite.Unlabelled(key)
	for i, term := range order {
		order[i].Expr = rewrite.Essence(term.Expr)
	}
	unfit := func(term tree.SortKey) bool { return !l.orders(term.Expr, from.scan) || eval.Fallible(term.Expr) }
	// Keys that are equal must be identical, or a condition on the key could tell a group's rows apart.
	if key.Op != tree.OpColumn || key.Type.Array || !key.Type.Canonical() || !l.orders(key, from.scan) || slices.ContainsFunc(order, unfit) {
		return nil
	}
	var next tree.SortKey
	if len(order) > 0 {
		if next = order[0]; next.Expr.Op != tree.OpColumn {
			return nil
		}
	}
	var down, stay []*tree.Expr
	for _, e := range from.conditions {
		switch ofKey := readsOnly(e, from.scan) && e.Reads().Within(key.Reads()); {
		case (ofKey || endsSoon(e, next.Expr)) && l.computes(e, from.scan) && !eval.Fallible(e):
			down = append(down, e)
		case ofKey:
			stay = append(stay, e)
		default:
			return nil
		}
	}
	opposed, ok := l.Indexes.Skips(from.scan, down, key, next.Expr)
	if !ok {
		return nil
	}
	order = slices.Insert(order, 0, tree.SortKey{Expr: key, Descending: next.Descending != opposed})
	return sink(&tree.Rel{Op: tree.First, Keys: []*tree.Expr{key}, Order: order}, l.read(from.scan, down)).Filtered(stay...)
}

// endsSoon reports whether a seek in the order of column should soon meet a row that passes a condition, or know that none does.
func endsSoon(condition, column *tree.Expr) bool {
	if condition.Op == tree.OpNot {
		return condition.Args[0].Op == tree.OpIsNull && condition.Args[0].Args[0].Op == tree.OpColumn
	}
	return condition.Op.IsComparison() && condition.Args[0].Equal(column) && condition.Args[1].Op == tree.OpConst
}
