package database

import (
	"context"
	"errors"
	"maps"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// pageBytes is how much of the log is read from one snapshot of the store. None is open while a peer is waited for.
const pageBytes = 2 << 20

// ErrSnapshotNeeded says that the log does not have all that a vector lacks.
var ErrSnapshotNeeded = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the log no longer has the batches that the replica lacks")

// errMoved says that the place where a reading of the log had got to has been trimmed.
var errMoved = errors.New("the log was trimmed while it was read")

// Missing sends the parts of the batches that were committed before the call and that have does not count, in the order
// in which they were applied here. It gives have with the whole batches that it sent, also with an error.
// The parts are send's to keep.
func (db *Database) Missing(ctx context.Context, have batch.Vector, send func(part []byte) error) (batch.Vector, error) {
	p, sent := db.progress.Load(), make(batch.Vector, len(have))
	maps.Copy(sent, have)
	const nowhere = -1
	for at, within := int64(nowhere), false; ; {
		after := map[int64]int64{}
		for _, o := range p.origins.bySlot {
			if sent[o.name] < o.floor {
				return sent, ErrSnapshotNeeded
			} else if sent[o.name] < o.sequence {
				after[o.slot] = sent[o.name]
			}
		}
		if len(after) == 0 {
			return sent, nil
		}
		page, err := db.readPage(ctx, after, at, p.kept.end)
		switch {
		case errors.Is(err, errMoved) && (within || at == nowhere):
			return sent, ErrSnapshotNeeded
		case errors.Is(err, errMoved):
			at = nowhere
		case err != nil:
			return sent, err
		}
		for _, row := range page {
			at = identity(row) + sizeOf(row)
			if o, _ := p.origins.of(batch.RowID(row[partSlot].Int(), 0)); row[partSequence].Int() <= sent[o.name] {
				continue
			}
			part := []byte(row[partBytes].Str())
			h, err := batch.ReadHead(part)
			if err != nil || h.Sequence != sent[h.Origin]+1 { // a snapshot does without it
				return sent, ErrSnapshotNeeded
			}
			if err := send(part); err != nil {
				return sent, err
			}
			if within = !h.Last; h.Last {
				sent[h.Origin] = h.Sequence
			}
		}
	}
}

// readPage reads some parts before end: from the one at a place, or if that is negative from the first that follows after.
func (db *Database) readPage(ctx context.Context, after map[int64]int64, at, end int64) ([]rows.Row, error) {
	r, err := db.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if at < 0 {
		heads, err := firstParts(r, after)
		if err != nil {
			return nil, err
		} else if len(heads) < len(after) {
			return nil, errMoved
		}
		at = end
		for _, head := range heads {
			at = min(at, identity(head))
		}
	}
	scan := partBook.Scan()
	id := scan.Columns[len(partBook.Columns)].Ref()
	span := tree.And(tree.Test(tree.OpGe, id, tree.Int8(at)), tree.Test(tree.OpLt, id, tree.Int8(min(end, at+pageBytes))))
	page, err := store.Collect(r, scan.Filtered(span).Sorted([]tree.SortKey{{Expr: id}}))
	if err == nil && (len(page) == 0 || identity(page[0]) != at) {
		return nil, errMoved
	}
	return page, err
}
