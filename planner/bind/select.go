package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// result is a bound query.
type result struct {
	rel *tree.Rel
	// written holds the select list, if the query has one. A literal or a parameter in it may
	// have no type yet: a set operation or an INSERT then uses it in place of the column, which is NULL.
	written []target
}

// values gives the expressions that read r's columns.
func (r result) values() []*tree.Expr {
	values := tree.Refs(r.rel.Output())
	for i, t := range r.written {
		if values[i] = placed(values[i], start(t.expr)); isUnknown(t.expr) {
			values[i] = t.expr
		}
	}
	return values
}

// query binds a query that may refer to s and the levels around it.
func (s *scope) query(n *pg.SelectStmt) *tree.Rel { return s.openQuery(n, false).rel }

func (s *scope) openQuery(n *pg.SelectStmt, keepUntyped bool) result {
	switch {
	case n.IntoClause != nil:
		fail(n.IntoClause.Rel.Location, pgerr.SyntaxError, "SELECT ... INTO is not allowed here")
	case len(n.LockingClause) > 0:
		unsupported(nowhere, "FOR UPDATE or FOR SHARE")
	}
	q := &selection{scope: s.child(), keepUntyped: keepUntyped}
	q.commonTables(n.WithClause)
	var r result
	switch {
	case n.Op != pg.SetOperation_SETOP_NONE:
		r = q.over(q.setOperation(n), n)
	case len(n.ValuesLists) > 0:
		r = q.over(q.valueRows(n.ValuesLists), n)
	default:
		r = q.plain(n)
	}
	r.rel = q.withCommonTables(r.rel)
	return r
}

// selection is one SELECT while it is being bound.
type selection struct {
	*scope
	grouping
	keepUntyped bool
	// targets are the select list, and after its width what is computed only to sort by.
	targets []target
	width   int
	// leading lists the targets that Extras put before the select list.
	leading []int
	// listed holds the origins of the select list, taken before grouping replaces its expressions.
	listed     []plan.Origin
	having     *tree.Expr
	order      []targetKey
	distinctOn []int
}

func (q *selection) plain(n *pg.SelectStmt) result {
	rel := q.from(n.FromClause)
	q.nameWindows(n.WindowClause)
	buckets := q.selectList(n)
	for _, t := range q.targets {
		q.listed = append(q.listed, q.originOf(t.expr))
	}
	rel = rel.Filtered(q.condition(whereClause, "WHERE", n.WhereClause))
	q.having = q.condition(havingClause, "HAVING", n.HavingClause)
	q.orderBy(n.SortClause)
	q.groupBy(n)
	for _, bucket := range buckets {
		q.sets = product(q.sets, [][]int{{q.addKey(bucket)}})
		q.order = append(q.order, targetKey{target: q.targetFor(bucket)})
	}
	q.checkWindows()
	distinct := len(n.DistinctClause) > 0 && n.DistinctClause[0].Node == nil
	if distinct {
		q.checkDistinct()
	} else {
		q.distinctOnList(n.DistinctClause)
	}
	grouped := len(n.GroupClause)+len(q.aggregates)+len(buckets) > 0 || n.HavingClause != nil
	if n == q.outer.naming {
		q.extend(grouped)
	}
	if grouped {
		rel = q.aggregate(rel)
	}
	if len(q.windows) > 0 {
		rel = &tree.Rel{Op: tree.Window, Inputs: []*tree.Rel{rel}, Calls: q.windows}
	}
	if len(q.distinctOn) > 0 && q.sortsBeforeSets() {
		rel = q.firstRowsEarly(rel)
	}
	return q.finish(q.expandSets(rel, q.setCalls), distinct, n)
}

// over orders and limits the rows of a set operation or of VALUES.
func (q *selection) over(rel *tree.Rel, n *pg.SelectStmt) result {
	if len(n.SortClause) == 0 && n.LimitCount == nil && n.LimitOffset == nil {
		return result{rel: rel}
	}
	q.sources = []*source{sourceOver("", rel, rel.Output())}
	for _, c := range q.sources[0].columns {
		q.targets = append(q.targets, target{c.name, c.expr})
	}
	q.width = len(q.targets)
	q.orderBy(n.SortClause)
	if extra := q.targets[q.width:]; len(extra) > 0 && (len(n.ValuesLists) == 0 || len(q.aggregates)+len(q.windows)+len(q.setCalls) > 0) {
		raise(start(extra[0].expr), pgerr.New(pgerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions."))
	}
	return q.finish(rel, false, n)
}

// finish computes the targets, and then applies DISTINCT, ORDER BY and LIMIT.
func (q *selection) finish(rel *tree.Rel, distinct bool, n *pg.SelectStmt) result {
	items := make([]tree.Item, len(q.targets))
	for i, t := range q.targets {
		if q.keepUntyped && isUnknown(t.expr) {
			t.expr = tree.Null(types.Text)
		}
		items[i] = q.item(t.name, q.typed(t.expr))
	}
	for i, origin := range q.listed {
		q.origins[items[i].ID] = origin
	}
	rel = rel.Projected(items)
	columns := rel.Output()
	value := func(target int) *tree.Expr { return columns[target].Ref() }
	if distinct {
		rel = rel.Grouped(tree.Pass(columns), nil)
	}
	rel = q.limit(q.firstRows(rel, value), q.sortKeys(value), n)
	if len(rel.Output()) > q.width {
		var shown []tree.Column
		for _, target := range q.leading {
			shown = append(shown, columns[target])
		}
		rel = rel.Projected(tree.Pass(append(shown, columns[:q.width]...)))
	}
	return result{rel, q.targets[:q.width]}
}

func (s *scope) valueRows(lists []*pg.Node) *tree.Rel {
	s.clause = valuesClause
	rel := &tree.Rel{Op: tree.Values}
	for _, list := range lists {
		var row []*tree.Expr
		for _, item := range s.rowItems(&pg.RowExpr{Args: list.GetList().Items}) {
			row = append(row, item.expr)
		}
		if len(rel.Rows) > 0 && len(row) != len(rel.Rows[0]) {
			fail(start(row[0]), pgerr.SyntaxError, "VALUES lists must all be the same length")
		}
		rel.Rows = append(rel.Rows, row)
	}
	for i := range rel.Rows[0] {
		column := make([]*tree.Expr, len(rel.Rows))
		for j, row := range rel.Rows {
			column[j] = row[i]
		}
		for j, e := range s.unify(column, "VALUES") {
			rel.Rows[j][i] = e
		}
		rel.Columns = append(rel.Columns, s.item(numbered("column", i), rel.Rows[0][i]).Column())
	}
	return rel
}
