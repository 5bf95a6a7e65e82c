package database

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// A receipt that is not lasting stays until it is receiptLife old, or receiptsKept others have come after it.
// Old ones are looked for after every receiptStride new ones.
const (
	receiptLife                 = 7 * 24 * time.Hour
	receiptsKept, receiptStride = 1_000_000, 256
)

// The identity of a lasting receipt is an ID, like a table's. Those of the others count from passingReceipts.
const passingReceipts = 1 << 60

// The columns of the book of receipts.
const (
	receiptGeneration = iota
	receiptSourceHash
	receiptSource
	receiptSequence
	receiptNote
	receiptStored
	receiptRefusals
	receiptOrigin
	receiptFirstRow
	receiptLastRow
	receiptClock
	receiptIdentity
)

var (
	receiptBook = book("receipts", text("generation"), text("source_hash"), binary("source"), integer("sequence"),
		binary("note"), integer("stored"), text("refusals"), text("origin"), integer("first_row"), integer("last_row"), integer("clock"))
	receiptIndex = store.Index{Name: receiptBook.Name + "_source", Unique: true,
		Columns: []store.IndexColumn{{Name: "generation", Type: types.Text}, {Name: "source_hash", Type: types.Text}}}
)

// receiptAges tells how old receipts are. Its clock counts only the time for which the database has been open,
// and is never set, so no jump of the time of day makes a receipt go early.
type receiptAges struct {
	// newest is the last identity that was given to one that is not lasting.
	newest int64
	// The clock read reading at the moment at.
	reading time.Duration
	at      time.Time
}

func readReceiptAges(r store.Reader) (receiptAges, error) {
	ages := receiptAges{newest: passingReceipts, at: time.Now()}
	found, err := last(r, receiptBook)
	for _, row := range found {
		ages.newest, ages.reading = max(ages.newest, identity(row)), time.Duration(row[receiptClock].Int())*time.Microsecond
	}
	return ages, err
}

func (a receiptAges) now() time.Duration { return a.reading + time.Since(a.at) }

// receiptKey has a hash, as a source may be too long for an index.
func receiptKey(g tree.Generation, source string) rows.Row {
	sum := sha256.Sum256([]byte(source))
	return rows.Row{types.NewStr(string(g)), types.NewStr(hex.EncodeToString(sum[:16]))}
}

// findReceipt gives a source's row of the book, or nil.
func findReceipt(r store.Reader, g tree.Generation, source string) (rows.Row, error) {
	if source == "" {
		return nil, nil
	}
	found, err := r.Find(receiptBook, []int{receiptGeneration, receiptSourceHash}, []rows.Row{receiptKey(g, source)})
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

func answerOf(row rows.Row) batch.Answer {
	r := batch.Receipt{Source: row[receiptSource].Str(), Sequence: row[receiptSequence].Int(), Lasting: identity(row) < passingReceipts}
	if note := row[receiptNote].Str(); note != "" {
		r.Note = []byte(note)
	}
	return batch.Answer{Receipt: r, Stored: row[receiptStored].Int(), Refusals: row[receiptRefusals].Str(),
		Origin: batch.Origin(row[receiptOrigin].Str()), FirstRow: row[receiptFirstRow].Int(), LastRow: row[receiptLastRow].Int()}
}

// Receipt gives the last that a table has from a source, or the zero one.
func (s *Snapshot) Receipt(g tree.Generation, source string) (batch.Receipt, error) {
	row, err := findReceipt(s.reader, g, source)
	if row == nil {
		return batch.Receipt{}, err
	}
	return answerOf(row).Receipt, err
}

// saveReceipt writes an effect's answer in place of the source's earlier one, which may be nil.
func (tx *transaction) saveReceipt(e batch.Effect, earlier rows.Row) error {
	a := e.Answer
	var id int64
	switch {
	case !a.Lasting:
		tx.receipts.newest++
		id = tx.receipts.newest
	case earlier != nil && identity(earlier) < passingReceipts:
		id, earlier = identity(earlier), nil
	default:
		id = tx.newID()
	}
	if earlier != nil {
		if _, err := tx.Delete(receiptBook, []int64{identity(earlier)}); err != nil {
			return err
		}
	}
	err := tx.Put(receiptBook, append(receiptKey(e.Generation, a.Source), types.NewStr(a.Source), types.NewInt(a.Sequence), types.NewStr(string(a.Note)),
		types.NewInt(a.Stored), types.NewStr(a.Refusals), types.NewStr(string(a.Origin)), types.NewInt(a.FirstRow), types.NewInt(a.LastRow),
		types.NewInt(tx.receipts.now().Microseconds()), types.NewInt(id)))
	if err != nil || a.Lasting || id%receiptStride != 0 {
		return err
	}
	return tx.expireReceipts()
}

// someReceipts reads the identity and the clock of those whose column compares so with a value.
func someReceipts(column int, operator tree.Op, v types.Value) *tree.Rel {
	scan := receiptBook.Scan()
	c := scan.Columns[column]
	condition := tree.Test(operator, c.Ref(), tree.Const(c.Type, v))
	return scan.Filtered(condition).Projected(tree.Pass(scan.Columns[receiptClock:]))
}

func (tx *transaction) expireReceipts() error {
	q := someReceipts(receiptIdentity, tree.OpGt, types.NewInt(passingReceipts))
	oldest, err := store.Collect(tx, q.Sorted([]tree.SortKey{{Expr: q.Output()[1].Ref()}}).Limited(tree.Int8(4*receiptStride), nil))
	var expired []int64
	for _, row := range oldest {
		if identity(row) <= tx.receipts.newest-receiptsKept || row[0].Int() < (tx.receipts.now()-receiptLife).Microseconds() {
			expired = append(expired, identity(row))
		}
	}
	if err == nil && len(expired) > 0 {
		_, err = tx.Delete(receiptBook, expired)
	}
	return err
}

// dropReceipts removes a table's receipts, a few at a time.
func (tx *transaction) dropReceipts(g tree.Generation) error {
	for {
		some, err := store.Collect(tx, someReceipts(receiptGeneration, tree.OpEq, types.NewStr(string(g))).Limited(tree.Int8(rows.ChunkSize), nil))
		if err != nil || len(some) == 0 {
			return err
		}
		if _, err := tx.Delete(receiptBook, identities(some)); err != nil {
			return err
		}
	}
}
