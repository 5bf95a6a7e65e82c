package database

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// replay applies the steps of peers' batches.
type replay struct {
	tx          *transaction
	definitions Definitions
	decoder     batch.Decoder

	// mark is the present batch, and within says that more of its parts must come.
	mark     batch.Mark
	within   bool
	outcomes []outcome

	// target is that of the present effect, if there is one. gone gathers its removals, until they are made.
	target *batch.Target
	gone   *batch.Set
	// prepared says that the table's definition has been looked up, and live that it has one.
	prepared, live bool

	batches, rows int64
	changed       []tree.Generation
}

func (r *replay) outcome() *outcome { return &r.outcomes[len(r.outcomes)-1] }

func (r *replay) step(s batch.Step) error {
	if s.Kind == batch.Removed {
		if r.gone == nil {
			return batch.ErrDamaged
		}
		return r.tx.origins.eachRow(s.Ranges, r.gone.Add)
	}
	if err := r.remove(); err != nil {
		return err
	}
	switch s.Kind {
	case batch.Added:
		return r.add(s)
	case batch.Updated:
		return r.update(s)
	case batch.Answered:
		return r.answer(*s.Answer)
	}
	if err := r.endEffect(); err != nil {
		return err
	}
	if s.Kind == batch.Ended {
		return r.endBatch(s)
	}
	t := s.Target
	r.target, r.gone, r.prepared = t, new(batch.Set), false
	r.outcomes = append(r.outcomes, outcome{Generation: t.Generation, Truncated: t.Truncated, Partitions: t.Partitions, Discarded: t.Discarded})
	return nil
}

func (r *replay) remove() (err error) {
	if r.gone != nil {
		r.outcome().Removed, err = r.tx.removeRows(*r.target, r.gone)
		r.gone = nil
	}
	return err
}

func (r *replay) prepare() (live bool, err error) {
	if !r.prepared {
		r.live, err = r.tx.prepare(r.definitions, *r.target)
		if r.prepared = true; r.live {
			r.change()
		}
	}
	return r.live, err
}

func (r *replay) change() {
	if !slices.Contains(r.changed, r.target.Generation) {
		r.changed = append(r.changed, r.target.Generation)
	}
}

// identify makes a step's rows whole.
func (r *replay) identify(s batch.Step) error {
	rest := s.Rows
	return r.tx.origins.eachRow(s.Ranges, func(id int64) {
		rest[0][len(rest[0])-1], rest = types.NewInt(id), rest[1:]
	})
}

func (r *replay) add(s batch.Step) error {
	o := r.tx.origins.named(r.mark.Origin)
	for _, span := range s.Ranges {
		if span.Origin != o.name || span.First <= o.row {
			return batch.ErrDamaged
		}
		o.row = span.Last
	}
	r.tx.setOrigin(o)
	if live, err := r.prepare(); !live {
		return err
	}
	if err := r.identify(s); err != nil {
		return err
	}
	r.outcome().Added += int64(len(s.Rows))
	return r.tx.addRows(*r.target, s.Rows)
}

func (r *replay) update(s batch.Step) error {
	if err := r.identify(s); err != nil || r.tx.catalog.tables[r.target.Generation] == nil {
		return err
	}
	if live, err := r.prepare(); !live {
		return err
	}
	versions := make([]version, len(s.Rows))
	for i, stamp := range s.Stamps {
		versions[i] = version{stamp, r.mark}
	}
	n, err := r.tx.updateRows(*r.target, s.Rows, versions)
	r.outcome().Removed += n
	r.outcome().Added += n
	return err
}

func (r *replay) answer(a batch.Answer) error {
	if a.Origin != r.mark.Origin {
		return batch.ErrDamaged
	}
	if live, err := r.prepare(); !live {
		return err
	}
	return r.tx.mergeReceipt(r.target.Generation, a)
}

func (r *replay) endEffect() error {
	if r.target == nil {
		return nil
	}
	defer func() { r.target = nil }()
	tx, g, count := r.tx, r.target.Generation, max(r.outcome().Added, r.outcome().Removed)
	r.rows, tx.written = r.rows+count, tx.written+min(count, maxSharedRows)
	if tx.catalog.tables[g] == nil {
		return nil
	}
	r.change()
	if !r.target.Discarded {
		return nil
	}
	return tx.dropIfEmpty(tx.catalog.tables[g])
}

func (tx *transaction) dropIfEmpty(t *table) error {
	aside := false
	err := eachAside(tx, t, func(partition.Key, []rows.Row) error {
		aside = true
		return nil
	})
	if err != nil || aside {
		return err
	}
	for _, s := range t.segments {
		if some, err := store.Collect(tx, bare(s.Name).Scan().Limited(tree.Int8(1), nil)); err != nil || len(some) > 0 {
			return err
		}
	}
	return tx.dropTable(t)
}

func (r *replay) endBatch(s batch.Step) error {
	tx := r.tx
	tx.author.stamp = tx.author.stamp.Seeing(s.Stamp, tx.now())
	if err := tx.count(tx.origins.slots[r.mark.Origin], s.Stamp, s.LastRow, r.outcomes); err != nil {
		return err
	}
	r.batches, r.outcomes = r.batches+1, nil
	return tx.removeDoubles()
}
