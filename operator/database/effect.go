package database

import (
	"tributary/dialect/rows"
	"tributary/operator/batch"
)

// apply applies and records the batch that nextBatch began.
func (tx *transaction) apply(b batch.Batch) (err error) {
	outcomes := make([]outcome, len(b.Effects))
	for i, e := range b.Effects {
		if outcomes[i], err = tx.applyEffect(e); err != nil {
			return err
		}
	}
	return tx.record(b, outcomes)
}

func (tx *transaction) applyEffect(e batch.Effect) (o outcome, err error) {
	o = outcome{Generation: e.Generation, Truncated: e.Truncate, Partitions: e.Partitions, Discarded: e.Discard}
	target := batch.Target{Generation: e.Generation, Partitioning: e.Partitioning, Truncated: e.Truncate, Partitions: e.Partitions, Discarded: e.Discard}
	t, removed := tx.catalog.tables[e.Generation], new(batch.Set)
	tx.draft.removed = removed
	if e.Discard || e.Truncate || e.Partitions != nil {
		err = tx.dropWhole(t, target)
	}
	if err == nil && e.Removed != nil {
		o.Removed, target.Near, err = tx.remove(e)
	}
	if err == nil && tx.keep && o.Removed > 0 {
		err = tx.spareUpdated(e)
	}
	if err == nil {
		err = tx.logEffect(target, removed)
	}
	if err == nil {
		o.Added, err = tx.add(e)
	}
	if err == nil {
		err = tx.forgetVersionsOf(t, removed)
	}
	return o, err
}

// dropWhole drops what the target says, and tells the draft which rows went, if a replica or a version needs that.
func (tx *transaction) dropWhole(t *table, target batch.Target) error {
	updated, err := tx.updatedRows(t)
	if err != nil {
		return err
	}
	if !t.Definition.Registered && (tx.keep || updated.Len() > 0) {
		for _, s := range t.droppedBy(target) {
			if err := tx.gather(bare(s.Name).Scan(), tx.draft.removed); err != nil {
				return err
			}
		}
	}
	if err = tx.dropAside(t, target, tx.draft.removed); err == nil {
		err = tx.vacatedAll(target.Generation)
	}
	switch {
	case err != nil:
		return err
	case target.Discarded:
		return tx.dropTable(t)
	case target.Truncated:
		return tx.truncate(t)
	}
	return tx.dropPartitions(t, target.Partitions)
}

// spareUpdated takes the rows that an effect is going to put back out of the draft's removed ones.
func (tx *transaction) spareUpdated(e batch.Effect) error {
	_, err := tx.each(e.Added, func(chunk []rows.Row) error {
		for _, row := range chunk {
			tx.draft.removed.Remove(identity(row))
		}
		return nil
	})
	return err
}
