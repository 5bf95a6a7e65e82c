package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// ByArms takes out of a fetch the unions whose arms an operator does better to compute one by one, each as a query
// of its own that its store and its indexes can answer. What is left reads the rows of a union's arms as the input
// under whose Ref they are listed. Aggregates, DISTINCT ON and LIMIT go into the arms as they go to the clusters.
func ByArms(q *tree.Rel) (rest *tree.Rel, arms map[int][]*tree.Rel) {
	if !q.Any(func(r *tree.Rel) bool { return r.Op == tree.Union }) {
		return q, nil
	}
	a := &armSplitter{ids: tree.IDsAfter(q), lastRef: slices.Max(append(plan.InputsOf(q), 0)), arms: map[int][]*tree.Rel{}}
	if union := footOf(q, tree.Project); separable(union) {
		return replaced(q, union, a.input(union.Columns, union.Inputs)), a.arms
	}
	return a.split(q), a.arms
}

type armSplitter struct {
	ids     *tree.IDs
	lastRef int
	arms    map[int][]*tree.Rel
}

func footOf(r *tree.Rel, passing ...tree.RelOp) *tree.Rel {
	for slices.Contains(passing, r.Op) {
		r = r.In()
	}
	return r
}

func separable(r *tree.Rel) bool {
	return r.Op == tree.Union && standsAlone(r) && r.AllExprsBelow(builtin.Repeatable)
}

func (a *armSplitter) input(columns []tree.Column, arms []*tree.Rel) *tree.Rel {
	a.lastRef++
	a.arms[a.lastRef] = arms
	return &tree.Rel{Op: tree.Input, Ref: a.lastRef, Columns: columns}
}

func (a *armSplitter) split(r *tree.Rel) *tree.Rel {
	switch r.Op {
	case tree.Aggregate, tree.First:
		lower, ok := lowered(r)
		if !ok || !separable(lower.In()) || len(r.Outer()) > 0 || len(r.Sets) > 0 && lower != r {
			break
		}
		union := lower.In()
		if r.Op == tree.First {
			firsts := union.MapInputs(func(arm *tree.Rel) *tree.Rel { return a.first(onArm(lower, arm, a.ids)) })
			return replaced(r, union, a.input(union.Columns, firsts.Inputs))
		}
		if p, ok := inPhases(lower, a.ids); ok {
			partials := union.MapInputs(func(arm *tree.Rel) *tree.Rel {
				return rewrite.MergeProjections(onArm(p.partial, arm, a.ids))
			})
			return p.over(a.input(p.partial.Output(), partials.Inputs))
		}
	case tree.Limit:
		if !isSorted(r.In()) || !separable(footOf(r.In(), tree.Project, tree.Sort)) || len(r.Outer()) > 0 || !r.AllExprsBelow(isPlain) {
			break
		}
		if limited := limit(r, a); limited != r {
			union := footOf(limited.In(), tree.Project, tree.Sort)
			return replaced(limited, union, a.input(union.Columns, union.Inputs))
		}
	}
	return r.MapInputs(a.split)
}

func isConstant(e *tree.Expr) bool { return e.Op == tree.OpConst }

// first takes just one row of an arm in which the keys are constants, as all its rows are then of one group.
func (a *armSplitter) first(r *tree.Rel) *tree.Rel {
	lower, ok := lowered(r)
	if !ok || slices.ContainsFunc(lower.Keys, func(key *tree.Expr) bool { return !isConstant(key) }) {
		return r
	}
	return replaced(r.In(), lower.In(), a.limited(lower.In(), lower.Order, 1))
}

func (a *armSplitter) limited(r *tree.Rel, order []tree.SortKey, count int64) *tree.Rel {
	order = slices.DeleteFunc(slices.Clone(order), func(key tree.SortKey) bool { return isConstant(key.Expr) })
	for i, key := range order {
		order[i].Expr = rewrite.Essence(key.Expr)
	}
	return r.Sorted(order).Limited(tree.Int8(count), nil)
}
