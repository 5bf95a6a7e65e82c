package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/tree"
)

// PushFilters moves each condition as near to its scans as it can go.
func PushFilters(q *tree.Rel, env *function.Env) *tree.Rel {
	return filterPusher{env}.push(q, nil)
}

type filterPusher struct{ env *function.Env }

// fold simplifies a condition that has met new constants. A failure is left for the rows to meet.
func (p filterPusher) fold(e *tree.Expr) []*tree.Expr {
	return tree.Conjuncts(p.byKey(asCondition((&Folder{Env: p.env}).Expr(e))))
}

func (p filterPusher) inSubqueries(r *tree.Rel) *tree.Rel {
	return r.MapExprs(func(e *tree.Expr) *tree.Expr {
		return e.MapSubqueries(func(q *tree.Rel) *tree.Rel { return p.push(q, nil) })
	})
}

// push is r filtered by the conditions, whose own subqueries have been seen to.
func (p filterPusher) push(r *tree.Rel, conditions []*tree.Expr) *tree.Rel {
	if slices.ContainsFunc(conditions, isNeverTrue) {
		return tree.Empty(r.Output())
	}
	r = p.inSubqueries(r)
	switch r.Op {
	case tree.Filter:
		return p.push(r.In(), slices.Concat(withoutWiderLists(tree.Conjuncts(r.Where), conditions), conditions))
	case tree.Join:
		return p.join(r, conditions)
	case tree.With:
		return r.Over(p.push(r.In(), nil), p.push(r.Inputs[1], conditions))
	case tree.Union:
		return p.union(r, conditions)
	}
	var down, stay []*tree.Expr
	for _, condition := range conditions {
		if lower, ok := through(r, condition); ok {
			down = append(down, p.fold(lower)...)
		} else {
			stay = append(stay, condition)
		}
	}
	return filtered(r.MapInputs(func(in *tree.Rel) *tree.Rel { return p.push(in, down) }), stay...)
}

// through rewrites a condition on r's rows as one on its input's, if that leaves the same rows.
func through(r *tree.Rel, condition *tree.Expr) (*tree.Expr, bool) {
	if !builtin.Repeatable(condition) {
		return nil, false
	}
	reads := condition.Reads()
	readsOnly := func(allowed []*tree.Expr) bool {
		return !slices.ContainsFunc(r.Output(), func(c tree.Column) bool { return reads[c.ID] && !slices.ContainsFunc(allowed, c.Ref().Equal) })
	}
	switch r.Op {
	case tree.Sort:
		return condition, true
	case tree.Project:
		return Beneath(condition, r.Items)
	case tree.Expand:
		return condition, !reads.Meets(tree.SetOf(r.Columns))
	case tree.First:
		return condition, readsOnly(r.Keys)
	case tree.Window:
		return condition, !slices.ContainsFunc(r.Calls, func(call tree.GroupCall) bool { return !readsOnly(call.Over.Partition) })
	case tree.Aggregate:
		// With no keys, or with grouping sets, there may be a group even when there are no rows.
		if len(r.Items) > 0 && len(r.Sets) == 0 && readsOnly(tree.Refs(r.Output()[:len(r.Items)])) {
			return Beneath(condition, r.Items)
		}
	}
	return nil, false
}

func (p filterPusher) union(r *tree.Rel, conditions []*tree.Expr) *tree.Rel {
	down, stay := Partition(conditions, func(e *tree.Expr) bool { return builtin.Repeatable(e) && !e.HasSubquery() })
	r = r.MapInputs(func(in *tree.Rel) *tree.Rel {
		definitions := tree.Definitions(tree.Rename(in.Output(), r.Columns))
		return p.push(in, tree.Conjuncts(tree.And(down...).Substitute(definitions)))
	})
	return filtered(WithoutEmptyArms(r), stay...)
}

// Partition parts a list into the expressions that pass a test and those that fail it.
func Partition(list []*tree.Expr, test func(*tree.Expr) bool) (passed, failed []*tree.Expr) {
	for _, e := range list {
		if test(e) {
			passed = append(passed, e)
		} else {
			failed = append(failed, e)
		}
	}
	return passed, failed
}
