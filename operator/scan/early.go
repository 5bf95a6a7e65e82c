package scan

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

const (
	// attempts is how many windows are tried, each so many times as wide as the last.
	attempts, widening = 4, 8
	// leastThinned is the fewest stored rows in a window of which only some will count.
	leastThinned = 256
)

// stopEarly confines each top in q to a window of its column that is found to give all its rows.
// If that has computed q, it gives the answer too.
func (s Site) stopEarly(q *tree.Rel, account *Account) (_ *tree.Rel, answer rows.Reader, err error) {
	limit := q
	for limit.Op == tree.Project && limit.AllExprs(isRepeatable) {
		limit = limit.In()
	}
	if limit.Op == tree.Limit {
		if t := topOf(limit, s.Env.Zone); t != nil && len(q.Outer()) == 0 {
			return s.confine(q, t, account)
		}
	}
	// A top that lies deeper is computed again with the rest, which may rely on its order.
	q = q.MapInputs(func(in *tree.Rel) *tree.Rel {
		if err == nil {
			in, _, err = s.stopEarly(in, &Account{})
		}
		return in
	})
	return q, nil, err
}

// confine tries ever wider windows. A window ends between two keys, so its rows come before all others, and
// if they fill the limit they are the answer. The indexes only suggest where to end it.
func (s Site) confine(q *tree.Rel, t *top, account *Account) (*tree.Rel, rows.Reader, error) {
	w, err := s.windowOn(t)
	if w == nil {
		return q, nil, err
	}
	reach, widen := t.wanted, w.addRows
	if t.perKey {
		widen = w.addKeys
	} else if t.thinned || len(w.served) < len(t.conditions) {
		reach = max(2*reach, leastThinned)
	}
	for range attempts {
		if ok, err := widen(reach); !ok {
			return q, nil, err
		}
		confined := t.within(q, w.inside())
		reader, err := s.run(confined, Inputs{}, account)
		if err != nil {
			return q, nil, err
		}
		found, err := rows.Collect(reader)
		if err != nil {
			return q, nil, err
		}
		if int64(len(found)) == t.count {
			return confined, rows.Of(found...), nil
		}
		reach *= widening
	}
	return q, nil, nil
}

// windowOn gives an empty window, or nil if no index guides one or if rows without a key may come first.
func (s Site) windowOn(t *top) (*window, error) {
	store, err := s.storeOf(t.scan)
	if err != nil || store.db == nil || store.widening {
		return nil, err
	}
	w := &window{top: t, table: store.tables[t.scan.Table.Generation], zone: s.Env.Zone, attr: attrOf(t.scan, t.column.Ref())}
	w.segments = prune(w.table.Segments, t.scan, t.conditions, w.zone)
	computed, _ := rewrite.Partition(t.conditions, store.Computes)
	shared := sharedIndexes(w.segments)
	// An index that finds values without regard to the column leaves few rows, and would read them for each window.
	if best := bestAccess(shared, t.scan, computed); best.depth >= 2 && !best.Has(w.attr) {
		return nil, nil
	}
	shared = slices.DeleteFunc(shared, func(index schema.Index) bool { return !accessBy(index, t.scan, computed).sorts(w.attr) })
	if len(shared) == 0 {
		return nil, nil
	}
	w.served = bestAccess(shared, t.scan, computed).served
	if w.key, err = eval.Compile(t.order.Expr, []tree.Column{t.column}, s.Env); err != nil {
		return nil, err
	}
	rejectsNull := func(e *tree.Expr) bool {
		return rewrite.FollowsNull(e, tree.ColumnSet{t.column.ID: true}) || e.Equal(tree.Not(tree.IsNull(t.column.Ref())))
	}
	if t.order.NullsFirst && !slices.ContainsFunc(t.conditions, rejectsNull) {
		if writes := s.Writes.Table(t.scan.Table.Generation); writes != nil && writes.Adds() {
			return nil, nil
		}
		if found, err := w.findsNull(); found || err != nil {
			return nil, err
		}
	}
	return w, nil
}
