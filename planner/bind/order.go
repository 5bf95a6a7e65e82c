package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// targetKey is a sort key that names its value by its place among the targets.
type targetKey struct {
	target                 int
	descending, nullsFirst bool
}

func (b *binder) sortKey(n *pg.SortBy, e *tree.Expr) tree.SortKey {
	key := tree.SortKey{Expr: b.typed(e), Descending: n.SortbyDir == pg.SortByDir_SORTBY_DESC}
	checkComparable(key.Expr.Type, "ordering", start(e))
	if n.SortbyDir == pg.SortByDir_SORTBY_USING {
		name, _ := builtinName(n.UseOp, n.Location)
		if key.Descending = name == ">"; name != "<" && name != ">" {
			fail(n.Location, pgerr.WrongObjectType, "operator %s is not a valid ordering operator", name)
		}
	}
	key.NullsFirst = n.SortbyNulls == pg.SortByNulls_SORTBY_NULLS_FIRST || key.Descending && n.SortbyNulls != pg.SortByNulls_SORTBY_NULLS_LAST
	return key
}

func (q *selection) orderBy(nodes []*pg.Node) {
	for _, node := range nodes {
		n := node.GetSortBy()
		target := q.targetOf(n.Node, orderByClause)
		e := q.targets[target].expr
		if at := max(n.Node.GetColumnRef().GetLocation(), n.Node.GetAConst().GetLocation()); at > 0 {
			e = placed(tree.Null(e.Type), at)
		}
		key := q.sortKey(n, e)
		if !slices.ContainsFunc(q.order, func(k targetKey) bool { return k.target == target }) {
			q.order = append(q.order, targetKey{target, key.Descending, key.NullsFirst})
		}
	}
}

func (q *selection) checkDistinct() {
	if extra := q.targets[q.width:]; len(extra) > 0 {
		fail(start(extra[0].expr), pgerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
	}
	for i := range q.targets {
		e := q.settleTarget(i)
		checkComparable(e.Type, "equality", start(e))
	}
}

func (q *selection) distinctOnList(nodes []*pg.Node) {
	for _, node := range nodes {
		if target := q.targetOf(node, distinctClause); !slices.Contains(q.distinctOn, target) {
			q.distinctOn = append(q.distinctOn, target)
			checkComparable(q.targets[target].expr.Type, "equality", start(q.targets[target].expr))
		}
	}
	for _, key := range q.order[:min(len(q.order), len(q.distinctOn))] {
		if !slices.Contains(q.distinctOn, key.target) {
			fail(start(q.targets[q.distinctOn[0]].expr), pgerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
		}
	}
}

func (s *scope) limit(rel *tree.Rel, order []tree.SortKey, n *pg.SelectStmt) *tree.Rel {
	offset, count := s.rowCount(n.LimitOffset, "OFFSET"), s.rowCount(n.LimitCount, "LIMIT")
	if n.LimitOption != pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		return rel.Sorted(order).Limited(count, offset)
	}
	// The rows that tie with the last one wanted are those that rank no later than it.
	rank := tree.GroupCall{
		Column: tree.Column{ID: s.ids.Next(), Name: "rank", Type: types.Int8},
		Func:   builtin.Fitting("rank", nil).Signature(),
		Over:   &tree.Over{Order: order, Unit: tree.FrameRange, Start: tree.Bound{Side: tree.Preceding}, End: tree.Bound{Side: tree.CurrentRow}},
	}
	last := count
	if offset != nil {
		last = builtin.Call("+", count, tree.Coalesce(offset, tree.Int8(0)))
	}
	ranked := &tree.Rel{Op: tree.Window, Inputs: []*tree.Rel{rel}, Calls: []tree.GroupCall{rank}}
	// A count of none gives no rows, and a negative one LIMIT's error.
	bound := tree.If(tree.Test(tree.OpLe, count, tree.Int8(0)), count, tree.Null(types.Int8))
	return ranked.Filtered(tree.Test(tree.OpLe, rank.Ref(), last)).Sorted(order).Limited(bound, offset)
}

func (s *scope) rowCount(node *pg.Node, construct string) *tree.Expr {
	if node == nil {
		return nil
	}
	return s.argument(s.fixed(s.in(clause{name: construct}, node), construct), types.Int8, construct)
}
