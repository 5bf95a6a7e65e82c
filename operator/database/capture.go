package database

import (
	"math"
	"math/rand/v2"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/limits"
	"tributary/operator/store"
)

// captured describes a segment to the store, without its keys.
func (t *table) captured(s *segment) store.Captured {
	return store.Captured{Table: t.id, Segment: s.id, Name: s.Name}
}

// capture has the store follow other programs' writes to a segment as it now is, if its table is captured.
func (tx *transaction) capture(t *table, s *segment) error {
	if !t.Captured {
		return nil
	}
	c := t.captured(s)
	for _, x := range t.Definition.Keys() {
		var key []store.Column
		for _, at := range t.Definition.Positions(x) {
			key = append(key, t.column(at))
		}
		c.Keys = append(c.Keys, key)
	}
	if err := tx.Capture(c); err != nil || s.Range != nil {
		return err
	}
	return tx.scatterSerial(t)
}

// scatterSerial moves other programs' serial numbers to a random place in the middle half of the
// negative ones, once, so that those of two replicas are unlikely to meet.
func (tx *transaction) scatterSerial(t *table) error {
	var most int64
	for _, c := range t.Definition.Columns {
		room := int64(math.MaxInt32)
		switch {
		case c.Serial == "":
			continue
		case c.Type.Equal(types.Int2):
			room = math.MaxInt16
		case c.Type.Equal(types.Int8):
			room = 1 << 53 // JSON's readers keep these whole
		}
		if most == 0 || room < most {
			most = room
		}
	}
	if most == 0 {
		return nil
	}
	return tx.MoveSerial(t.id, -most/4, -most/4-rand.Int64N(most/2))
}

// setCaptured begins or ends the capture of a table. It begins with the rows that have no identity of ours.
func (tx *transaction) setCaptured(t *table, captured bool) error {
	t = t.clone()
	t.Captured, tx.edit().tables[t.generation()] = captured, t
	for _, s := range t.segments {
		var err error
		if !captured {
			err = tx.Release(t.captured(s))
		} else if err = tx.capture(t, s); err == nil {
			err = tx.CaptureStrays(t.captured(s), batch.RowID(1, 1), batch.RowID(tx.author.slot, batch.MaxRows-1))
		}
		if err != nil {
			return err
		}
	}
	if err := describe(tx, tableBook, t.id, t.generation(), t); err != nil {
		return err
	}
	return tx.vacatedAll(t.generation()) // a winner may have been deleted unseen
}

// forgetCaptured removes the entries of a table that has been dropped.
func (tx *transaction) forgetCaptured(table int64) error {
	scan := store.CapturedBook.Scan()
	var entries batch.Set
	if err := tx.gather(scan.Filtered(tree.Test(tree.OpEq, scan.Columns[capturedTable].Ref(), tree.Int8(table))), &entries); err != nil {
		return err
	}
	for ids := range entries.Chunks(rows.ChunkSize) {
		if _, err := tx.Delete(bare(scan.Table.Name), ids); err != nil {
			return err
		}
	}
	return nil
}

// readCaptured gives whole rows that every store can hold. Of one that is too large for PostgreSQL it sets apart the longest values at fault.
func (tx *transaction) readCaptured(t *table, s *segment, ids []int64) ([]rows.Row, error) {
	whole, err := tx.Salvage(t.physical(s), ids)
	if err != nil || tx.traits.Name == store.Postgres {
		return whole, err
	}
	sizes := limits.NewSizes(t.Definition)
	for _, row := range whole {
		for excess := sizes.Check(row); excess != nil; excess = sizes.Check(row) {
			cause := pgerr.From(excess)
			at := longest(t.Definition, cause.Constraint, row)
			if at < 0 {
				return nil, excess
			}
			if err := tx.SetApart(s.Name, identity(row), t.Names[at], cause.Message); err != nil {
				return nil, err
			}
			row[at] = types.Null
		}
	}
	return whole, nil
}

// longest gives the position of a row's longest value in the index of that name, or in all columns if there is none. It is negative if all are empty.
func longest(def *schema.Table, indexName string, row rows.Row) int {
	x := slices.IndexFunc(def.Indexes, func(x index) bool { return x.Name == indexName })
	at, most := -1, 0
	for i, c := range def.Columns {
		if length := len(row[i].Str()); length > most && (x < 0 || def.Indexes[x].Has(c.ID)) {
			at, most = i, length
		}
	}
	return at
}
