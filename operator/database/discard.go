package database

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// DropPartitions removes those of the partitions that are here, as one durable batch, and gives their names.
// It refuses them all with 55006 if one is active.
func (db *Database) DropPartitions(ctx context.Context, g tree.Generation, keys []partition.Key) (names []string, err error) {
	err = db.alone(ctx, func(tx *transaction) error {
		names = nil
		t, e := tx.catalog.tables[g], batch.Effect{Generation: g}
		if t == nil {
			return nil
		}
		var stored []partition.Key
		for _, s := range t.segments[1:] {
			stored = append(stored, s.key())
		}
		for i, state := range partition.States(stored, tx.now().UnixMicro()) {
			if !slices.Contains(keys, stored[i]) {
				continue
			}
			name := t.label(t.segments[i+1])
			if state == partition.Active {
				return pgerr.New(pgerr.ObjectInUse, "cannot drop partition %q, which is the active one", name)
			}
			names, e.Partitions = append(names, name), append(e.Partitions, stored[i])
		}
		if names == nil {
			return nil
		}
		return tx.applyAlone(e)
	})
	return names, err
}

// Empty removes a table's rows and partitions, if it is here, as one durable batch.
func (db *Database) Empty(ctx context.Context, g tree.Generation) error {
	return db.affect(ctx, batch.Effect{Generation: g, Truncate: true})
}

// Discard removes a table that lives on elsewhere, if it is here, as one durable batch. Its counters
// stay, since open transactions may hold numbers that they gave, and may bring the table back.
func (db *Database) Discard(ctx context.Context, g tree.Generation) error {
	return db.affect(ctx, batch.Effect{Generation: g, Discard: true})
}

func (db *Database) affect(ctx context.Context, e batch.Effect) error {
	return db.alone(ctx, func(tx *transaction) error {
		if tx.catalog.tables[e.Generation] == nil {
			return nil
		}
		return tx.applyAlone(e)
	})
}

func (tx *transaction) applyAlone(e batch.Effect) error {
	b := tx.nextBatch()
	b.Effects = []batch.Effect{e}
	return tx.apply(b)
}

// key is zero for a base table.
func (s *segment) key() partition.Key {
	if s.Range == nil {
		return partition.Key{}
	}
	return partition.Key{Column: s.Column, Range: *s.Range}
}

func (tx *transaction) dropPartitions(t *table, keys []partition.Key) error {
	rest := t.clone()
	rest.segments = rest.segments[:1]
	var dropped []*segment
	for _, s := range t.segments[1:] {
		if slices.Contains(keys, s.key()) {
			dropped = append(dropped, s)
		} else {
			rest.segments = append(rest.segments, s)
		}
	}
	tx.edit().tables[t.generation()] = rest
	return tx.dropSegments(t, dropped)
}

func (tx *transaction) dropTable(t *table) error {
	tx.reshape(t)
	if err := tx.dropAside(t, batch.Target{Discarded: true}, new(batch.Set)); err != nil {
		return err
	}
	if err := tx.dropSegments(t, t.segments); err != nil {
		return err
	}
	if err := tx.DropGuard(t.id); err != nil {
		return err
	}
	delete(tx.edit().tables, t.generation())
	if err := erase(tx, tableBook, t.generation()); err != nil {
		return err
	}
	updated, err := tx.updatedRows(t)
	if err != nil {
		return err
	}
	if err := tx.forgetVersions(updated); err != nil {
		return err
	}
	if err := tx.dropReceipts(t.generation()); err != nil {
		return err
	}
	return tx.reclaimNames()
}
