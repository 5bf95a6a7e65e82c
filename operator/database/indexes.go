package database

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/operator/store"
)

// sameShape reports whether one physical index serves for both.
func sameShape(a, b index) bool { return a.Unique == b.Unique && slices.Equal(a.Columns, b.Columns) }

func hasShape(list []index, x index) bool {
	return slices.ContainsFunc(list, func(other index) bool { return sameShape(x, other) })
}

// touched reports whether an index of before covers a column that after drops or widens.
func touched(x index, before, after *schema.Table) bool {
	return slices.ContainsFunc(x.Columns, func(c schema.IndexColumn) bool { return altered(before, after, c.ID) })
}

// wantedIndexes lists the declared indexes, and one that begins with the segment's partition column if none
// of them does. For a base table that is every column by which the table has partitions.
func (t *table) wantedIndexes(s *segment) []index {
	wanted, partitions := slices.Clone(t.Definition.Indexes), []*segment{s}
	if s.Range == nil {
		partitions = t.segments[1:]
	}
	for _, p := range partitions {
		leads := func(x index) bool { return x.Columns[0].ID == p.Column }
		if t.Definition.Position(p.Column) >= 0 && !slices.ContainsFunc(wanted, leads) {
			name := "_" + t.Definition.Name + "_" + p.ColumnName + "_idx"
			wanted = append(wanted, index{Name: name, Columns: []schema.IndexColumn{{ID: p.Column}}})
		}
	}
	return wanted
}

// dropIndexes removes a segment's indexes that t no longer wants, or that are in the way of a change from before.
func (tx *transaction) dropIndexes(before *schema.Table, t *table, s *segment) error {
	wanted, present := t.wantedIndexes(s), s.Indexes
	s.Indexes = nil
	for _, x := range present {
		if hasShape(wanted, x) && !touched(x, before, t.Definition) {
			s.Indexes = append(s.Indexes, x)
		} else if err := tx.DropIndex(x.Name); err != nil {
			return err
		}
	}
	return nil
}

func (tx *transaction) createIndexes(t *table, s *segment) error {
	for _, x := range t.wantedIndexes(s) {
		if hasShape(s.Indexes, x) {
			continue
		}
		if x.Unique && tx.job.careful {
			if err := tx.checkWithinSegment(t, s, x); err != nil {
				return err
			}
		}
		if err := tx.checkIndexable(t, s, x); err != nil {
			return err
		}
		name, err := tx.createIndex(t, s, x)
		if pgerr.Is(err, pgerr.UniqueViolation) {
			return notUnique(t.Definition, x)
		} else if err != nil {
			return err
		}
		s.Indexes = append(slices.Clip(s.Indexes), index{Name: name, Columns: x.Columns, Unique: x.Unique})
	}
	return nil
}

func (tx *transaction) createIndex(t *table, s *segment, x index) (name string, err error) {
	if name = x.Name; s.Range != nil {
		name = s.Range.Label + "_" + name
	}
	if name, err = tx.objectName(name, ""); err != nil {
		return "", err
	}
	physical := store.Index{Name: name, Unique: x.Unique}
	for i, at := range t.Definition.Positions(x) {
		physical.Columns = append(physical.Columns, store.IndexColumn{Name: t.Names[at], Type: t.Definition.Columns[at].Type, Descending: x.Columns[i].Descending})
	}
	return name, tx.CreateIndex(s.Name, physical)
}
