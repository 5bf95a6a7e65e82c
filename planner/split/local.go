package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// Store says what an operator's store computes exactly as PostgreSQL does.
type Store interface {
	Computes(e *tree.Expr) bool
	// Aggregates is asked of a whole call, with its arguments and its filter.
	Aggregates(c tree.GroupCall) bool
	// Orders reports whether values of a type sort and group rightly.
	Orders(t types.Type) bool
	// RowsOnly keeps the reads of a table to a scan and a filter, so that a write set can overlay them.
	RowsOnly(t *tree.TableRef) bool
}

// Site is the operator for which a fetch is planned.
type Site struct {
	Cluster, Node string
	Store         Store
	// Indexes may be nil.
	Indexes Indexes
	Env     *function.Env
	// Small holds the rows of the carried inputs that are few enough to become constants.
	Small map[int][]rows.Row
}

// localSplitter is the state of one fetch's planning.
type localSplitter struct {
	Site
	ids *tree.IDs
	// reads holds, by an exchange's Ref, what is known of its read.
	reads []*plan.Read
}

// Locally plans a fetch on an operator.
func Locally(q *tree.Rel, site Site) (*plan.Local, error) {
	l := &localSplitter{Site: site, ids: tree.IDsAfter(q)}
	lastRef := slices.Max(append(plan.InputsOf(q), 0))
	if known := q.Rewrite(l.withConstants); known != q {
		q = rewrite.PushFilters((&rewrite.Folder{Env: l.Env}).Rel(known), l.Env).Rewrite(rewrite.MergeProjections)
	}
	local := &plan.Local{}
	local.Final = tidy(l.place(q)).Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.Exchange {
			return r
		}
		read := *l.reads[r.Ref]
		lastRef++
		read.Ref, local.Reads = lastRef, append(local.Reads, &read)
		return l.cut(r.In(), &read)
	}).Rewrite(rewrite.MergeProjections)
	return local, nil
}

// withConstants replaces what only the operator knows: where it is, and the rows of small subqueries.
func (l *localSplitter) withConstants(r *tree.Rel) *tree.Rel {
	if r.Op != tree.Scan {
		return r.MapExprs(func(e *tree.Expr) *tree.Expr { return e.MapSubqueries(l.asValues) })
	}
	scan, items := *r, tree.Pass(r.Columns)
	scan.Columns, scan.Attrs = nil, nil
	for i, attr := range r.Attrs {
		switch attr.ID {
		case tree.AttrCluster:
			items[i].Expr = tree.Text(l.Cluster)
		case tree.AttrNode:
			items[i].Expr = tree.Text(l.Node)
		default:
			scan.Columns, scan.Attrs = append(scan.Columns, r.Columns[i]), append(scan.Attrs, attr)
		}
	}
	if len(scan.Attrs) == len(r.Attrs) {
		return r
	}
	return scan.Projected(items)
}

func (l *localSplitter) asValues(q *tree.Rel) *tree.Rel {
	known, ok := l.Small[q.Ref]
	if q.Op != tree.Input || !ok {
		return q
	}
	values := tree.Empty(q.Columns)
	for _, row := range known {
		constants := make([]*tree.Expr, len(q.Columns))
		for i, c := range q.Columns {
			constants[i] = tree.Const(c.Type, row[i])
		}
		values.Rows = append(values.Rows, constants)
	}
	return values
}

func (l *localSplitter) place(r *tree.Rel) *tree.Rel {
	switch {
	case r.Op == tree.Scan:
		return l.read(r, nil)
	case r.Op == tree.Filter && r.In().Op == tree.Scan:
		return l.read(r.In(), tree.Conjuncts(r.Where.MapSubqueries(l.place)))
	}
	if narrowed := l.byIndex(r); narrowed != nil {
		return narrowed
	}
	switch r = r.MapChildren(l.place); r.Op {
	case tree.Aggregate:
		if r = rewrite.GroupByOperands(rewrite.MergeProjections(r), l.ids); r.Op == tree.Project {
			return r.MapInputs(l.aggregate)
		}
		return l.aggregate(r)
	case tree.Limit:
		return limit(r, l)
	}
	return r
}

func (l *localSplitter) read(scan *tree.Rel, conditions []*tree.Expr) *tree.Rel {
	read := &plan.Read{Scan: scan}
	read.Conditions, _ = rewrite.Partition(conditions, func(e *tree.Expr) bool { return readsOnly(e, scan) })
	l.reads = append(l.reads, read)
	down, stay := sinkable(conditions, func(e *tree.Expr) bool { return l.computes(e, scan) })
	exchange := &tree.Rel{Op: tree.Exchange, Ref: len(l.reads) - 1, Inputs: []*tree.Rel{scan.Filtered(down...)}}
	return exchange.Filtered(stay...)
}

func readsOnly(e *tree.Expr, r *tree.Rel) bool {
	return !e.HasSubquery() && builtin.Repeatable(e) && e.Reads().Within(tree.SetOf(r.Output()))
}

func (l *localSplitter) computes(e *tree.Expr, over *tree.Rel) bool {
	return readsOnly(e, over) && (e.Op == tree.OpColumn || l.Store.Computes(e))
}

// open reports whether r is a read that may do more than scan and filter, and as yet ends in one of these.
func (l *localSplitter) open(r *tree.Rel, ends ...tree.RelOp) bool {
	return r.Op == tree.Exchange && slices.Contains(ends, r.In().Op) && !l.Store.RowsOnly(l.reads[r.Ref].Scan.Table)
}

func (l *localSplitter) aggregate(r *tree.Rel) *tree.Rel {
	in := r.In()
	if !l.open(in, tree.Scan, tree.Filter) {
		return r
	}
	p, ok := inPhases(r, l.ids)
	if !ok || !p.partial.AllExprs(func(e *tree.Expr) bool { return readsOnly(e, in) }) ||
		slices.ContainsFunc(p.partial.Items, func(key tree.Item) bool { return !l.orders(key.Expr, in) }) ||
		slices.ContainsFunc(p.partial.Calls, func(call tree.GroupCall) bool { return !l.Store.Aggregates(call) }) {
		return r
	}
	return p.over(sink(p.partial, in))
}

func (l *localSplitter) orders(e *tree.Expr, over *tree.Rel) bool {
	return l.computes(e, over) && l.Store.Orders(e.Type)
}

func (l *localSplitter) limited(r *tree.Rel, order []tree.SortKey, count int64) *tree.Rel {
	if !l.open(r, tree.Scan, tree.Filter, tree.Aggregate) || slices.ContainsFunc(order, func(key tree.SortKey) bool { return !l.orders(key.Expr, r) }) {
		return r
	}
	return r.Over(r.In().Sorted(order).Limited(tree.Int8(count), nil))
}

// cut completes a read with q, and gives what reads its rows.
func (l *localSplitter) cut(q *tree.Rel, read *plan.Read) *tree.Rel {
	read.Query = q
	// A store takes a projection only straight after its filter.
	above := q.Op == tree.Project && (l.Store.RowsOnly(read.Scan.Table) || q.In().Op != tree.Scan && q.In().Op != tree.Filter)
	if above {
		read.Query = q.In()
	}
	input := &tree.Rel{Op: tree.Input, Ref: read.Ref, Columns: read.Query.Output()}
	for read.Scan = read.Query; read.Scan.Op != tree.Scan; {
		read.Scan = read.Scan.In()
	}
	if above {
		return q.Over(input)
	}
	return input
}
