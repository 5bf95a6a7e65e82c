package database

import (
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// The columns of the book of parts.
const (
	partSlot = iota
	partSequence
	partIndex
	// partChanged is the origin's count of changed rows before the batch, and partTime our own time of day when we stored it.
	partChanged
	partTime
	partBytes
)

// partOverhead is about what a part takes in the store besides its bytes.
const partOverhead = 96

// partBook holds the batches that replicas may need, in the order in which they were applied here. A part's
// identity is the sum of the sizes of those before it, so that a span of identities is a number of bytes.
var (
	partBook  = book("log_parts", integer("origin_slot"), integer("sequence"), integer("part"), integer("changed_before"), integer("time"), binary("bytes"))
	partHeads = store.Table{Name: partBook.Name, Columns: partBook.Columns[:partBytes]}
	partKey   = store.Index{Name: partBook.Name + "_batch", Columns: []store.IndexColumn{
		{Name: "origin_slot", Type: types.Int8}, {Name: "sequence", Type: types.Int8}, {Name: "part", Type: types.Int8},
	}}
)

// extent is the identities of the first part and of the next to come.
type extent struct{ start, end int64 }

func sizeOf(part rows.Row) int64 { return int64(len(part[partBytes].Str())) + partOverhead }

// readExtent never goes back before end, as readers may hold places up to there.
func readExtent(r store.Reader, end int64) (extent, error) {
	newest, err := last(r, partBook)
	if len(newest) == 0 {
		return extent{end, end}, err
	}
	oldest, err := first(r, partHeads, 1)
	if err != nil {
		return extent{}, err
	}
	return extent{identity(oldest[0]), identity(newest[0]) + sizeOf(newest[0])}, nil
}

// keepPart appends a part of an enrolled origin's next batch.
func (tx *transaction) keepPart(h batch.Head, part []byte) error {
	o := tx.origins.named(h.Origin)
	row := rows.Row{types.NewInt(o.slot), types.NewInt(h.Sequence), types.NewInt(h.Index), types.NewInt(o.changed),
		types.NewInt(tx.now().UnixMicro()), types.NewStr(string(part)), types.NewInt(tx.kept.end)}
	tx.parts, tx.kept.end = append(tx.parts, row), tx.kept.end+sizeOf(row)
	if tx.kept.end-identity(tx.parts[0]) < batch.MaxPart {
		return nil
	}
	return tx.saveParts()
}

func (tx *transaction) saveParts() (err error) {
	if len(tx.parts) > 0 {
		err, tx.parts = tx.Insert(partBook, tx.parts), nil
	}
	return err
}

// firstParts finds the heads of the first parts of the batches that follow some origins' sequences.
func firstParts(r store.Reader, after map[int64]int64) ([]rows.Row, error) {
	keys := make([]rows.Row, 0, len(after))
	for slot, sequence := range after {
		keys = append(keys, rows.Row{types.NewInt(slot), types.NewInt(sequence + 1), types.NewInt(0)})
	}
	return r.Find(partHeads, []int{partSlot, partSequence, partIndex}, keys)
}
