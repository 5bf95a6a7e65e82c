package split

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// phases is an aggregate in two: partial groups on each fragment, and their merge.
type phases struct {
	// partial reads the columns that the aggregate did.
	partial *tree.Rel
	merge   *tree.Rel
	results []tree.Item
}

// over completes the aggregate, given the partial groups of all fragments.
func (p phases) over(partials *tree.Rel) *tree.Rel {
	return p.merge.Over(partials).Projected(p.results)
}

// inPhases splits an aggregate, unless a call needs all its rows at once. The argument of a
// DISTINCT call becomes one more key of the partial groups, so each value crosses once a group.
func inPhases(r *tree.Rel, ids *tree.IDs) (p phases, ok bool) {
	p.partial, p.merge = &tree.Rel{Op: tree.Aggregate, Inputs: r.Inputs}, &tree.Rel{Op: tree.Aggregate, Sets: r.Sets}
	key := func(name string, e *tree.Expr) *tree.Expr {
		at := slices.IndexFunc(p.partial.Items, func(item tree.Item) bool { return item.Expr.Equal(e) })
		if at < 0 {
			at, p.partial.Items = len(p.partial.Items), append(p.partial.Items, ids.Item(name, e))
		}
		return p.partial.Items[at].Column().Ref()
	}
	for _, item := range r.Items {
		item.Expr = key(item.Name, item.Expr)
		p.merge.Items = append(p.merge.Items, item)
	}
	p.results = tree.Pass(r.Output())
	merges := &rewrite.Calls{IDs: ids}
	for i, call := range r.Calls {
		result := &p.results[len(r.Items)+i].Expr
		switch a := rewrite.AggregateOf(call); {
		case call.Func == tree.Grouping:
			*result = merges.Add(call)
		case call.Distinct:
			filter := call.Filter
			*result = merges.Add(call.MapExprs(func(e *tree.Expr) *tree.Expr {
				switch {
				case e.Op == tree.OpConst:
					return e
				case filter != nil && e != filter:
					return key("", tree.If(filter, e, tree.Null(e.Type)))
				}
				return key("", e)
			}))
		case a != nil && a.Merge != nil && len(call.Order) == 0:
			call.ID, merges.Like = ids.Next(), tree.GroupCall{}
			p.partial.Calls = append(p.partial.Calls, call)
			*result = tree.Cast(a.Merge(merges, call.Ref()), call.Type)
		default:
			return p, false
		}
	}
	p.merge.Calls = merges.List
	// Without keys there is a partial group even where there are no rows, and a DISTINCT of a constant would count it.
	countsGroups := len(p.partial.Items) == 0 && slices.ContainsFunc(r.Calls, func(call tree.GroupCall) bool { return call.Distinct })
	return p, !countsGroups && len(p.partial.Items)+len(p.partial.Calls) > 0
}

func (s *splitter) aggregate(r *tree.Rel) *tree.Rel {
	r = rewrite.MergeProjections(r)
	if lower, ok := lowered(r); ok && lower.In().Op == tree.Union && len(r.Sets) == 0 {
		r = lower
	}
	if p, ok := inPhases(r, s.ids); ok {
		if partials := s.partials(p.partial); partials != nil {
			return p.over(partials)
		}
	}
	return s.beforeJoin(r)
}

// partials computes partial groups on the clusters that have their rows, or gives nil.
func (s *splitter) partials(partial *tree.Rel) *tree.Rel {
	in := partial.In()
	if moved, ok := s.moved(partial); ok {
		return sink(moved, in)
	}
	if in.Op == tree.Union && slices.ContainsFunc(in.Inputs, s.open) && partial.AllExprs(hasNoSubquery) {
		return &tree.Rel{Op: tree.Union, Columns: partial.Output(), Inputs: in.MapInputs(func(arm *tree.Rel) *tree.Rel {
			return s.partialsOfArm(partial, arm)
		}).Inputs}
	}
	// Beneath a correlated filter, rows that no outer row wants are aggregated too, so that must not fail.
	keys, ok := s.correlated(in)
	if !ok || !partial.AllExprs(func(e *tree.Expr) bool { return !eval.Fallible(e) }) {
		return nil
	}
	moved, ok := s.moved(in.In().Grouped(slices.Concat(partial.Items, keys), partial.Calls))
	if !ok {
		return nil
	}
	return in.Over(sink(moved, in.In()))
}

func hasNoSubquery(e *tree.Expr) bool { return !e.HasSubquery() }

func (s *splitter) partialsOfArm(partial, arm *tree.Rel) *tree.Rel {
	own := onArm(partial, arm, s.ids)
	if there := s.partials(own); there != nil {
		return there
	}
	return own
}

// first keeps each cluster's first row of a group: the first of all is among them.
func (s *splitter) first(r *tree.Rel) *tree.Rel {
	if moved, ok := s.moved(r); ok {
		return r.Over(sink(moved, r.In()))
	}
	lower, ok := lowered(r)
	if !ok || lower.In().Op != tree.Union {
		return r
	}
	return replaced(r, lower.In(), lower.In().MapInputs(func(arm *tree.Rel) *tree.Rel {
		if moved, ok := s.moved(onArm(lower, arm, s.ids)); ok {
			return sink(moved, arm)
		}
		return arm
	}))
}
