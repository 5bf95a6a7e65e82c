package database

import (
	"context"

	"tributary/dialect/rows"
	"tributary/operator/batch"
)

// Trim removes from the start of the log the batches that every replica has acknowledged, and then as many as leave it
// within limitBytes. It works in short transactions, between which others write.
func (db *Database) Trim(ctx context.Context, acknowledged batch.Vector, limitBytes int64) (err error) {
	// After a commit whose outcome is unknown, a transaction also brings the vector up to date.
	for more := db.LogBytes() > 0 || db.unsure.Load(); more && err == nil; {
		err = db.shared(ctx, func(tx *transaction) (err error) {
			more, err = tx.trim(acknowledged, limitBytes)
			return err
		})
	}
	return err
}

func (tx *transaction) trim(acknowledged batch.Vector, limitBytes int64) (more bool, _ error) {
	const mostBytes = 32 << 20
	if err := tx.saveParts(); err != nil {
		return false, err
	}
	heads, err := first(tx, partHeads, rows.ChunkSize+1)
	if err != nil {
		return false, err
	}
	n := 0
	for ; n < len(heads); n++ {
		at, sequence := identity(heads[n]), heads[n][partSequence].Int()
		o, _ := tx.origins.of(batch.RowID(heads[n][partSlot].Int(), 0))
		if sequence > max(o.floor, acknowledged[o.name]) && tx.kept.end-at <= limitBytes {
			break
		}
		if more = n == rows.ChunkSize || at-identity(heads[0]) > mostBytes; more {
			break
		}
		if o.slot != 0 && sequence > o.floor {
			o.floor = sequence
			tx.setOrigin(o)
		}
	}
	if tx.kept.start = tx.kept.end; n < len(heads) {
		tx.kept.start = identity(heads[n])
	}
	if n > 0 {
		_, err = tx.Delete(bare(partBook.Name), identities(heads[:n]))
	}
	return more, err
}
