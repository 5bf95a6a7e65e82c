package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

const (
	maxGroupingSets = 4096
	maxCubeElements = 12
)

// grouping is a GROUP BY.
type grouping struct {
	keys []tree.Item
	// sets lists positions in keys. A plain GROUP BY has one set.
	sets [][]int
	// named lists the targets that GROUP BY refers to by name or position.
	named []int
}

func (q *selection) groupBy(n *pg.SelectStmt) {
	q.sets = [][]int{nil}
	for _, node := range n.GroupClause {
		q.sets = product(q.sets, q.groupingSets(node))
	}
	for i, set := range q.sets {
		slices.Sort(set)
		q.sets[i] = slices.Compact(set)
	}
	// PostgreSQL takes two targets for two keys even if they are the same expression, which only grouping sets can tell.
	for _, at := range q.named {
		e := q.targets[at].expr
		if len(q.sets) > 1 && slices.ContainsFunc(q.targets[:at], func(t target) bool { return t.expr.Equal(e) }) {
			unsupported(start(e), "a grouping set on a second copy of an output column")
		}
	}
	if n.GroupDistinct {
		slices.SortFunc(q.sets, slices.Compare)
		q.sets = slices.CompactFunc(q.sets, slices.Equal)
	}
}

func product(left, right [][]int) [][]int {
	if len(left)*len(right) > maxGroupingSets {
		fail(nowhere, pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets)
	}
	var sets [][]int
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

func (q *selection) groupingSets(node *pg.Node) [][]int {
	n := node.GetGroupingSet()
	if n == nil {
		return [][]int{q.groupKeys(node)}
	}
	sets := [][]int{nil}
	switch n.Kind {
	case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
		for _, member := range n.Content {
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], q.groupKeys(member)))
		}
	case pg.GroupingSetKind_GROUPING_SET_CUBE:
		if len(n.Content) > maxCubeElements {
			fail(n.Location, pgerr.TooManyColumns, "CUBE is limited to %d elements", maxCubeElements)
		}
		for _, member := range n.Content {
			sets = product(sets, [][]int{q.groupKeys(member), nil})
		}
	case pg.GroupingSetKind_GROUPING_SET_SETS:
		sets = nil
		for _, member := range n.Content {
			sets = append(sets, q.groupingSets(member)...)
		}
	}
	return sets
}

// groupKeys binds an expression, or a list of them in parentheses.
func (q *selection) groupKeys(node *pg.Node) []int {
	if row := node.GetRowExpr(); row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST {
		var positions []int
		for _, member := range row.Args {
			positions = append(positions, q.groupKeys(member)...)
		}
		return positions
	}
	// Unlike ORDER BY, GROUP BY takes a name for an input column before an output column.
	target := -1
	if name, ok := bareName(node); !ok || q.ownColumn(name, node.GetColumnRef().Location) == nil {
		target = q.targetNamed(node, groupByClause)
	}
	if target < 0 {
		return []int{q.addKey(q.typed(q.in(groupByClause, node)))}
	}
	e := q.settleTarget(target)
	q.named = append(q.named, target)
	for _, call := range slices.Concat(q.aggregates, q.windows) {
		switch {
		case !e.Reads()[call.ID]:
		case call.Over != nil:
			fail(start(e), pgerr.WindowingError, "window functions are not allowed in GROUP BY")
		default:
			fail(start(e), pgerr.GroupingError, "aggregate functions are not allowed in GROUP BY")
		}
	}
	return []int{q.addKey(e)}
}

func (q *selection) addKey(e *tree.Expr) int {
	if at := q.keyOf(e); at >= 0 {
		return at
	}
	checkComparable(e.Type, "equality", start(e))
	name := ""
	if _, c := q.columnOf(e); c != nil {
		name = c.name
	} else if at := slices.IndexFunc(q.targets, func(t target) bool { return t.expr.Equal(e) }); at >= 0 {
		name = q.targets[at].name
	}
	q.keys = append(q.keys, q.item(name, e))
	return len(q.keys) - 1
}

func (g *grouping) keyOf(e *tree.Expr) int {
	return slices.IndexFunc(g.keys, func(key tree.Item) bool { return key.Expr.Equal(e) })
}

