// Package history judges what clients were told against what they read and what the replicas hold in the end.
// It knows nothing of nodes or SQL.
//
// The workload is shaped so that any answer can be judged. Rows come in batches, which are inserted, updated and
// deleted whole. A batch has the ID of the write that inserted it, and its version is the ID of the write that
// last set its rows. An update moves an amount between two of the rows, so that they always add up to zero.
package history

import (
	"fmt"
	"slices"
)

// History is the record of a run. Its times are ticks of one counter.
type History struct {
	// Writes are in the order in which they began, and each has its index as its ID.
	Writes []Write
	Reads  []Read
	// Replicas has what each replica holds once the faults are over and replication has come to rest.
	Replicas []Replica
}

// Outcome is what a writer was told.
type Outcome string

// The outcomes.
const (
	Acknowledged Outcome = "acknowledged"
	Refused      Outcome = "refused"
	Unknown      Outcome = "unknown"
)

// Action is what a statement does to a batch.
type Action string

// The actions.
const (
	Insert Action = "insert"
	Update Action = "update"
	Delete Action = "delete"
)

// Batch names the rows that one write put in one table.
type Batch struct {
	Table string
	ID    int
}

func (b Batch) String() string { return fmt.Sprintf("batch %d of %s", b.ID, b.Table) }

// Effect is one statement of a write.
type Effect struct {
	Action Action
	Batch  Batch
	// Rows is the count that the statement reported or, if it reported none, the size of the batch.
	Rows int
	// Key is the unique key of an inserted batch of one row, or 0 in a table with no key.
	Key int
}

// Write is a transaction on one cluster.
type Write struct {
	ID int
	// Session is the connection, which ends with its first fault. It is 0 for a write that follows no other.
	Session    int
	Cluster    string
	Start, End int64
	Effects    []Effect
	Outcome    Outcome
	// Copies is how many replicas had to hold it, and MostHolders how many can have, as found just after it was acknowledged.
	Copies, MostHolders int
	// Kind and Note describe it to whoever reads a verdict.
	Kind, Note string
}

// blind reports whether the write only adds rows to tables with no key. Such a one goes on
// at another replica without waiting for its session's earlier writes.
func (w Write) blind() bool {
	return !slices.ContainsFunc(w.Effects, func(e Effect) bool { return e.Action != Insert || e.Key != 0 })
}

func (w Write) String() string {
	return fmt.Sprintf("write %d (%s, session %d, %s, %s)", w.ID, w.Kind, w.Session, w.Outcome, w.Note)
}

// Group sums up the rows of a batch in an answer.
type Group struct {
	Batch
	Node                      string
	Rows, DistinctRows        int
	LeastVersion, MostVersion int
	Amount, Key               int
}

// Read is what one statement gave of one cluster.
type Read struct {
	Session    int
	Cluster    string
	Start, End int64
	// From is the least batch ID that it asked for. It must not part two batches of one key.
	From   int
	Groups []Group
	Note   string
}

// Replica is all the rows of one operator.
type Replica struct {
	Node, Cluster string
	Groups        []Group
	// SetAside has the batches whose key went to another.
	SetAside []Batch
}

// Rule is a promise that a history can break.
type Rule string

// The rules.
const (
	Lost        Rule = "a write is lost"
	Doubled     Rule = "rows are doubled"
	Torn        Rule = "a write is there in part"
	Phantom     Rule = "rows are there that were not stored"
	OutOfOrder  Rule = "a write is there without an earlier one of its session"
	Stale       Rule = "a session misses its own write"
	Mixed       Rule = "an answer mixes replicas"
	KeyBroken   Rule = "a unique key does not have one row"
	TooFewHold  Rule = "a write was acknowledged by too few replicas"
	Diverged    Rule = "replicas differ"
	Meaningless Rule = "too little succeeded"
)

// Violation is a broken rule, with the evidence.
type Violation struct {
	Rule     Rule
	Evidence string
}

func (v Violation) String() string { return string(v.Rule) + ": " + v.Evidence }
