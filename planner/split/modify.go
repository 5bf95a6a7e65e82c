package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// Modify plans a write. An insert's rows are computed at the gateway. An update or a delete runs
// where its rows are, and whatever else it reads is computed first and sent there.
func Modify(m *plan.Modify, c Context) (*plan.Plan, error) {
	write := *m.Write
	s := &splitter{Context: c, ids: tree.IDsAfter(m.Query), sizes: map[int]int64{}}
	databases := plan.DatabasesOf(m.Query)
	if write.Returning != nil {
		s.ids.Last = max(s.ids.Last, tree.IDsAfter(write.Returning).Last)
		databases = append(databases, plan.DatabasesOf(write.Returning)...)
	}
	s.apart = slices.ContainsFunc(databases, func(database string) bool { return database != write.Table.Database })
	q, err := s.prepared(m.Query)
	if err != nil {
		return nil, err
	}
	at := site{place: plan.AtClusters}
	if write.Kind == plan.Insert {
		q = s.cut(s.exchange(s.place(q), site{place: plan.AtGateway}))
	} else {
		q.Walk(func(r *tree.Rel) {
			if isTarget(r) {
				at = s.sites[r.Ref]
			}
		})
		q = s.pinned(q, at.clusters)
	}
	if write.Returning != nil {
		if write.Returning, err = s.prepared(write.Returning); err != nil {
			return nil, err
		}
		write.Returning = s.pinned(write.Returning, nil)
	}
	write.Conflict = s.conflict(write.Conflict)
	final := s.fetch(q, at)
	s.fetches[final.Ref].Write, final.Columns = &write, nil
	if write.Returning != nil {
		final.Columns = write.Returning.Output()
	}
	return &plan.Plan{Fetches: s.fetches, Final: final}, s.err
}

// isTarget reports whether r gives the rows that are being written.
func isTarget(r *tree.Rel) bool {
	return r.Op == tree.Input && r.Ref == plan.Written ||
		r.Op == tree.Exchange && slices.ContainsFunc(r.In().Attrs, func(a tree.Attr) bool { return a.ID == tree.AttrRow })
}

// pinned is q as the operators that hold its target compute it.
func (s *splitter) pinned(q *tree.Rel, clusters []string) *tree.Rel {
	var pin func(r *tree.Rel) *tree.Rel
	pin = func(r *tree.Rel) *tree.Rel {
		switch {
		case isTarget(r):
			return withoutExchanges(r)
		case r.Any(isTarget):
			return r.MapChildren(pin)
		}
		return s.broadcast(s.place(r), clusters, func(*tree.Rel) {})
	}
	q = s.cut(pin(q))
	if !q.AllExprsBelow(builtin.Portable) {
		s.refuseSessionFunctions()
	}
	return q
}

func (s *splitter) refuseSessionFunctions() {
	s.err = pgerr.Unsupported("applying a function that reads the session or the catalog to the rows being written")
}

func (s *splitter) conflict(c *plan.Conflict) *plan.Conflict {
	if c == nil || c.Update == nil {
		return c
	}
	folded, folder := *c, &rewrite.Folder{Env: s.Env, Params: s.Params}
	fold := func(e *tree.Expr) *tree.Expr {
		if e = folder.Expr(e); !builtin.Portable(e) {
			s.refuseSessionFunctions()
		}
		return e
	}
	folded.Update = nil
	for _, e := range c.Update {
		folded.Update = append(folded.Update, fold(e))
	}
	if c.Where != nil {
		folded.Where = fold(c.Where)
	}
	if folder.Err != nil {
		s.err = folder.Err
	}
	return &folded
}
