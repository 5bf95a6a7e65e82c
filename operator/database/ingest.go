package database

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/batch"
	"tributary/operator/refusal"
)

// mostRaces bounds how often an Intake is tried.
const mostRaces = 5

// Intake is rows that are each stored or refused by themselves.
type Intake struct {
	// Table and Partitioning are as in a Change.
	Table        *schema.Table
	Partitioning *schema.Partitioning
	// Rows gives rows of Table's columns, each followed by its record's position. It is read as a Change's sources are.
	Rows rows.Source
	// Refused lists the records that did not get so far.
	Refused []*refusal.List
	Receipt batch.Receipt
	// TempDir is where a long list of duplicates overflows.
	TempDir string
}

// Taken is what became of an Intake.
type Taken struct {
	// Answer is, if Repeated, that of the source's last request. Otherwise its Refusals are set only with a receipt.
	batch.Answer
	Repeated bool
	// Duplicates lists the rows whose key was taken. The caller closes it.
	Duplicates *refusal.List
}

// Ingest stores, as one durable batch with the receipt, the rows whose keys are free. It does nothing if the
// receipt's source has got that far already. Only after 08007 is the outcome unknown.
func (db *Database) Ingest(ctx context.Context, in Intake) (taken Taken, err error) {
	work := func(tx *transaction) error {
		taken.Duplicates.Close()
		taken = Taken{}
		earlier, err := findReceipt(tx, in.Table.Generation, in.Receipt.Source)
		if err != nil {
			return err
		}
		if earlier != nil && answerOf(earlier).Sequence >= in.Receipt.Sequence {
			taken = Taken{Answer: answerOf(earlier), Repeated: true}
			return nil
		}
		taken = Taken{Answer: batch.Answer{Receipt: in.Receipt}, Duplicates: refusal.New(in.TempDir)}
		return tx.ingest(in, &taken, earlier)
	}
	// Another program may take a key between its look-up and the insert.
	for range mostRaces {
		if err = db.shared(ctx, work); !pgerr.Is(err, pgerr.UniqueViolation) {
			break
		}
	}
	if err != nil {
		taken.Duplicates.Close()
		return Taken{}, err
	}
	return taken, nil
}

// ingest first runs as any commit does. Only once the store has met a duplicate is the job careful, and looks keys up.
func (tx *transaction) ingest(in Intake, taken *Taken, earlier rows.Row) error {
	if err := tx.follow(in.Table, extended); err != nil {
		return err
	}
	width := len(in.Table.Columns)
	var current []rows.Row
	e := tx.effectOf(Change{Table: in.Table, Partitioning: in.Partitioning, Added: func() (rows.Reader, error) {
		stream, err := in.Rows()
		if err != nil {
			return nil, err
		}
		return rows.Map(stream, func(chunk []rows.Row) ([]rows.Row, error) {
			values := make([]rows.Row, len(chunk))
			for i, row := range chunk {
				values[i] = row[:width]
			}
			current = chunk
			return values, nil
		}), nil
	}})
	b, a := tx.nextBatch(), &tx.author
	err := tx.logEffect(batch.Target{Generation: e.Generation, Partitioning: e.Partitioning}, tx.draft.removed)
	if err != nil {
		return err
	}
	taken.Origin, taken.FirstRow = a.origin, batch.RowID(a.slot, a.row+1)
	taken.Stored, err = tx.addFree(e, func(at int, _ int64, duplicate *pgerr.Error) error {
		return taken.Duplicates.Add(current[at][width].Int(), duplicate)
	})
	if taken.LastRow = batch.RowID(a.slot, a.row); err == nil && in.Receipt.Source != "" {
		if taken.Refusals, err = refusal.Summary(append([]*refusal.List{taken.Duplicates}, in.Refused...)...); err == nil {
			e.Answer = &taken.Answer
			err = tx.saveReceipt(e, earlier)
		}
		if answer := portable(taken.Answer); err == nil {
			err = tx.draft.write(batch.Step{Kind: batch.Answered, Answer: &answer})
		}
	}
	if err != nil {
		return err
	}
	return tx.record(b, []outcome{{Generation: e.Generation, Added: taken.Stored}})
}
