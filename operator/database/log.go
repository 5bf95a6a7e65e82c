package database

import (
	"encoding/json"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// No replica reads a sole operator's log, so it keeps no rows, and only the last logKept
// records. The older ones go logStride at a time.
const logKept, logStride = 4096, 256

// author is this process as the origin of batches. It enters the books with its first one.
type author struct {
	origin batch.Origin
	slot   int64
	// These are the last that were used.
	sequence, row, position int64
	stamp                   batch.Stamp
}

// outcome is what the log says of one effect. Its JSON form is stored.
type outcome struct {
	Generation tree.Generation `json:"generation"`
	Truncated  bool            `json:"truncated,omitempty"`
	Partitions []partition.Key `json:"partitions,omitempty"`
	Discarded  bool            `json:"discarded,omitempty"`
	Removed    int64           `json:"removed,omitempty"`
	Added      int64           `json:"added,omitempty"`
}

func newAuthor(r store.Reader) (author, error) {
	a := author{origin: batch.NewOrigin()}
	origins, err := last(r, originBook)
	if err != nil {
		return a, err
	}
	for _, row := range origins {
		a.slot = identity(row)
	}
	if a.slot++; a.slot >= batch.MaxSlots {
		return a, pgerr.New(pgerr.ProgramLimitExceeded, "the database has been written by %d processes, which is the most", a.slot)
	}
	records, err := last(r, logBook)
	for _, row := range records {
		a.position, a.stamp = identity(row), batch.Stamp(row[2].Int())
	}
	return a, err
}

// last gives a book's last row, if it has any.
func last(r store.Reader, in store.Table) ([]rows.Row, error) {
	scan := in.Scan()
	newest := tree.SortKey{Expr: scan.Columns[len(in.Columns)].Ref(), Descending: true, NullsFirst: true}
	return store.Collect(r, scan.Sorted([]tree.SortKey{newest}).Limited(tree.Int8(1), nil))
}

func (a *author) nextBatch(now time.Time) batch.Batch {
	a.sequence, a.stamp = a.sequence+1, a.stamp.Next(now)
	return batch.Batch{Origin: a.origin, Sequence: a.sequence, Stamp: a.stamp}
}

func (tx *transaction) record(b batch.Batch, outcomes []outcome) error {
	effects, err := json.Marshal(outcomes)
	if err != nil {
		return err
	}
	a := &tx.author
	a.position++
	tx.records = append(tx.records, rows.Row{
		types.NewInt(a.slot), types.NewInt(b.Sequence), types.NewInt(int64(b.Stamp)), types.NewStr(string(effects)),
		types.Null, types.NewInt(a.position),
	})
	if a.position <= logKept || a.position%logStride != 0 {
		return nil
	}
	old := make([]int64, logStride)
	for i := range old {
		old[i] = a.position - logKept - int64(i)
	}
	_, err = tx.Delete(logBook, old)
	return err
}

// saveLog writes the transaction's records, and the vector that counts them.
func (tx *transaction) saveLog() error {
	if len(tx.records) == 0 {
		return nil
	}
	if err := tx.Insert(logBook, tx.records); err != nil {
		return err
	}
	a := tx.author
	return tx.Put(originBook, rows.Row{
		types.NewStr(string(a.origin)), types.NewInt(a.sequence), types.NewInt(int64(a.stamp)), types.NewInt(a.slot),
	})
}

// Vector says which batches the snapshot holds.
func (s *Snapshot) Vector() (batch.Vector, error) {
	origins, err := store.Collect(s.reader, originBook.Scan())
	vector := make(batch.Vector, len(origins))
	for _, row := range origins {
		vector[batch.Origin(row[0].Str())] = row[1].Int()
	}
	return vector, err
}
