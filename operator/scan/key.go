package scan

import (
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/writeset"
)

// Key finds a table's rows by one of its unique indexes, among the stored ones and those that
// are being written. The rows that it gives are writeset.Placed.
type Key struct {
	schema.Index
	positions []int
	def       *schema.Table
	stored    *Table
	writes    *writeset.Table
	added     *writeset.Finder
	values    rows.Row
}

// Keys prepares to look rows up in a table that a statement has begun to write.
func (s Site) Keys(def *schema.Table) ([]*Key, error) {
	var keys []*Key
	for _, index := range def.Keys() {
		stored, err := s.table(def.Ref())
		if err != nil {
			return nil, err
		}
		k := &Key{Index: index, positions: def.Positions(index), def: def, stored: stored, writes: s.Writes.Table(def.Generation)}
		columns := make([]schema.Column, len(k.positions))
		for i, at := range k.positions {
			columns[i] = def.Columns[at]
		}
		k.added, k.values = k.writes.Finder(columns, writeset.Placed(def.Columns)), make(rows.Row, len(columns))
		keys = append(keys, k)
	}
	return keys, nil
}

// Stored gives for each row the committed one with its key, or nil. It is one question to the store, so ask for many at once.
func (k *Key) Stored(chunk []rows.Row) ([]rows.Row, error) {
	if k.stored == nil || len(chunk) == 0 {
		return make([]rows.Row, len(chunk)), nil
	}
	return k.stored.Snapshot.Lookup(k.def, k.Index, chunk)
}

// Holder gives the row that has row's key at this moment, or nil. stored is what Stored gave for row.
func (k *Key) Holder(row, stored rows.Row) (rows.Row, error) {
	if stored != nil && k.writes.Shows(writeset.PlaceOf(stored)) {
		return stored, nil
	}
	for i, at := range k.positions {
		k.values[i] = row[at]
	}
	found, _, err := k.added.Find(k.values, rows.ChunkSize)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// Differs reports whether two rows may have different keys.
func (k *Key) Differs(a, b rows.Row) bool {
	for _, at := range k.positions {
		if a[at] != b[at] {
			return true
		}
	}
	return false
}
