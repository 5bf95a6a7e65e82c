package rewrite

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
)

// MergeProjections folds a projection into the projection or aggregate above it, where
// that computes nothing twice, and drops one that changes nothing.
func MergeProjections(r *tree.Rel) *tree.Rel {
	if r.Op != tree.Project && r.Op != tree.Aggregate {
		return r
	}
	if in := r.In(); in.Op == tree.Project && mergeable(r, in.Items) {
		definitions := tree.Definitions(in.Items)
		r = r.MapExprs(func(e *tree.Expr) *tree.Expr { return e.Substitute(definitions) }).Over(in.In())
	}
	if r.Op == tree.Project && slices.EqualFunc(r.Items, r.In().Output(), passes) {
		return r.In()
	}
	return r
}

func passes(item tree.Item, c tree.Column) bool {
	return item.ID == c.ID && item.Name == c.Name && item.Expr.Op == tree.OpColumn && item.Expr.Column == c.ID
}

func isTrivial(e *tree.Expr) bool { return e.Op == tree.OpColumn || e.Op == tree.OpConst }

func mergeable(r *tree.Rel, items []tree.Item) bool {
	// GROUPING reads the keys, which may have the IDs of the columns beneath.
	if len(r.Sets) > 0 {
		return false
	}
	reads := map[tree.ColumnID]int{}
	r.EachExpr(func(e *tree.Expr) {
		weight := 1
		if e.HasSubquery() { // which may compute it for each of its own rows
			weight = 2
		}
		e.Walk(func(e *tree.Expr) bool {
			reads[e.Column] += weight
			return true
		})
	})
	return !slices.ContainsFunc(items, func(item tree.Item) bool {
		return !isTrivial(item.Expr) && (reads[item.ID] > 1 || !builtin.Repeatable(item.Expr) || item.Expr.HasSubquery() && r.Op == tree.Aggregate)
	})
}

// largestSubstituted bounds an expression that a definition is copied into, as nested views could double it at each level.
const largestSubstituted = 500

// Beneath rewrites e, which reads the columns that items define, to read what they are made of.
func Beneath(e *tree.Expr, items []tree.Item) (*tree.Expr, bool) {
	reads, copies := e.Reads(), false
	for _, item := range items {
		if !reads[item.ID] {
			continue
		}
		if copies = copies || !isTrivial(item.Expr); item.Expr.HasSubquery() || !builtin.Repeatable(item.Expr) {
			return nil, false
		}
	}
	e = e.Substitute(tree.Definitions(items))
	return e, !copies || e.Size() <= largestSubstituted
}
