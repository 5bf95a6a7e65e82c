package database

import (
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/batch"
)

// admit gives those of a peer's whole rows that go to the table's segments.
func (tx *transaction) admit(_ *table, _ *schema.Partitioning, whole []rows.Row) ([]rows.Row, error) {
	return whole, nil
}

// takeAside removes the set-aside rows that are in wanted, from the book and from wanted.
func (tx *transaction) takeAside(*table, *batch.Set) error { return nil }

// dropAside removes the set-aside rows that go with what this writer is about to drop or clear, and adds them to gone.
func (tx *transaction) dropAside(_ *table, _ batch.Target, _ *batch.Set) error { return nil }

// settleKeys follows every effect on a table, which may no longer be stored.
func (tx *transaction) settleKeys(tree.Generation) error { return nil }
