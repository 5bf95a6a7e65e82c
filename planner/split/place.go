package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// place sinks as much of r as it can beneath its exchanges.
func (s *splitter) place(r *tree.Rel) *tree.Rel {
	if r.Op == tree.Exchange || !s.Pushdown {
		return r
	}
	if !isSorted(r) {
		if whole := s.whole(r); whole != nil {
			return whole
		}
	}
	switch {
	case r.Op == tree.With:
		return s.commonTable(r)
	case r.Op == tree.Join && r.Join == tree.InnerJoin && !rewrite.IsLateral(r):
		return s.innerJoins(r)
	}
	r = s.inSubqueries(r.MapInputs(s.place))
	switch r.Op {
	case tree.Filter:
		return s.filter(r.In(), tree.Conjuncts(r.Where))
	case tree.Project, tree.Expand:
		// What is done to each row by itself can be done where the row is.
		if moved, ok := s.moved(r); ok {
			return sink(moved, r.In())
		}
	case tree.Join:
		return s.join(r)
	case tree.Union:
		return s.union(r)
	case tree.Aggregate:
		return s.aggregate(r)
	case tree.First:
		return s.first(r)
	case tree.Limit:
		return limit(r, s)
	}
	return r
}

// moved is an operator with one input as the clusters of that input would compute it, if they can.
func (s *splitter) moved(r *tree.Rel) (*tree.Rel, bool) {
	ok := s.open(r.In())
	r = r.MapExprs(func(e *tree.Expr) *tree.Expr {
		if ok {
			if there, can := s.movedExpr(e, r.In()); can {
				return there
			}
			ok = false
		}
		return e
	})
	return r, ok
}

// movedExpr is e as the clusters of an exchange would compute it, with the rows of its subqueries sent along.
func (s *splitter) movedExpr(e *tree.Expr, exchange *tree.Rel) (*tree.Expr, bool) {
	if !builtin.Portable(e) || !e.Reads().Within(tree.SetOf(exchange.Output())) {
		return nil, false
	}
	ok := true
	e = e.MapSubqueries(func(q *tree.Rel) *tree.Rel {
		if ok = ok && !readsOuterTable(q); ok {
			q, ok = s.broadcastIfSmall(q, exchange)
		}
		return q
	})
	return e, ok
}

func (s *splitter) filter(in *tree.Rel, conditions []*tree.Expr) *tree.Rel {
	if !s.open(in) {
		return in.Filtered(conditions...)
	}
	moved := map[*tree.Expr]*tree.Expr{}
	down, stay := sinkable(conditions, func(e *tree.Expr) (ok bool) {
		moved[e], ok = s.movedExpr(e, in)
		return ok
	})
	for i, e := range down {
		down[i] = moved[e]
	}
	return in.Over(filteredAgain(in.In(), down)).Filtered(stay...)
}

// sinkable parts conditions into those that go down and those that stay. One that can
// fail goes only if all do, since one that stays may be what keeps it from failing.
func sinkable(conditions []*tree.Expr, can func(*tree.Expr) bool) (down, stay []*tree.Expr) {
	if down, stay = rewrite.Partition(conditions, can); len(stay) == 0 {
		return down, nil
	}
	return rewrite.Partition(conditions, func(e *tree.Expr) bool { return slices.Contains(down, e) && !eval.Fallible(e) })
}

func filteredAgain(r *tree.Rel, conditions []*tree.Expr) *tree.Rel {
	if r.Op == tree.Filter {
		return r.In().Filtered(append([]*tree.Expr{r.Where}, conditions...)...)
	}
	return r.Filtered(conditions...)
}

// commonTable makes a step of a common table that reads stored rows, so that it can be sent to clusters too.
func (s *splitter) commonTable(r *tree.Rel) *tree.Rel {
	definition := s.place(r.In())
	if !selfContained(definition) || !readsFetch(definition) {
		return r.Over(definition, s.place(r.Inputs[1]))
	}
	size := s.estimate(definition)
	input := s.cut(s.step(definition))
	s.sizes[input.Ref] = size
	return s.place(rewrite.ReplaceShared(r.Inputs[1], r.Ref, func(use *tree.Rel) *tree.Rel {
		return &tree.Rel{Op: tree.Input, Ref: input.Ref, Columns: use.Columns}
	}))
}

func readsFetch(r *tree.Rel) bool {
	return r.Any(func(r *tree.Rel) bool { return r.Op == tree.Exchange || r.Op == tree.Input })
}
