package database

import (
	"context"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/spool"
	"tributary/operator/batch"
)

// arrival is a peer's snapshot, whole and checked.
type arrival struct {
	exportHead
	// names are the origins by the sender's slots, and live marks its identities.
	names map[int64]batch.Origin
	live  *marks
	// pieces holds the kind and the body of each that is not in the fields above.
	pieces *spool.Spool
}

func newArrival(tempDir string) *arrival {
	return &arrival{names: map[int64]batch.Origin{}, live: newMarks(tempDir), pieces: spool.New(tempDir)}
}

func (a *arrival) close() {
	a.live.close()
	a.pieces.Close()
}

func (a *arrival) receive(ctx context.Context, from pieceReader) error {
	kind, body, err := from.read()
	if err != nil {
		return err
	}
	if a.exportHead, err = readJSON[exportHead](body); err != nil || kind != pieceHead {
		return errDamagedSnapshot
	}
	for name, slot := range a.Slots {
		a.names[slot] = name
	}
	for ctx.Err() == nil {
		switch kind, body, err = from.read(); {
		case err != nil:
		case kind == pieceEnd:
			return a.live.err
		case kind == pieceLive:
			err = a.markLive(body)
		default:
			err = a.pieces.Append([]rows.Row{{types.NewInt(int64(kind)), types.NewStr(string(body))}})
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (a *arrival) markLive(body []byte) error {
	runs, err := readRows(body, 2)
	for _, run := range runs {
		first, last := run[0].Int(), run[1].Int()
		slot, counter := batch.SplitRowID(first)
		if first < 0 || last < first || last-first > a.Seen[a.names[slot]].Rows-counter {
			return errDamagedSnapshot
		}
		for id := first; id <= last; id++ {
			a.live.add(id)
		}
	}
	return err
}

// removed reports whether the sender has had a row, and no longer has it.
func (a *arrival) removed(name batch.Origin, counter int64) bool {
	reach, known := a.Seen[name]
	return known && counter <= reach.Rows && !a.live.has(batch.RowID(a.Slots[name], counter))
}
