package database

import (
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/partition"
	"tributary/operator/store"
)

func (tx *transaction) admit(g tree.Generation, s *segment, whole []rows.Row) error {
	return tx.Insert(tx.catalog.tables[g].physical(s), whole)
}

func (tx *transaction) takeAside(tree.Generation, []int64) ([]int64, error) { return nil, nil }
func (tx *transaction) vacated(tree.Generation, []int64) error              { return nil }
func (tx *transaction) vacatedAll(tree.Generation) error                    { return nil }

func eachAside(store.Reader, *table, func(partition.Key, []rows.Row) error) error { return nil }
