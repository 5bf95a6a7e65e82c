package remote

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/partition"
)

// Survey says what an inventory is to hold.
type Survey struct {
	// Database and Table are names, or empty for all.
	Database string `json:"database,omitempty"`
	Table    string `json:"table,omitempty"`
	// Rows and Bytes ask for those figures, which take a reading of each table.
	Rows  bool `json:"rows,omitempty"`
	Bytes bool `json:"bytes,omitempty"`
}

// Inventory is what an operator has in its stores, each database as of one moment.
type Inventory struct {
	// Now is the operator's clock, in microseconds since 1970.
	Now int64 `json:"now"`
	// Tables are in the order of their databases' names, and then of their own.
	Tables []StoredTable `json:"tables"`
	// Failure is why some database could not be read.
	Failure *pgerr.Error `json:"failure,omitempty"`
}

// StoredTable is a table in an operator's store. The ledger may have dropped it a moment ago.
type StoredTable struct {
	tree.TableRef
	// Store is "sqlite" or "psql", or empty if a replica has yet to make the table.
	Store string `json:"store"`
	// Unpartitioned is the rows that lie in no partition.
	Unpartitioned Size `json:"unpartitioned"`
	// Partitions are in the order of their starts.
	Partitions []StoredPartition `json:"partitions,omitempty"`
}

// StoredPartition is one partition of a StoredTable.
type StoredPartition struct {
	Name string `json:"name"`
	partition.Key
	State partition.State `json:"state"`
	Size
}

// Size holds the figures that were asked for. Bytes counts rows, indexes and columnar copies.
type Size struct {
	Rows  int64 `json:"rows,omitempty"`
	Bytes int64 `json:"bytes,omitempty"`
}

// Total is the size of the whole table.
func (t StoredTable) Total() Size {
	total := t.Unpartitioned
	for _, p := range t.Partitions {
		total.Rows, total.Bytes = total.Rows+p.Rows, total.Bytes+p.Bytes
	}
	return total
}

// Keys lists those of the table's partitions.
func (t StoredTable) Keys() []partition.Key {
	keys := make([]partition.Key, len(t.Partitions))
	for i, p := range t.Partitions {
		keys[i] = p.Key
	}
	return keys
}

// Table finds a table, or gives nil.
func (v Inventory) Table(g tree.Generation) *StoredTable {
	for i := range v.Tables {
		if v.Tables[i].Generation == g {
			return &v.Tables[i]
		}
	}
	return nil
}

// Inventory asks an operator what it has. If the error is the inventory's Failure, the other databases are listed.
func (c Client) Inventory(ctx context.Context, operator ledger.Node, s Survey) (Inventory, error) {
	found, err := sendErrand(ctx, c, operator, inventory, errand{Survey: s}, false)
	if err == nil && found.Failure != nil {
		err = found.Failure
	}
	return found, err
}
