package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
)

// join gives each side of a join the conditions that read only it and cannot change which rows are padded.
func (p filterPusher) join(r *tree.Rel, above []*tree.Expr) *tree.Rel {
	left, right, kind, on := r.Inputs[0], r.Inputs[1], r.Join, tree.Conjuncts(r.Where)
	lefts, rights := tree.SetOf(left.Output()), tree.SetOf(right.Output())
	rejects := func(side tree.ColumnSet) bool {
		return slices.ContainsFunc(above, func(e *tree.Expr) bool { return rejectsNull(e, side) })
	}
	if kind == tree.FullJoin && rejects(lefts) {
		kind = tree.LeftJoin
	}
	if kind == tree.LeftJoin && rejects(rights) {
		kind = tree.InnerJoin
	}
	without := func(side tree.ColumnSet) func(*tree.Expr) bool {
		return func(e *tree.Expr) bool { return builtin.Repeatable(e) && !e.Reads().Meets(side) }
	}
	var toLeft, toRight []*tree.Expr
	switch kind {
	case tree.InnerJoin:
		on = slices.Concat(on, above)
		toLeft, on = Partition(slices.Concat(on, implied(on, on)), without(rights))
		toRight, on = Partition(on, without(lefts))
		// A subquery in a join's condition would keep the engine from hashing.
		above, on = Partition(on, (*tree.Expr).HasSubquery)
	case tree.LeftJoin:
		toLeft, above = Partition(above, without(rights))
		derived, _ := Partition(implied(on, toLeft), without(lefts))
		toRight, on = Partition(slices.Concat(on, derived), without(lefts))
	}
	left, right = p.push(left, toLeft), p.push(right, toRight)
	joined := left.Joined(kind, right, tree.And(on...))
	if kind != tree.FullJoin && IsEmpty(left) || kind == tree.InnerJoin && IsEmpty(right) {
		return tree.Empty(joined.Output())
	}
	return filtered(joined, above...)
}

// implied gives b = 5 from a = b among the equalities and a = 5 among the facts, and likewise for other comparisons.
func implied(equalities, facts []*tree.Expr) (derived []*tree.Expr) {
	for _, equality := range equalities {
		if equality.Op != tree.OpEq || equality.Args[0].Op != tree.OpColumn || equality.Args[1].Op != tree.OpColumn {
			continue
		}
		for _, fact := range facts {
			if !fact.Op.IsComparison() && fact.Op != tree.OpIn || slices.ContainsFunc(fact.Args[1:], func(e *tree.Expr) bool { return e.Op != tree.OpConst }) {
				continue
			}
			if side := slices.IndexFunc(equality.Args, fact.Args[0].Equal); side >= 0 {
				other := tree.Test(fact.Op, slices.Concat(equality.Args[1-side:2-side], fact.Args[1:])...)
				if !slices.ContainsFunc(facts, other.Equal) && !slices.ContainsFunc(derived, other.Equal) {
					derived = append(derived, other)
				}
			}
		}
	}
	return derived
}

// rejectsNull reports whether a condition cannot hold when all of the columns are NULL.
func rejectsNull(e *tree.Expr, columns tree.ColumnSet) bool {
	if e.Op == tree.OpNot && e.Args[0].Op == tree.OpIsNull {
		e = e.Args[0].Args[0]
	}
	return FollowsNull(e, columns)
}

// FollowsNull reports whether e is NULL when all of the columns are.
func FollowsNull(e *tree.Expr, columns tree.ColumnSet) bool {
	switch e.Op {
	case tree.OpColumn:
		return columns[e.Column]
	case tree.OpIn:
		return FollowsNull(e.Args[0], columns)
	}
	return isStrict(e) && slices.ContainsFunc(e.Args, func(arg *tree.Expr) bool { return FollowsNull(arg, columns) })
}
