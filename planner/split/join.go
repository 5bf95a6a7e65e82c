package split

import (
	"cmp"
	"maps"
	"slices"

	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// A join can be computed on the clusters of one side if each has all of the other side:
// every row of the first is on one cluster, and finds all its matches there. The side that is
// sent must not be one whose unmatched rows are kept, as each cluster would keep them.

// join places an outer or a lateral join whose inputs are placed.
func (s *splitter) join(r *tree.Rel) *tree.Rel {
	if r.Join != tree.FullJoin {
		if joined := s.joinedThere(r.In(), r.Join, r.Inputs[1], tree.Conjuncts(r.Where)); joined != nil {
			return joined
		}
	}
	return r
}

// joinedThere joins other to an exchange on its clusters, or gives nil.
func (s *splitter) joinedThere(exchange *tree.Rel, kind tree.JoinKind, other *tree.Rel, on []*tree.Expr) *tree.Rel {
	if !s.open(exchange) || readsOuterTable(other) || !other.Outer().Within(tree.SetOf(exchange.Output())) {
		return nil
	}
	other, ok := s.broadcastIfSmall(other, exchange)
	if !ok {
		return nil
	}
	condition, ok := s.movedExpr(tree.And(on...), exchange.Over(exchange.In().Joined(kind, other, nil)))
	if !ok {
		return nil
	}
	return exchange.Over(exchange.In().Joined(kind, other, condition))
}

// joinGroup is inner joins, which may be done in any order.
type joinGroup struct {
	members    []*tree.Rel
	conditions []*tree.Expr
}

func (g *joinGroup) add(r *tree.Rel) {
	if r.Op != tree.Join || r.Join != tree.InnerJoin || rewrite.IsLateral(r) {
		g.members = append(g.members, r)
		return
	}
	g.add(r.Inputs[0])
	g.add(r.Inputs[1])
	g.conditions = append(g.conditions, tree.Conjuncts(r.Where)...)
}

// between gives the conditions that two relations, and none of the group's other members, decide.
func (g *joinGroup) between(left, right *tree.Rel) (on, rest []*tree.Expr) {
	others := tree.ColumnSet{}
	for _, member := range g.members {
		if member != left && member != right {
			maps.Copy(others, tree.SetOf(member.Output()))
		}
	}
	return rewrite.Partition(g.conditions, func(e *tree.Expr) bool { return !e.Reads().Meets(others) })
}

// grow joins to the first member each other that a condition ties to it and that join accepts.
func (g *joinGroup) grow(join func(left, right *tree.Rel, on []*tree.Expr) *tree.Rel) {
	for i := 1; i < len(g.members); i++ {
		on, rest := g.between(g.members[0], g.members[i])
		if joined := join(g.members[0], g.members[i], on); joined != nil {
			g.members[0], g.conditions = joined, rest
			g.members, i = slices.Delete(g.members, i, i+1), 0
		}
	}
}

// innerJoins sends what is small to the largest table, and joins the rest at the gateway.
func (s *splitter) innerJoins(r *tree.Rel) *tree.Rel {
	var g joinGroup
	g.add(r)
	sizes := map[*tree.Rel]int64{}
	for i, member := range g.members {
		if g.members[i] = s.place(member); s.open(g.members[i]) {
			sizes[g.members[i]] = s.estimate(g.members[i]) + 1
		}
	}
	for i, condition := range g.conditions {
		g.conditions[i] = s.placeSubqueries(condition)
	}
	slices.SortStableFunc(g.members, func(a, b *tree.Rel) int { return cmp.Compare(sizes[b], sizes[a]) })
	g.grow(func(left, right *tree.Rel, on []*tree.Expr) *tree.Rel {
		if len(on) == 0 && s.estimate(right) > 1 {
			return nil
		}
		return s.joinedThere(left, tree.InnerJoin, right, on)
	})
	for crossed := false; len(g.members) > 1; {
		g.grow(func(left, right *tree.Rel, on []*tree.Expr) *tree.Rel {
			if len(on) == 0 && !crossed {
				return nil
			}
			crossed = false
			return left.Joined(tree.InnerJoin, right, tree.And(on...))
		})
		crossed = true
	}
	// The members' order has changed, and a set operation above reads columns by position.
	joined, columns := g.members[0], tree.Pass(r.Output())
	if s.open(joined) {
		return joined.Over(joined.In().Projected(columns))
	}
	return joined.Projected(columns)
}
