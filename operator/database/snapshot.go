package database

import (
	"context"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// Snapshot is one state of the database. Any number of goroutines may use it, and its streams may be open at once.
// In PostgreSQL, to read a table that has since been dropped, truncated or altered other than by adding to it gives 40001.
type Snapshot struct {
	reader    store.Snapshot
	interrupt context.CancelFunc
	catalog   *catalog
	reshapes  *reshapes
	epoch     int64
	lax       bool
}

// Segment is a physical part of a table: its base table, or a partition.
type Segment struct {
	// ID is its rows' AttrSegment. It is positive, and never used again.
	ID   int64
	Name string
	// Partition is false for the base table.
	Partition bool
	Key       partition.Key
	// Column, unless it is empty, has in every row a value from From up to but not including To, which have its type.
	Column   tree.AttrID
	From, To types.Value
	// Indexes are those that it has in the store.
	Indexes []schema.Index

	physical string
}

// Snapshot begins a reading, which the end of ctx interrupts.
func (db *Database) Snapshot(ctx context.Context) (s *Snapshot, err error) {
	ctx, interrupt := context.WithCancel(ctx)
	s = &Snapshot{interrupt: interrupt, reshapes: &db.reshapes, lax: db.traits.Lax}
	if s.reader, err = db.store.Snapshot(ctx); err != nil {
		interrupt()
		return nil, err
	}
	s.epoch = db.reshapes.now()
	if s.catalog, err = readCatalog(s.reader, db.catalog.Load()); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the snapshot and its streams, even while they are in use. It may be called twice.
func (s *Snapshot) Close() {
	s.interrupt()
	s.reader.Close()
}

// Segments lists a table's base table and then its partitions by their start, or nothing if it is not stored here.
func (s *Snapshot) Segments(g tree.Generation) []Segment {
	t := s.catalog.tables[g]
	if t == nil {
		return nil
	}
	list := make([]Segment, len(t.segments))
	for i, stored := range t.segments {
		list[i] = Segment{ID: stored.id, Name: t.label(stored), Partition: stored.Range != nil, Key: stored.key(), Indexes: stored.Indexes, physical: stored.Name}
		if at := t.Definition.Position(stored.Column); at >= 0 {
			from, to := stored.Range.Bounds(t.column(at).Type)
			list[i].Column, list[i].From, list[i].To = stored.Column, types.NewInt(from), types.NewInt(to)
		}
	}
	return list
}

// vouch gives the error of a reading of some of t's segments that has begun, or the reason why its result cannot be trusted.
func (s *Snapshot) vouch(t *table, err error, read ...*segment) error {
	changed := func(id int64) bool { return s.reshapes.since(s.epoch, part{t.generation(), id}) }
	if changed(wholeTable) || slices.ContainsFunc(read, func(each *segment) bool { return changed(each.id) }) {
		return errRedefined(t)
	}
	return err
}

// Lookup gives, for each of probes, which are rows of def, the stored row that has the same key, or nil.
// A stored row is def's columns, then its AttrSegment and its AttrRow.
func (s *Snapshot) Lookup(def *schema.Table, key schema.Index, probes []rows.Row) ([]rows.Row, error) {
	found, t := make([]rows.Row, len(probes)), s.catalog.tables[def.Generation]
	if t == nil {
		return found, nil
	}
	positions := make([]int, len(def.Columns))
	for i, c := range def.Columns {
		at := t.Definition.Position(c.ID)
		switch {
		case at >= 0 && !t.column(at).Type.Equal(c.Type), slices.Contains(t.Definition.Dropped, c.ID):
			return nil, errRedefined(t)
		case at < 0 && key.Has(c.ID) && c.Missing.IsNull():
			return found, nil
		case at < 0 && key.Has(c.ID):
			return nil, errRedefined(t)
		}
		positions[i] = at
	}
	matches, err := t.key(key).find(s.reader, pick(probes, def.Positions(key)), t.segments)
	if err := s.vouch(t, err, t.segments...); err != nil {
		return nil, err
	}
	for i, m := range matches {
		if m.row == nil {
			continue
		}
		row := make(rows.Row, len(positions), len(positions)+2)
		for j, at := range positions {
			if row[j] = def.Columns[j].Missing; at >= 0 {
				row[j] = m.row[at]
			}
		}
		found[i] = append(row, types.NewInt(m.segment.id), types.NewInt(identity(m.row)))
	}
	return found, nil
}
