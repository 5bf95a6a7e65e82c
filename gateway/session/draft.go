package session

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/gateway/fanout"
	"tributary/ledger"
)

// step is one change of a draft.
type step struct {
	change ledger.Change
	// table is the one that the change is about, if any.
	table tree.Generation
	drops bool
	// restricts says that the change only adds indexes or constraints, which rows can be stored without.
	restricts bool
	// needed says that the transaction has written to the table since.
	needed bool
}

// draft is the definitions that a transaction has made and not yet published.
type draft struct {
	steps []step
	// view is base with as many of the steps as applied says.
	base, view *ledger.View
	applied    int
}

func (d *draft) add(s step) { d.steps = append(d.steps, s) }

// writesTo notes that rows are being written under the table's present definition.
func (d *draft) writesTo(t *schema.Table) {
	for i, s := range d.steps {
		d.steps[i].needed = s.needed || s.table == t.Generation && !s.restricts
	}
}

// split gives the steps up to the last that some rows need, and the others.
func (d *draft) split() (early, late []step) {
	n := len(d.steps)
	for n > 0 && !d.steps[n-1].needed {
		n--
	}
	return d.steps[:n], d.steps[n:]
}

func (d *draft) dropped() (tables []tree.Generation) {
	for _, s := range d.steps {
		if s.drops {
			tables = append(tables, s.table)
		}
	}
	return tables
}

func changesOf(steps []step) []ledger.Change {
	changes := make([]ledger.Change, len(steps))
	for i, s := range steps {
		changes[i] = s.change
	}
	return changes
}

// view is the ledger as the transaction sees it. It is the same pointer until something changes.
func (s *Session) view() *ledger.View {
	d, base := &s.tx.draft, s.gateway.View()
	if d.base != base {
		d.base, d.view, d.applied = base, base, 0
	}
	d.view, d.applied = d.view.With(changesOf(d.steps[d.applied:])...), len(d.steps)
	return d.view
}

// publishDraft publishes a transaction's definitions, and has the operators that
// host its tables follow them. A new key that one of them cannot build is withdrawn,
// and so is any new index for which a value is too large.
func (g *Gateway) publishDraft(ctx context.Context, steps []step) error {
	if len(steps) == 0 {
		return nil
	}
	base := g.View()
	if err := g.Publish(ctx, changesOf(steps)...); err != nil {
		return err
	}
	var failure error
	for _, old := range alteredBy(steps, base) {
		view := g.View()
		hosts := slices.Compact(slices.Sorted(slices.Values(slices.Concat(base.Hosts(old.Generation), view.Hosts(old.Generation)))))
		err := g.Network.Level(ctx, old.Ref(), hosts)
		// Any other change holds without the operator, which follows the ledger as soon as it can.
		if t := view.TableOf(old.Generation); err != nil && t != nil && len(unbuilt(t, old, err)) > 0 && failure == nil {
			failure = g.withdrawIndexes(ctx, old, err, len(steps) > 1)
		}
	}
	return failure
}

// alteredBy lists, as they were in base, the tables that the steps change or drop.
func alteredBy(steps []step, base *ledger.View) []*schema.Table {
	var tables []*schema.Table
	for _, s := range steps {
		if old := base.TableOf(s.table); old != nil && !slices.Contains(tables, old) {
			tables = append(tables, old)
		}
	}
	return tables
}

// onlyRestricts reports whether t is old but for further indexes and constraints.
func onlyRestricts(old, t *schema.Table) bool {
	lost := func(c schema.Check) bool { return !slices.ContainsFunc(t.Checks, c.Same) }
	return old.Name == t.Name && len(old.KeysSince(t)) == 0 && !slices.ContainsFunc(old.Checks, lost) &&
		slices.EqualFunc(old.Columns, t.Columns, func(a, b schema.Column) bool {
			return a.ID == b.ID && a.Name == b.Name && a.Type.Equal(b.Type) && (b.NotNull || !a.NotNull)
		})
}

// unbuilt lists those of t's indexes that old did not have, and that cannot stay after an operator's error.
func unbuilt(t, old *schema.Table, cause error) []schema.Index {
	if !pgerr.Is(cause, pgerr.ProgramLimitExceeded) {
		return t.KeysSince(old)
	}
	return slices.DeleteFunc(slices.Clone(t.Indexes), func(x schema.Index) bool {
		return slices.ContainsFunc(old.Indexes, func(had schema.Index) bool { return had.Unique == x.Unique && slices.Equal(had.Columns, x.Columns) })
	})
}

// withdrawIndexes takes back the unbuilt indexes, and gives the error to report.
func (g *Gateway) withdrawIndexes(ctx context.Context, old *schema.Table, cause error, othersStay bool) error {
	view := g.View()
	current := view.TableOf(old.Generation)
	if current == nil {
		return cause
	}
	t, keys := current.Clone(), unbuilt(current, old, cause)
	t.Indexes = slices.DeleteFunc(t.Indexes, func(x schema.Index) bool {
		return slices.ContainsFunc(keys, func(key schema.Index) bool { return key.Name == x.Name })
	})
	if err := g.Publish(ctx, view.PutTable(t)); err != nil {
		return fanout.AddDetail(cause, "The index could not be withdrawn: "+pgerr.From(err).Message+".")
	}
	if othersStay {
		return fanout.AddDetail(cause, "The index has been withdrawn, but the transaction's other definitions stay.")
	}
	return cause
}
