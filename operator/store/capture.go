package store

import (
	"errors"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

var (
	// CapturedBook has an entry for each row that another program has touched, in the store's own order.
	CapturedBook = Table{Name: OwnPrefix + "captured", Columns: []Column{
		{Name: "table_id", Type: types.Int8}, {Name: "segment_id", Type: types.Int8}, {Name: "identity", Type: types.Int8}, {Name: "touch", Type: types.Int8},
	}}
	// UnreadableBook keeps the values that Salvage has taken out of their rows.
	UnreadableBook = Table{Name: OwnPrefix + "unreadable", Columns: []Column{
		{Name: "table_name", Type: types.Text}, {Name: "identity", Type: types.Int8}, {Name: "column_name", Type: types.Text},
		{Name: "value", Type: types.Text}, {Name: "reason", Type: types.Text},
	}}
)

// Touch is what another program did to a row. Of several, the greatest tells.
type Touch int64

// The touches, which are stored. A Challenged row has gone if the statement that met its key said OR REPLACE.
const (
	Challenged Touch = 0
	Written    Touch = 1
	Deleted    Touch = 2
)

// IdentityIsOurs is why a captured table refuses a statement.
const IdentityIsOurs = "the column " + RowColumn + " identifies a row to its replicas, and cannot be set; leave it out"

// Captured is a physical table whose changes by other programs enter CapturedBook.
type Captured struct {
	Table, Segment int64
	Name           string
	// Keys are the columns of its unique indexes.
	Keys [][]Column
}

// Captor is the part of a Writer that follows other programs' writes, so that they can replicate.
type Captor interface {
	// Capture begins to follow a table, or takes note of other keys. A column of a key that it knows cannot be dropped.
	Capture(c Captured) error
	// Release ends that. Dropping a table needs no call.
	Release(c Captured) error
	// CaptureStrays enters the rows whose identities are not from first to last.
	CaptureStrays(c Captured, first, last int64) error
	// MoveSerial has a guard's serial numbers go on from below start, unless they have reached limit.
	MoveSerial(guard, limit, start int64) error
	// Renumber gives each row of from the identity at its position in to. It passes over one that another program has locked.
	Renumber(table string, from, to []int64) error
	// Salvage gives the whole rows with these distinct identities. A value that cannot be read moves to UnreadableBook, and leaves NULL.
	Salvage(t Table, ids []int64) ([]rows.Row, error)
	// SetApart moves one value in that way.
	SetApart(table string, id int64, column, reason string) error
}

// Salvager implements Salvage.
type Salvager struct {
	// Read must leave the transaction usable if it meets an Unreadable value.
	Read   func(ids []int64) ([]rows.Row, error)
	Captor Captor
	Table  string
}

// Salvage narrows a reading that fails down to the rows at fault.
func (s Salvager) Salvage(ids []int64) ([]rows.Row, error) {
	var moved []string
	for {
		found, err := s.Read(ids)
		cause, _ := errors.AsType[*pgerr.Error](err)
		if cause == nil || cause.Code != pgerr.DataException || cause.Column == "" || slices.Contains(moved, cause.Column) {
			return found, err
		}
		if half := len(ids) / 2; half > 0 {
			if found, err = s.Salvage(ids[:half]); err != nil {
				return nil, err
			}
			rest, err := s.Salvage(ids[half:])
			return append(found, rest...), err
		}
		if err := s.Captor.SetApart(s.Table, ids[0], cause.Column, cause.Detail); err != nil {
			return nil, err
		}
		moved = append(moved, cause.Column)
	}
}
