package batch

import (
	"github.com/zeebo/xxh3"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// A row's identity is the slot that a database gave its origin, and then counterBits that the origin counts.
const counterBits = 40

const (
	// MaxRows is how many rows an origin can number.
	MaxRows = 1 << counterBits
	// MaxSlots is how many origins a database can tell apart, below the identities of other programs' rows.
	MaxSlots = 1 << (62 - counterBits)
)

// RowID is the identity of an origin's nth row.
func RowID(slot, n int64) int64 { return slot<<counterBits | n }

// SplitRowID undoes RowID.
func SplitRowID(id int64) (slot, n int64) { return id >> counterBits, id & (MaxRows - 1) }

// OriginRows gives the first and the last identity of the origin that numbered a row.
func OriginRows(id int64) (first, last int64) { return id &^ (MaxRows - 1), id | (MaxRows - 1) }

// The values of a removal, each a bigint, as they cross the network.
const (
	RemovedSegment     = 0
	RemovedRow         = 1
	RemovedFingerprint = 2
)

// Removal names a row by where it lies and by the values that were read from it.
func Removal(segment, row types.Value, values rows.Row) rows.Row {
	return rows.Row{RemovedSegment: segment, RemovedRow: row, RemovedFingerprint: Fingerprint(values)}
}

// Fingerprint is a bigint that differs, but for one chance in 2^64, between rows that are not identical.
func Fingerprint(values rows.Row) types.Value {
	packed := make([]byte, 0, 256)
	for _, v := range values {
		packed = types.AppendPacked(packed, v)
	}
	return types.NewInt(int64(xxh3.Hash(packed)))
}
