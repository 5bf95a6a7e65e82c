package database

import (
	"cmp"
	"maps"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// The columns of store.CapturedBook.
const (
	capturedTable = iota
	capturedSegment
	capturedRow
	capturedTouch
	capturedIdentity
)

// adoption logs what other programs have done to a table. The book says only which rows to look at, and the
// batch what they are now, so an entry that comes late or twice does no harm.
type adoption struct {
	*transaction
	outcome
	// batch is zero until there is something to log.
	batch batch.Batch
	// stored holds, by segment, the logged rows whose keys another segment may have too.
	stored map[int64]*batch.Set
}

// adopt makes one batch of a table's entries, up to the one with the identity newest.
func (tx *transaction) adopt(t *table, newest int64) error {
	a, scan := adoption{transaction: tx, outcome: outcome{Generation: t.generation()}, stored: map[int64]*batch.Set{}}, store.CapturedBook.Scan()
	position := scan.Columns[capturedIdentity].Ref()
	for after := int64(0); after < newest; {
		entries, err := store.Collect(tx, scan.Filtered(tree.Test(tree.OpEq, scan.Columns[capturedTable].Ref(), tree.Int8(t.id)), tree.Test(tree.OpGt, position, tree.Int8(after))).
			Sorted([]tree.SortKey{{Expr: position}}).Limited(tree.Int8(rows.ChunkSize), nil))
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			break
		}
		after = identity(entries[len(entries)-1])
		if err := a.take(entries); err != nil {
			return err
		}
	}
	if a.batch.Sequence > 0 {
		if err := tx.record(a.batch, []outcome{a.outcome}); err != nil {
			return err
		}
	}
	for id, logged := range a.stored {
		if err := tx.withdrawShared(a.table(), a.table().segment(id), logged); err != nil {
			return err
		}
	}
	return tx.decide()
}

func (a *adoption) table() *table { return a.catalog.tables[a.Generation] }

// numbered reports whether some origin has given out an identity.
func (tx *transaction) numbered(id int64) bool {
	o, n := tx.origins.of(id)
	if o.name == tx.author.origin {
		o.row = tx.author.row
	}
	return n >= 1 && n <= o.row
}

func (a *adoption) take(entries []rows.Row) error {
	t, touched := a.table(), make([]int64, len(entries))
	known, strays := map[int64]store.Touch{}, map[int64][]int64{}
	var likely []*segment
	for i, entry := range entries {
		id, s := entry[capturedRow].Int(), t.segment(entry[capturedSegment].Int())
		switch touched[i] = id; {
		case a.numbered(id):
			known[id] = max(known[id], store.Touch(entry[capturedTouch].Int()))
			if s != nil && !slices.Contains(likely, s) {
				likely = append(likely, s)
			}
		case s != nil:
			strays[s.id] = append(strays[s.id], id)
		}
	}
	if err := a.takeKnown(known, likely); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(strays)) {
		locked, err := a.takeStrays(t.segment(id), strays[id])
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(entry rows.Row) bool {
			return entry[capturedSegment].Int() == id && slices.Contains(locked, entry[capturedRow].Int())
		})
	}
	if _, err := a.Delete(bare(store.CapturedBook.Name), identities(entries)); err != nil {
		return err
	}
	return a.vacated(a.Generation, touched)
}

// present gives those of some identities that a segment has, in order.
func (a *adoption) present(s *segment, ids []int64) ([]int64, error) {
	found, err := a.Find(bare(s.Name), []int{0}, integerKeys(nil, ids))
	return slices.Sorted(slices.Values(identities(found))), err
}

// takeStrays gives inserted rows identities of ours. It passes over, and gives, those that are locked.
func (a *adoption) takeStrays(s *segment, ids []int64) (locked []int64, _ error) {
	from, err := a.present(s, ids)
	if err != nil || len(from) == 0 {
		return nil, err
	}
	before, to := a.author.row, make([]int64, len(from))
	for i := range to {
		to[i] = batch.RowID(a.author.slot, before+int64(i)+1)
	}
	// They are read once we hold their locks: a change before that is entered under the old identity.
	if err := a.Renumber(s.Name, from, to); err != nil {
		return nil, err
	}
	whole, err := a.readCaptured(a.table(), s, to)
	if err != nil || len(whole) == 0 {
		return from, err
	}
	a.begin()
	a.author.row += int64(len(to))
	if err := a.logStored(s, whole); err != nil || len(whole) == len(from) {
		return nil, err
	}
	return a.present(s, from)
}

// takeKnown logs the rows that had identities as updated or removed. One of our own commits may have moved one since it was touched.
func (a *adoption) takeKnown(touches map[int64]store.Touch, likely []*segment) error {
	t, gone := a.table(), new(batch.Set)
	for id, touch := range touches {
		if touch == store.Deleted {
			gone.Add(id)
			delete(touches, id)
		}
	}
	for _, s := range slices.Concat(likely, t.segments) {
		if len(touches) == 0 {
			break
		}
		ids, err := a.present(s, slices.Collect(maps.Keys(touches)))
		if err != nil {
			return err
		}
		ids = slices.DeleteFunc(ids, func(id int64) bool {
			defer delete(touches, id)
			return touches[id] != store.Written
		})
		whole, err := a.readCaptured(t, s, ids)
		if err == nil {
			a.Removed += int64(len(whole))
			err = a.logStored(s, whole)
		}
		if err != nil {
			return err
		}
	}
	entries, err := a.findAside(a.Generation, slices.Collect(maps.Keys(touches)))
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry rows.Row) bool {
		defer delete(touches, identity(entry))
		return touches[identity(entry)] != store.Written
	})
	err = byHome(t.Definition, entries, func(home partition.Key, whole []rows.Row) error {
		a.Removed += int64(len(whole))
		return a.log(home, whole)
	})
	for id := range touches {
		gone.Add(id)
	}
	if err != nil || gone.Len() == 0 {
		return err
	}
	a.begin()
	a.Removed += gone.Len()
	return a.logRemoved(t, likely, gone)
}

func (a *adoption) begin() {
	if a.batch.Sequence == 0 {
		a.batch = a.nextBatch()
	}
}

func (a *adoption) log(home partition.Key, whole []rows.Row) error {
	a.begin()
	a.Added += int64(len(whole))
	slices.SortFunc(whole, func(x, y rows.Row) int { return cmp.Compare(identity(x), identity(y)) })
	if err := a.logEffect(batch.Target{Generation: a.Generation, Partitioning: home.Rule(), Near: []partition.Key{home}}, new(batch.Set)); err != nil {
		return err
	}
	return a.logRows(a.table(), whole)
}

// logStored logs rows of a segment. The store has held them to their keys within that segment only.
func (a *adoption) logStored(s *segment, whole []rows.Row) error {
	if len(whole) == 0 {
		return nil
	}
	if t := a.table(); len(t.segments) > 1 && len(t.Definition.Keys()) > 0 {
		if a.stored[s.id] == nil {
			a.stored[s.id] = new(batch.Set)
		}
		for _, row := range whole {
			a.stored[s.id].Add(identity(row))
		}
	}
	return a.log(s.key(), whole)
}

// logRemoved adds to the draft rows that are no longer stored.
func (tx *transaction) logRemoved(t *table, near []*segment, gone *batch.Set) error {
	target := batch.Target{Generation: t.generation()}
	for _, s := range near {
		target.Near = append(target.Near, s.key())
	}
	if err := tx.logEffect(target, gone); err != nil {
		return err
	}
	return tx.forgetVersionsOf(t, gone)
}
