package database

import (
	"context"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// Conflict is a row that is set aside. It and the Winner, which holds its value of Key, are rows of Table's columns.
type Conflict struct {
	Table       *schema.Table
	Key         schema.Index
	Row, Winner rows.Row
}

// Conflicts visits the rows that are set aside, a few of one table at a time.
func (s *Snapshot) Conflicts(visit func([]Conflict) error) error {
	for _, t := range s.catalog.inOrder() {
		err := eachAside(s.reader, t, func(_ partition.Key, whole []rows.Row) error {
			list, err := s.conflictsOf(t, whole)
			if err != nil {
				return err
			}
			return visit(list)
		})
		if t.Contested {
			err = s.vouch(t, err, t.segments...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// conflictsOf names the first key that is taken, which is the same on every replica, unlike the winner in the book.
func (s *Snapshot) conflictsOf(t *table, whole []rows.Row) ([]Conflict, error) {
	held, spelt, err := t.holders(s.reader, whole, func(keyOf) []*segment { return t.segments })
	if err != nil {
		return nil, err
	}
	list, keys, width := make([]Conflict, len(whole)), t.Definition.Keys(), len(t.Names)
	for i, row := range whole {
		list[i] = Conflict{Table: t.Definition, Row: row[:width]}
		for n, key := range keys {
			if m, taken := held[n][spelt[n][i]]; taken {
				list[i].Key, list[i].Winner = key, m.row[:width]
				break
			}
		}
	}
	return list, nil
}

// DropConflicts removes a table's rows that are set aside, as one durable batch, and counts them.
func (db *Database) DropConflicts(ctx context.Context, g tree.Generation) (count int64, err error) {
	err = db.alone(ctx, func(tx *transaction) error {
		if count = 0; !tx.contested(g) {
			return nil
		}
		t, gone, b := tx.catalog.tables[g], new(batch.Set), tx.nextBatch()
		if err := tx.dropAside(t, batch.Target{Truncated: true}, gone); err != nil {
			return err
		}
		if err := tx.logRemoved(t, nil, gone); err != nil {
			return err
		}
		count = gone.Len()
		return tx.record(b, []outcome{{Generation: g, Removed: count}})
	})
	return count, err
}
