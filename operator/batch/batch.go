// Package batch is the unit of writing: effects on identified rows, never SQL. A batch
// names generations and column IDs, so it means the same after a rename, and nothing to a
// table that was dropped and made again. Its rows are streams, so it can be of any size.
package batch

import (
	"crypto/rand"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/partition"
)

// Origin is one run of one writer. It is random, so a restored or cloned disk never repeats one.
type Origin string

// NewOrigin makes an origin that has not been used.
func NewOrigin() Origin { return Origin(rand.Text()) }

// Vector says how many batches of each origin have been applied.
type Vector map[Origin]int64

// Stamp is a reading of a hybrid clock: microseconds since 1970, but later than every stamp before it.
type Stamp int64

// Next is the stamp that follows s when the wall clock reads now.
func (s Stamp) Next(now time.Time) Stamp { return max(s+1, Stamp(now.UnixMicro())) }

// Batch is applied whole or not at all. An origin's batches count from 1, without gaps.
type Batch struct {
	Origin   Origin
	Sequence int64
	Stamp    Stamp
	Effects  []Effect
}

// Effect is what a batch does to one table: Truncate, then Partitions, then Removed, then Added. Either source may be nil.
// An update is a removal and an addition with the same identity.
type Effect struct {
	Generation   tree.Generation
	Columns      []Column
	Partitioning *schema.Partitioning
	Truncate     bool
	// Partitions are dropped whole.
	Partitions []partition.Key
	// Discard removes the table from the cluster, and comes with nothing else.
	Discard bool
	// Removed gives rows made by Removal.
	Removed rows.Source
	// Added gives the values of Columns and then the row's identity.
	Added rows.Source
	// Answer, if it is set, replaces the table's last from the same source.
	Answer *Answer
}

// Column is a column as the batch's writer knew it.
type Column struct {
	ID   tree.AttrID
	Type types.Type
}