// columnOf finds the named source whose column e reads, if e is one.
func (s *scope) columnOf(e *tree.Expr) (*source, *sourceColumn) {
	for _, src := range s.sources {
		for i, c := range src.columns {
			if e.Op == tree.OpColumn && c.expr.Op == tree.OpColumn && c.expr.Column == e.Column {
				return src, &src.columns[i]
			}
		}
	}
	return nil, nil
}

// aggregate groups rel, and rewrites all that is computed afterwards to read the groups.
func (q *selection) aggregate(rel *tree.Rel) *tree.Rel {
	rel = q.expandSetsInKeys(rel)
	for i := range q.targets {
		q.targets[i].expr = q.overGroups(q.targets[i].expr)
	}
	q.having = q.overGroups(q.having)
	for _, arg := range q.directArguments {
		q.checkDirectArgument(arg)
	}
	for i, call := range q.windows {
		q.windows[i] = call.MapExprs(q.overGroups)
	}
	for i, c := range q.setCalls {
		q.setCalls[i].call = q.overGroups(c.call)
	}
	for i, call := range q.aggregates {
		if call.Func == tree.Grouping {
			q.aggregates[i] = call.MapExprs(q.groupingArgument)
		}
	}
	grouped := rel.Grouped(q.keys, q.aggregates)
	if len(q.sets) > 1 || slices.ContainsFunc(q.aggregates, func(c tree.GroupCall) bool { return c.Func == tree.Grouping }) {
		grouped.Sets = q.sets
	}
	return grouped.Filtered(q.having)
}

// checkDirectArgument makes sure that an argument, which is computed from each row, is the same for a whole group.
func (q *selection) checkDirectArgument(arg *tree.Expr) {
	reads := q.overGroups(arg).Reads()
	for i, key := range q.keys {
		if reads[key.ID] && slices.ContainsFunc(q.sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			unsupported(start(arg), "an ordered-set aggregate whose direct argument is left out of a grouping set")
		}
	}
}

// expandSetsInKeys runs the set-returning calls that the keys read before grouping.
func (q *selection) expandSetsInKeys(rel *tree.Rel) *tree.Rel {
	needed := tree.ColumnSet{}
	for _, key := range q.keys {
		needed.AddReads(key.Expr)
	}
	var before []setCall
	for i, c := range slices.Backward(q.setCalls) {
		if needed.Meets(tree.SetOf(c.columns)) {
			needed.AddReads(c.call)
			before, q.setCalls = append(before, c), slices.Delete(q.setCalls, i, i+1)
		}
	}
	return q.expandSets(rel, before)
}

func (q *selection) groupingArgument(e *tree.Expr) *tree.Expr {
	at := q.keyOf(e)
	if at < 0 {
		fail(start(e), pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level")
	}
	return q.keys[at].Column().Ref()
}

func (q *selection) overGroups(e *tree.Expr) *tree.Expr {
	// A constant that is also a key is still the constant, except where a grouping set leaves it out.
	if at := q.keyOf(e); at >= 0 && (e.Op != tree.OpConst || len(q.sets) > 1) {
		return placed(q.keys[at].Column().Ref(), start(e))
	}
	if src, c := q.columnOf(e); c != nil {
		if !q.hasKeyOf(src) {
			fail(start(e), pgerr.GroupingError, `column "%s.%s" must appear in the GROUP BY clause or be used in an aggregate function`, src.name, c.name)
		}
		// The primary key decides the column, so grouping by both gives the same groups.
		q.keys = append(q.keys, q.item(c.name, e))
		for i := range q.sets {
			q.sets[i] = append(q.sets[i], len(q.keys)-1)
		}
		return q.keys[len(q.keys)-1].Column().Ref()
	}
	e = e.MapArgs(q.overGroups)
	if e.Query == nil {
		return e
	}
	return e.WithQuery(e.Query.RewriteExprs(func(e *tree.Expr) *tree.Expr {
		if e.Op == tree.OpColumn {
			return q.overGroups(e)
		}
		return e
	}))
}

// hasKeyOf reports whether every grouping set has the primary key of a source's table.
func (q *selection) hasKeyOf(src *source) bool {
	if src.table == nil {
		return false
	}
	for _, key := range src.table.Keys() {
		if key.Primary {
			return !slices.ContainsFunc(src.table.Positions(key), func(position int) bool {
				at := q.keyOf(src.columns[position].expr)
				return slices.ContainsFunc(q.sets, func(set []int) bool { return !slices.Contains(set, at) })
			})
		}
	}
	return false
}
