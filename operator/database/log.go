package database

import (
	"encoding/json"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// The log has a record of each of the last logKept batches, for people to read. The older ones go logStride at a time.
// What replicas read is in the book of parts.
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

func (tx *transaction) newAuthor() (author, error) {
	o, err := tx.enroll(batch.NewOrigin())
	if err != nil {
		return author{}, err
	}
	a := author{origin: o.name, slot: o.slot}
	records, err := last(tx, logBook)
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

// first gives a book's first rows.
func first(r store.Reader, in store.Table, count int64) ([]rows.Row, error) {
	scan := in.Scan()
	return store.Collect(r, scan.Sorted([]tree.SortKey{{Expr: scan.Columns[len(in.Columns)].Ref()}}).Limited(tree.Int8(count), nil))
}

// count enters an origin's next batch in the vector and the log. By then the origin had used the counters up to lastRow.
func (tx *transaction) count(slot int64, stamp batch.Stamp, lastRow int64, outcomes []outcome) error {
	effects, err := json.Marshal(outcomes)
	if err != nil {
		return err
	}
	o, a := tx.origins.bySlot[slot], &tx.author
	if o.sequence, o.row = o.sequence+1, max(o.row, lastRow); !tx.keep {
		o.floor = o.sequence
	}
	for _, each := range outcomes {
		o.changed += max(each.Added, each.Removed)
	}
	tx.setOrigin(o)
	a.position++
	tx.records = append(tx.records, rows.Row{
		types.NewInt(slot), types.NewInt(o.sequence), types.NewInt(int64(stamp)), types.NewStr(string(effects)), types.NewInt(a.position),
	})
	if a.position <= logKept || a.position%logStride != 0 {
		return nil
	}
	old := make([]int64, logStride)
	for i := range old {
		old[i] = a.position - logKept - int64(i)
	}
	if err := tx.saveRecords(); err != nil {
		return err
	}
	_, err = tx.Delete(bare(logBook.Name), old)
	return err
}

func (tx *transaction) saveRecords() (err error) {
	if len(tx.records) > 0 {
		err, tx.records = tx.Insert(logBook, tx.records), nil
	}
	return err
}

// saveLog writes the transaction's records and parts, and the vector that counts them.
func (tx *transaction) saveLog() error {
	if err := tx.saveRecords(); err != nil {
		return err
	}
	if err := tx.saveParts(); err != nil {
		return err
	}
	return tx.saveOrigins()
}
