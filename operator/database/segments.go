package database

import (
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/partition"
)

// addSegment creates a segment of t, and puts t, which must be the transaction's own, in the catalog.
func (tx *transaction) addSegment(t *table, s *segment) (err error) {
	s.id = tx.newID()
	if s.Name, err = tx.objectName(t.label(s), ""); err != nil {
		return err
	}
	at, _ := slices.BinarySearchFunc(t.segments, s, compareSegments)
	t.segments = slices.Insert(t.segments, at, s)
	tx.edit().tables[t.generation()] = t
	if err := tx.createTable(t, s); err != nil {
		return err
	}
	return tx.finishSegment(t, s)
}

// finishSegment gives a segment, which must be the transaction's own, the indexes that it lacks, and describes it in the books.
func (tx *transaction) finishSegment(t *table, s *segment) error {
	if err := tx.createIndexes(t, s); err != nil {
		return err
	}
	if err := tx.capture(t, s); err != nil {
		return err
	}
	return describe(tx, segmentBook, s.id, t.generation(), s)
}

// partition finds or creates a table's partition.
func (tx *transaction) partition(g tree.Generation, column schema.Column, r partition.Range) (*segment, error) {
	t := tx.catalog.tables[g]
	for _, s := range t.segments {
		if s.Column == column.ID && *s.Range == r {
			return s, nil
		}
	}
	first := !slices.ContainsFunc(t.segments, func(s *segment) bool { return s.Column == column.ID })
	t, s := t.clone(), &segment{Range: &r, Column: column.ID, ColumnName: column.Name}
	if err := tx.addSegment(t, s); err != nil || !first {
		return s, err
	}
	base := *t.segments[0] // its rows, from before the rule, are asked for by that column too
	t.segments[0] = &base
	return s, tx.finishSegment(t, &base)
}

func (tx *transaction) dropSegments(t *table, segments []*segment) error {
	ids := make([]int64, len(segments))
	for i, s := range segments {
		tx.reshapePart(t, s.id)
		if ids[i] = s.id; t.Definition.Registered {
			continue
		}
		if err := tx.DropTable(s.Name); err != nil {
			return err
		}
	}
	_, err := tx.Delete(segmentBook, ids)
	return err
}

// truncate empties a table's base table and drops its partitions.
func (tx *transaction) truncate(t *table) error {
	if err := t.Definition.Changeable(); err != nil {
		return err
	}
	tx.reshape(t)
	if err := tx.dropSegments(t, t.segments[1:]); err != nil {
		return err
	}
	t = t.clone()
	t.segments = t.segments[:1]
	tx.edit().tables[t.generation()] = t
	return tx.Clear(t.segments[0].Name)
}
