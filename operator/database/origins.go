package database

import (
	"iter"
	"maps"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// origin is what the database holds of one origin's batches.
type origin struct {
	name batch.Origin
	slot int64
	// sequence is that of its last batch here, and row the highest counter that it had used by then.
	sequence, row int64
	// floor is the last sequence that the log cannot give.
	floor int64
	// changed counts the rows that its batches added or removed here.
	changed int64
}

// origins is the book of origins. It does not change once committed.
type origins struct {
	// bySlot has zero entries for the slots that were never used.
	bySlot []origin
	slots  map[batch.Origin]int64
}

func readOrigins(r store.Reader) (origins, error) {
	found, err := store.Collect(r, originBook.Scan())
	all := origins{bySlot: make([]origin, 1), slots: make(map[batch.Origin]int64, len(found))}
	for _, row := range found {
		o := origin{name: batch.Origin(row[0].Str()), slot: identity(row), sequence: row[1].Int(), row: row[2].Int(), floor: row[3].Int(), changed: row[4].Int()}
		if o.slot < 1 || o.slot >= batch.MaxSlots {
			return all, damaged(originBook, o.slot)
		}
		all.bySlot = append(all.bySlot, make([]origin, max(0, int(o.slot)+1-len(all.bySlot)))...)
		all.bySlot[o.slot], all.slots[o.name] = o, o.slot
	}
	return all, err
}

// named gives an origin, which is zero if it is not known.
func (all origins) named(name batch.Origin) origin { return all.bySlot[all.slots[name]] }

func (all origins) vector() batch.Vector {
	v := make(batch.Vector, len(all.slots))
	for _, o := range all.bySlot {
		if o.sequence > 0 {
			v[o.name] = o.sequence
		}
	}
	return v
}

// of gives the origin that numbered a row, and the row's counter. The origin of another program's row is zero.
func (all origins) of(id int64) (origin, int64) {
	slot, n := batch.SplitRowID(id)
	if slot < 0 || slot >= int64(len(all.bySlot)) {
		slot = 0
	}
	return all.bySlot[slot], n
}

// ranges gives identities as they travel, in the same order and a bounded number at a time. It leaves out other programs' rows.
func (all origins) ranges(ids iter.Seq[int64]) iter.Seq[[]batch.Range] {
	return func(yield func([]batch.Range) bool) {
		var list []batch.Range
		before := int64(-1)
		for id := range ids {
			switch o, n := all.of(id); {
			case o.name == "":
				continue
			case id == before+1:
				list[len(list)-1].Last = n
			default:
				if len(list) == rows.ChunkSize {
					if !yield(list) {
						return
					}
					list = nil
				}
				list = append(list, batch.Range{Origin: o.name, First: n, Last: n})
			}
			before = id
		}
		if list != nil {
			yield(list)
		}
	}
}

// eachRow passes on the local identities of ranges, all of which must have been seen.
func (all origins) eachRow(ranges []batch.Range, visit func(id int64)) error {
	for _, r := range ranges {
		o := all.named(r.Origin)
		if r.Last > o.row {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "row %d of origin %s is named before the batch that adds it has arrived", r.Last, r.Origin)
		}
		for n := r.First; n <= r.Last; n++ {
			visit(batch.RowID(o.slot, n))
		}
	}
	return nil
}

// enroll gives an origin, which gets a slot if it is new. It enters the books with setOrigin.
func (tx *transaction) enroll(name batch.Origin) (origin, error) {
	if o := tx.origins.named(name); o.slot != 0 {
		return o, nil
	}
	o := origin{name: name, slot: int64(len(tx.origins.bySlot))}
	if o.slot >= batch.MaxSlots {
		return o, pgerr.New(pgerr.ProgramLimitExceeded, "the database has been written by %d processes, which is the most", o.slot)
	}
	tx.origins = origins{bySlot: append(slices.Clip(tx.origins.bySlot), o), slots: maps.Clone(tx.origins.slots)}
	tx.origins.slots[name] = o.slot
	return o, nil
}

// setOrigin changes an enrolled origin.
func (tx *transaction) setOrigin(o origin) {
	if tx.moved == nil {
		tx.moved, tx.origins.bySlot = map[int64]bool{}, slices.Clone(tx.origins.bySlot)
	}
	tx.moved[o.slot], tx.origins.bySlot[o.slot] = true, o
}

func (tx *transaction) saveOrigins() error {
	for slot := range tx.moved {
		o := tx.origins.bySlot[slot]
		err := tx.Put(originBook, rows.Row{types.NewStr(string(o.name)), types.NewInt(o.sequence), types.NewInt(o.row),
			types.NewInt(o.floor), types.NewInt(o.changed), types.NewInt(slot)})
		if err != nil {
			return err
		}
	}
	return nil
}

// Vector says which batches the snapshot holds.
func (s *Snapshot) Vector() (batch.Vector, error) {
	all, err := readOrigins(s.reader)
	return all.vector(), err
}
