package database

import (
	"maps"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

var errConcurrentUpdate = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update")

func errRedefined(t *table) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent change of table %q", t.Definition.Name).
		WithHint("The statement might succeed if retried.")
}

// remove deletes an effect's rows, each of which must still be as it was read, and gives the segments that held them.
func (tx *transaction) remove(e batch.Effect) (count int64, near []partition.Key, err error) {
	t := tx.catalog.tables[e.Generation]
	// A writer that did not read every column as it now is would lose what it missed.
	current := len(e.Columns) == len(t.Names)
	positions := make([]int, len(e.Columns))
	for i, c := range e.Columns {
		positions[i] = t.Definition.Position(c.ID)
		current = current && positions[i] >= 0 && t.column(positions[i]).Type.Equal(c.Type)
	}
	count, err = tx.each(e.Removed, func(chunk []rows.Row) error {
		if !current {
			return errRedefined(t)
		}
		bySegment := map[int64][]rows.Row{}
		for _, removal := range chunk {
			id := removal[batch.RemovedSegment].Int()
			bySegment[id] = append(bySegment[id], removal)
		}
		for _, id := range slices.Sorted(maps.Keys(bySegment)) {
			if err := tx.removeFrom(t, t.segment(id), bySegment[id], positions); err != nil {
				return err
			}
			if key := t.segment(id).key(); !slices.Contains(near, key) {
				near = append(near, key)
			}
		}
		return nil
	})
	return count, near, err
}

func (tx *transaction) removeFrom(t *table, s *segment, removals []rows.Row, positions []int) error {
	if s == nil {
		return errConcurrentUpdate
	}
	ids, expected := make([]int64, len(removals)), make(map[int64]types.Value, len(removals))
	for i, removal := range removals {
		ids[i] = removal[batch.RemovedRow].Int()
		expected[ids[i]] = removal[batch.RemovedFingerprint]
	}
	deleted, err := tx.Delete(t.physical(s), ids)
	if err != nil {
		return err
	}
	if len(deleted) != len(ids) {
		return errConcurrentUpdate
	}
	for i, values := range pick(deleted, positions) {
		if batch.Fingerprint(values) != expected[identity(deleted[i])] {
			return errConcurrentUpdate
		}
		tx.draft.removed.Add(identity(deleted[i]))
	}
	return tx.vacated(t.generation(), ids)
}
