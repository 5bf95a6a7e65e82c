package database

import (
	"cmp"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// gather adds the identities of the whole rows that q reads to a set.
func (tx *transaction) gather(q *tree.Rel, into *batch.Set) error {
	stream, _, err := tx.Query(q, datetime.UTC)
	if err != nil {
		return err
	}
	return rows.Each(stream, func(chunk []rows.Row) error {
		for _, row := range chunk {
			into.Add(identity(row))
		}
		return tx.job.ctx.Err()
	})
}

// droppedBy lists the segments that a writer dropped or cleared.
func (t *table) droppedBy(target batch.Target) []*segment {
	return slices.DeleteFunc(slices.Clone(t.segments), func(s *segment) bool {
		return !target.Truncated && !target.Discarded && (s.Range == nil || !slices.Contains(target.Partitions, s.key()))
	})
}

// takeRows removes live rows wherever they are, and leaves in wanted those that it did not find. Their versions stay.
func (tx *transaction) takeRows(t *table, near []partition.Key, wanted *batch.Set) error {
	var likely, others []*segment
	for _, s := range slices.Backward(t.segments) {
		if slices.Contains(near, s.key()) {
			likely = append(likely, s)
		} else {
			others = append(others, s)
		}
	}
	order := slices.Concat(likely, others)
	for ids := range wanted.Chunks(rows.ChunkSize) {
		for at := 0; at < len(order) && len(ids) > 0; at++ {
			deleted, err := tx.Delete(bare(order[at].Name), ids)
			if err != nil {
				return err
			}
			for _, row := range deleted {
				wanted.Remove(identity(row))
			}
			if len(deleted) == 0 {
				continue
			}
			if err := tx.vacated(t.generation(), identities(deleted)); err != nil {
				return err
			}
			order[0], order[at] = order[at], order[0] // the next rows are likely to lie there too
			ids = slices.DeleteFunc(ids, func(id int64) bool { return !wanted.Has(id) })
		}
		taken, err := tx.takeAside(t.generation(), ids)
		if err = cmp.Or(err, tx.job.ctx.Err()); err != nil {
			return err
		}
		for _, id := range taken {
			wanted.Remove(id)
		}
	}
	return nil
}

// removeRows removes rows for good, wherever they are, and gives how many there were. Of what the target's
// writer dropped, it drops all that holds no other row. It uses gone up.
func (tx *transaction) removeRows(target batch.Target, gone *batch.Set) (int64, error) {
	t, count := tx.catalog.tables[target.Generation], gone.Len()
	if t == nil {
		return 0, nil
	}
	if err := tx.forgetVersionsOf(t, gone); err != nil {
		return 0, err
	}
	for _, s := range t.droppedBy(target) {
		if err := tx.dropIfGone(target.Generation, s, gone); err != nil {
			return 0, err
		}
	}
	err := tx.takeRows(tx.catalog.tables[target.Generation], slices.Concat(target.Partitions, target.Near), gone)
	return count - gone.Len(), err
}

// forgetVersionsOf is forgetVersions for what may be far more rows than have one.
func (tx *transaction) forgetVersionsOf(t *table, gone *batch.Set) error {
	if gone.Len() <= 16*rows.ChunkSize {
		return tx.forgetVersions(gone)
	}
	updated, err := tx.updatedRows(t)
	if err != nil {
		return err
	}
	for id := range updated.All() {
		if !gone.Has(id) {
			updated.Remove(id)
		}
	}
	return tx.forgetVersions(updated)
}

// dropIfGone drops a partition or clears a base table if all its rows are in gone, and takes them out of that.
func (tx *transaction) dropIfGone(g tree.Generation, s *segment, gone *batch.Set) error {
	var held batch.Set
	if err := tx.gather(bare(s.Name).Scan(), &held); err != nil || !held.Within(gone) {
		return err
	}
	for id := range held.All() {
		gone.Remove(id)
	}
	if err := tx.vacatedAll(g); err != nil {
		return err
	}
	t := tx.catalog.tables[g]
	if s.Range != nil {
		return tx.dropPartitions(t, []partition.Key{s.key()})
	}
	if held.Len() == 0 {
		return nil
	}
	tx.reshapePart(t, s.id)
	return tx.Clear(s.Name)
}

// addRows stores whole rows of the target's columns, which some origin has numbered and which are not here.
func (tx *transaction) addRows(target batch.Target, whole []rows.Row) error {
	if len(whole) == 0 {
		return nil
	}
	r, err := tx.newRouter(batch.Effect{Generation: target.Generation, Partitioning: target.Partitioning})
	if err != nil {
		return err
	}
	if whole, err = conformer(target.Columns, r.table().Definition)(whole); err != nil {
		return err
	}
	r.accepted = true
	if err := r.route(whole); err != nil {
		return err
	}
	return r.flush()
}
