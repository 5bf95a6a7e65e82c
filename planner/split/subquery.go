package split

import (
	"tributary/dialect/builtin"
	"tributary/dialect/tree"
)

func (s *splitter) inSubqueries(r *tree.Rel) *tree.Rel { return r.MapExprs(s.placeSubqueries) }

// placeSubqueries places each subquery of e, asking for no more rows than e can tell apart.
func (s *splitter) placeSubqueries(e *tree.Expr) *tree.Expr {
	e = e.MapArgs(s.placeSubqueries)
	switch q := e.Query; {
	case q == nil:
		return e
	case !readsFetch(q):
		return e
	case e.Op == tree.OpScalar && (!selfContained(q) || hasOneRow(q)):
		return e.WithQuery(s.place(q))
	case !selfContained(q):
		return e.WithQuery(s.withoutRepeats(s.place(q)))
	case e.Op == tree.OpScalar:
		return e.WithQuery(s.place(q.Limited(tree.Int8(2), nil))) // a second row is an error
	case e.Op == tree.OpExists:
		return e.WithQuery(s.place(q.Limited(tree.Int8(1), nil)))
	}
	return e.WithQuery(s.place(e.Query.Grouped(tree.Pass(e.Query.Output()), nil)))
}

func hasOneRow(r *tree.Rel) bool {
	if r.Op == tree.Project {
		return hasOneRow(r.In())
	}
	return r.Op == tree.Aggregate && len(r.Items) == 0 && len(r.Sets) <= 1
}

// withoutRepeats has the clusters send each row once, for EXISTS and ANY, to which repeats are nothing.
func (s *splitter) withoutRepeats(r *tree.Rel) *tree.Rel {
	return s.distinctBeneath(r, tree.SetOf(r.Output()))
}

func (s *splitter) distinctBeneath(r *tree.Rel, needed tree.ColumnSet) *tree.Rel {
	switch {
	case r.Op == tree.Project || r.Op == tree.Filter:
		r.EachExpr(needed.AddReads)
		return r.Over(s.distinctBeneath(r.In(), needed))
	case s.open(r):
		if keys, ok := groupableColumns(r, needed); ok && len(keys) > 0 {
			return r.Over(r.In().Grouped(keys, nil))
		}
	}
	return r
}

// groupableColumns lists the needed columns of r as group keys, unless grouping
// would merge values that an expression can tell apart, such as 1.0 and 1.00.
func groupableColumns(r *tree.Rel, needed tree.ColumnSet) (keys []tree.Item, ok bool) {
	for _, c := range r.Output() {
		if !needed[c.ID] {
			continue
		}
		if !c.Type.Canonical() {
			return nil, false
		}
		keys = append(keys, tree.Pass([]tree.Column{c})...)
	}
	return keys, true
}

// correlated takes apart a filter that reads an outer query and lies over an exchange. All rows
// that agree on keys pass it or fail it together, whatever the outer row is.
func (s *splitter) correlated(r *tree.Rel) (keys []tree.Item, ok bool) {
	if r.Op != tree.Filter || !s.open(r.In()) || !builtin.Repeatable(r.Where) {
		return nil, false
	}
	return groupableColumns(r.In(), r.Where.Reads())
}
