package database

import (
	"cmp"

	"tributary/dialect/tree"
	"tributary/operator/batch"
)

// double is the rows of a request that another origin has stored too.
type double struct {
	generation tree.Generation
	rows       batch.Range
}

// portable is an answer as it travels, with counters for identities.
func portable(a batch.Answer) batch.Answer {
	_, a.FirstRow = batch.SplitRowID(a.FirstRow)
	_, a.LastRow = batch.SplitRowID(a.LastRow)
	return a
}

// mergeReceipt keeps the later of a portable answer and the table's own from that source. Of two to one request, every replica
// keeps that which stored more rows, or else that of the lesser origin, and leaves the other's rows to removeDoubles.
func (tx *transaction) mergeReceipt(g tree.Generation, a batch.Answer) error {
	earlier, err := findReceipt(tx, g, a.Source)
	if err != nil {
		return err
	}
	if earlier != nil {
		own := portable(answerOf(earlier))
		if own.Sequence > a.Sequence || own.Sequence == a.Sequence && own.Origin == a.Origin && own.FirstRow == a.FirstRow {
			return nil
		}
		if own.Sequence == a.Sequence {
			loser := own
			stays := cmp.Or(cmp.Compare(a.Stored, own.Stored), cmp.Compare(own.Origin, a.Origin), cmp.Compare(own.FirstRow, a.FirstRow)) < 0
			if stays {
				loser = a
			}
			if tx.doubles = append(tx.doubles, double{g, batch.Range{Origin: loser.Origin, First: loser.FirstRow, Last: loser.LastRow}}); stays {
				return nil
			}
		}
	}
	o, err := tx.enroll(a.Origin)
	if err != nil {
		return err
	}
	a.FirstRow, a.LastRow = batch.RowID(o.slot, a.FirstRow), batch.RowID(o.slot, a.LastRow)
	return tx.saveReceipt(batch.Effect{Generation: g, Answer: &a}, earlier)
}

// removeDoubles is called once the vector counts both batches. It makes a batch of our own, as another
// replica may have had a later receipt from the source by the time that it met the second, and so not know.
func (tx *transaction) removeDoubles() error {
	doubles := tx.doubles
	tx.doubles = nil
	for _, d := range doubles {
		var gone, wanted batch.Set
		if err := tx.origins.eachRow([]batch.Range{d.rows}, func(id int64) { gone.Add(id); wanted.Add(id) }); err != nil {
			return err
		}
		target := batch.Target{Generation: d.generation}
		removed, err := tx.removeRows(target, &wanted)
		if err != nil {
			return err
		} else if removed == 0 {
			continue
		}
		b := tx.nextBatch()
		if err := tx.logEffect(target, &gone); err != nil {
			return err
		}
		if err := tx.record(b, []outcome{{Generation: d.generation, Removed: removed}}); err != nil {
			return err
		}
	}
	return nil
}
