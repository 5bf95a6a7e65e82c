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

// Stamp is a reading of a hybrid clock: microseconds since 1970, but later than the stamps that were seen before it.
type Stamp int64

// maxDrift is how far a stamp may be ahead of the wall clock and still be followed. One that is further comes from a clock that is or was wrong.
const maxDrift = time.Minute

func (s Stamp) believable(now time.Time) bool { return s <= Stamp(now.Add(maxDrift).UnixMicro()) }

// Next is the stamp that follows s when the wall clock reads now.
func (s Stamp) Next(now time.Time) Stamp {
	if !s.believable(now) {
		s = 0
	}
	return max(s+1, Stamp(now.UnixMicro()))
}

// Seeing is the clock's reading after a peer's stamp has arrived.
func (s Stamp) Seeing(peer Stamp, now time.Time) Stamp {
	if !peer.believable(now) {
		return s
	}
	return max(s, peer)
}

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

// Column is a column as the batch's writer knew it. Its JSON form is stored.
type Column struct {
	ID   tree.AttrID `json:"id"`
	Type types.Type  `json:"type"`
}
