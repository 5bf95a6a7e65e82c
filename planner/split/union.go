package split

import (
	"slices"
	"strings"

	"tributary/dialect/tree"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// union makes one exchange of the arms that go to the same clusters, so that a
// thousand tables cost a cluster one call, and it merges their partial rows itself.
func (s *splitter) union(r *tree.Rel) *tree.Rel {
	type destination struct{ clusters, database string }
	var groups [][]*tree.Rel
	known := map[destination]int{}
	for _, arm := range r.Inputs {
		if s.open(arm) && standsAlone(arm.In()) {
			to := destination{strings.Join(s.clustersOf(arm), "\x00"), strings.Join(plan.DatabasesOf(arm), "\x00")}
			if at, ok := known[to]; ok {
				groups[at] = append(groups[at], arm)
				continue
			}
			known[to] = len(groups)
		}
		groups = append(groups, []*tree.Rel{arm})
	}
	arms := make([]*tree.Rel, len(groups))
	for i, group := range groups {
		if arms[i] = group[0]; len(group) > 1 {
			arms[i] = group[0].Over(withoutExchanges(tree.UnionOf(s.ids.Renew(r.Columns), group)))
		}
	}
	if len(arms) == 1 && s.open(arms[0]) {
		return arms[0].Over(tree.UnionOf(r.Columns, arms[0].Inputs))
	}
	return tree.UnionOf(r.Columns, arms)
}

// standsAlone reports whether r can be computed at any time, from its tables alone.
func standsAlone(r *tree.Rel) bool { return !readsFetch(r) && selfContained(r) }

// onArm is an operator over a union as it would read just one arm, with columns of its own.
func onArm(r, arm *tree.Rel, ids *tree.IDs) *tree.Rel {
	definitions := tree.Definitions(tree.Rename(arm.Output(), r.In().Columns))
	own := r.MapExprs(func(e *tree.Expr) *tree.Expr { return e.Substitute(definitions) }).Over(arm)
	own.Items, own.Calls = slices.Clone(own.Items), slices.Clone(own.Calls)
	for i := range own.Items {
		own.Items[i].ID = ids.Next()
	}
	for i := range own.Calls {
		own.Calls[i].ID = ids.Next()
	}
	return own
}

// lowered is r as it would read what lies beneath the projections that are its input.
func lowered(r *tree.Rel) (_ *tree.Rel, ok bool) {
	for ok = r.AllExprs(isPlain); ok && r.In().Op == tree.Project; {
		in := r.In()
		ok = in.AllExprs(isPlain)
		r = r.MapExprs(func(e *tree.Expr) *tree.Expr {
			if ok {
				if lower, can := rewrite.Beneath(e, in.Items); can {
					return lower
				}
				ok = false
			}
			return e
		}).Over(in.In())
	}
	return r, ok
}
