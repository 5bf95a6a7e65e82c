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

// sortsBeforeSets reports whether PostgreSQL would run the select list's set-returning calls on sorted rows.
func (q *selection) sortsBeforeSets() bool {
	reads := tree.ColumnSet{}
	for _, target := range q.keyTargets() {
		reads.AddReads(q.targets[target].expr)
	}
	return len(q.order) > 0 && len(q.setCalls) > 0 && !slices.ContainsFunc(q.setCalls, func(c setCall) bool { return reads.Meets(tree.SetOf(c.columns)) })
}

func (q *selection) keyTargets() []int {
	targets := slices.Clone(q.distinctOn)
	for _, key := range q.order {
		targets = append(targets, key.target)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// firstRowsEarly applies DISTINCT ON before the rest of the select list is computed.
func (q *selection) firstRowsEarly(rel *tree.Rel) *tree.Rel {
	items := tree.Pass(rel.Output())
	for _, i := range q.keyTargets() {
		items = append(items, q.item(q.targets[i].name, q.targets[i].expr))
		q.targets[i].expr = items[len(items)-1].Column().Ref()
	}
	rel = q.firstRows(rel.Projected(items), func(target int) *tree.Expr { return q.targets[target].expr })
	q.distinctOn = nil
	return rel
}

func (q *selection) sortKeys(value func(target int) *tree.Expr) []tree.SortKey {
	order := make([]tree.SortKey, len(q.order))
	for i, key := range q.order {
		order[i] = tree.SortKey{Expr: value(key.target), Descending: key.descending, NullsFirst: key.nullsFirst}
	}
	return order
}

// firstRows applies DISTINCT ON, if there is one.
func (q *selection) firstRows(rel *tree.Rel, value func(target int) *tree.Expr) *tree.Rel {
	if len(q.distinctOn) == 0 {
		return rel
	}
	rel = &tree.Rel{Op: tree.First, Inputs: []*tree.Rel{rel}}
	for _, target := range q.distinctOn {
		rel.Keys = append(rel.Keys, value(target))
	}
	rel.Order = slices.DeleteFunc(q.sortKeys(value), func(key tree.SortKey) bool { return slices.ContainsFunc(rel.Keys, key.Expr.Equal) })
	return rel
}

func (s *scope) limit(rel *tree.Rel, order []tree.SortKey, n *pg.SelectStmt) *tree.Rel {
	offset, count := s.rowCount(n.LimitOffset, "OFFSET"), s.rowCount(n.LimitCount, "LIMIT")
	if n.LimitOption != pg.LimitOption_LIMIT_OPTION_WITH_TIES {
		return rel.Sorted(order).Limited(count, offset)
	}
	if n.LimitCount.GetAConst().GetIsnull() {
		fail(nowhere, pgerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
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
	return ranked.Filtered(tree.Or(tree.IsNull(count), tree.Test(tree.OpLe, rank.Ref(), last))).Sorted(order).Limited(bound, offset)
}

func (s *scope) rowCount(node *pg.Node, construct string) *tree.Expr {
	if node == nil {
		return nil
	}
	return s.argument(s.fixed(s.in(clause{name: construct}, node), construct), types.Int8, construct)
}
