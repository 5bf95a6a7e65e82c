package batch

import (
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/partition"
)

// Range is the rows that an origin numbered from First to Last. That is how identities travel, as slots are each database's own.
type Range struct {
	Origin      Origin
	First, Last int64
}

// Kind tells steps apart. Its values are stored.
type Kind byte

// An effect is a Targeted step, then any Removed, then any Added and Updated, then perhaps an Answered. A batch is effects and then an Ended.
const (
	Targeted Kind = 1
	Removed  Kind = 2
	Added    Kind = 3
	Updated  Kind = 4
	Answered Kind = 5
	Ended    Kind = 6
)

// Step is a bounded piece of what a batch really did, as the log keeps it and replicas get it.
type Step struct {
	Kind   Kind
	Target *Target
	// Ranges are the rows that are Removed, or the identities of Rows, in their order.
	Ranges []Range
	// Rows have the values of the target's columns. A Decoder gives each one more, which is NULL, and an Encoder ignores any more.
	Rows []rows.Row
	// Stamps are those of the versions of Updated rows.
	Stamps []Stamp
	// Answer has counters in FirstRow and LastRow.
	Answer *Answer
	// An Ended step has the batch's Stamp, and the highest counter that its origin has used.
	Stamp   Stamp
	LastRow int64
}

// Target is the table that the following steps are about. Its JSON form is stored.
type Target struct {
	Generation   tree.Generation      `json:"generation"`
	Columns      []Column             `json:"columns,omitempty"`
	Partitioning *schema.Partitioning `json:"partitioning,omitempty"`
	// These say what the writer dropped. A replica drops as much of it as the Removed steps leave empty.
	Truncated  bool            `json:"truncated,omitempty"`
	Discarded  bool            `json:"discarded,omitempty"`
	Partitions []partition.Key `json:"partitions,omitempty"`
	// Near are the segments in which the writer found the rows that it removed or updated. The zero key is the base table.
	Near []partition.Key `json:"near,omitempty"`
}
