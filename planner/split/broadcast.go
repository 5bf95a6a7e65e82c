package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

const (
	// mostBroadcast is the most rows that are sent to the clusters of a larger table.
	mostBroadcast = 50_000
	// broadcastRatio is how many times larger that table must be.
	broadcastRatio = 4
	// ManyRows is the size beyond which no choice depends on a table's size.
	ManyRows = mostBroadcast * broadcastRatio
	// fewRows may be sent without asking how large the other side is.
	fewRows = 2
)

// step has r computed once, before whatever reads it.
func (s *splitter) step(r *tree.Rel) *tree.Rel {
	if r.Op == tree.Exchange {
		return r
	}
	return s.exchange(r, site{place: plan.AtGateway})
}

// broadcast is a placed tree as each of some clusters would compute it: the largest parts that
// stand by themselves are computed once and sent along, and sent counts their rows.
func (s *splitter) broadcast(r *tree.Rel, clusters []string, sent func(*tree.Rel)) *tree.Rel {
	switch {
	case len(clusters) == 1 && slices.Equal(s.clustersOf(r), clusters) && s.Pushdown && !s.apart:
		return r.In()
	case !readsFetch(r) && r.AllExprsBelow(builtin.Repeatable) && r.AllExprsBelow(builtin.Portable):
		sent(r)
		return r
	case r.Op == tree.Input && r.Ref >= 0:
		sent(r)
		return r
	case selfContained(r):
		sent(r)
		return s.step(r)
	}
	return r.MapChildren(func(child *tree.Rel) *tree.Rel { return s.broadcast(child, clusters, sent) })
}

// broadcastIfSmall is broadcast where that moves fewer rows than pulling those of the exchange would.
func (s *splitter) broadcastIfSmall(r, exchange *tree.Rel) (*tree.Rel, bool) {
	var rows int64
	there := s.broadcast(r, s.clustersOf(exchange), func(part *tree.Rel) { rows += s.estimate(part) })
	if rows > fewRows && (rows > mostBroadcast || rows*broadcastRatio > s.estimate(exchange)) || !portable(there) {
		return r, false
	}
	return there, true
}

// portable reports whether an operator can compute what r has outside its exchanges.
func portable(r *tree.Rel) bool {
	return r.Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op == tree.Exchange {
			return tree.Empty(r.Output())
		}
		return r
	}).AllExprsBelow(builtin.Portable)
}

// readsOuterTable reports whether r reads a common table that is defined outside it.
func readsOuterTable(r *tree.Rel) bool {
	defined := map[int]bool{}
	// A walk meets a definition before its uses.
	return r.Any(func(r *tree.Rel) bool {
		if r.Op == tree.With || r.Op == tree.Recursive {
			defined[r.Ref] = true
		}
		return r.Op == tree.Shared && !defined[r.Ref]
	})
}

// selfContained reports whether r can be computed once, by itself.
func selfContained(r *tree.Rel) bool { return !readsOuterTable(r) && len(r.Outer()) == 0 }
