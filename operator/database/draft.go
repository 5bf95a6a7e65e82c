package database

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// stepBytes is how many bytes of strings end a step of rows early.
const stepBytes = 256 << 10

// draft is the batch of our own that is being applied. It is told what really happens, and keeps versions and parts.
type draft struct {
	// encoder is nil unless the log keeps rows.
	encoder *batch.Encoder
	// A row of ours with a counter above before is new.
	before int64
	// removed holds the rows that the present effect has removed and not put back.
	removed *batch.Set
}

// nextBatch begins a batch of our own, which record ends.
func (tx *transaction) nextBatch() batch.Batch {
	a := &tx.author
	a.sequence, a.stamp = a.sequence+1, a.stamp.Next(tx.now())
	if tx.draft = (draft{before: a.row, removed: new(batch.Set)}); tx.keep {
		tx.draft.encoder = batch.NewEncoder(batch.Mark{Origin: a.origin, Sequence: a.sequence}, tx.keepPart)
	}
	return batch.Batch{Origin: a.origin, Sequence: a.sequence, Stamp: a.stamp}
}

func (d draft) write(s batch.Step) error {
	if d.encoder == nil {
		return nil
	}
	return d.encoder.Write(s)
}

// logEffect begins an effect of the draft, with the rows that it removed for good. Rows that follow have the stored columns.
func (tx *transaction) logEffect(target batch.Target, removed *batch.Set) error {
	if !tx.keep {
		return nil
	}
	if t := tx.catalog.tables[target.Generation]; t != nil {
		target.Columns = columnsOf(t.Definition)
	}
	if err := tx.draft.write(batch.Step{Kind: batch.Targeted, Target: &target}); err != nil {
		return err
	}
	for ranges := range tx.origins.ranges(removed.All()) {
		if err := tx.draft.write(batch.Step{Kind: batch.Removed, Ranges: ranges}); err != nil {
			return err
		}
	}
	return nil
}

// logRows notes whole rows that the draft's effect has stored. One that is older than the draft was updated, and gets a version.
func (tx *transaction) logRows(t *table, whole []rows.Row) error {
	var added, updated []rows.Row
	newest, end := batch.RowID(tx.author.slot, tx.draft.before), batch.RowID(tx.author.slot+1, 0)
	for _, row := range whole {
		switch id := identity(row); {
		case id >= store.ForeignRows:
		case id <= newest || id >= end:
			updated = append(updated, row)
			tx.draft.removed.Remove(id)
		case tx.keep:
			added = append(added, row)
		}
	}
	stamps, err := tx.nextVersions(t, identities(updated))
	if err != nil || !tx.keep {
		return err
	}
	if err := tx.logSteps(batch.Updated, updated, stamps); err != nil {
		return err
	}
	return tx.logSteps(batch.Added, added, nil)
}

func (tx *transaction) logSteps(kind batch.Kind, whole []rows.Row, stamps []batch.Stamp) error {
	for len(whole) > 0 {
		n := 0
		for size := 0; n < min(len(whole), rows.ChunkSize) && size < stepBytes; n++ {
			for _, v := range whole[n] {
				size += len(v.Str())
			}
		}
		s := batch.Step{Kind: kind, Rows: whole[:n]}
		for ranges := range tx.origins.ranges(slices.Values(identities(s.Rows))) {
			s.Ranges = append(s.Ranges, ranges...)
		}
		if whole = whole[n:]; stamps != nil {
			s.Stamps, stamps = stamps[:n], stamps[n:]
		}
		if err := tx.draft.write(s); err != nil {
			return err
		}
	}
	return nil
}

// record ends the draft.
func (tx *transaction) record(b batch.Batch, outcomes []outcome) error {
	if err := tx.draft.write(batch.Step{Kind: batch.Ended, Stamp: b.Stamp, LastRow: tx.author.row}); err != nil {
		return err
	}
	tx.latest = batch.Mark{Origin: b.Origin, Sequence: b.Sequence}
	return tx.count(tx.author.slot, b.Stamp, tx.author.row, outcomes)
}
