package ledger

import (
	"slices"

	"tributary/dialect/pgerr"
)

// The databases that every node has for itself. They are in no ledger, which only keeps their names free.
const (
	// BatchDatabase shows an operator's log of batches.
	BatchDatabase = "almgm"
	// PolicyDatabase shows the node's copy of the ledger.
	PolicyDatabase = "blockchain"
	// ResultDatabase holds the results that queries have kept.
	ResultDatabase = "system_query"
)

// LocalDatabases lists them by name.
var LocalDatabases = []string{BatchDatabase, PolicyDatabase, ResultDatabase}

// IsLocal reports whether a database is one of LocalDatabases.
func IsLocal(database string) bool { return slices.Contains(LocalDatabases, database) }

// RefuseLocal gives the error for an attempt to make, drop or add to one of LocalDatabases, and nil for any other database.
func RefuseLocal(database string) error {
	if !IsLocal(database) {
		return nil
	}
	return pgerr.New(pgerr.ReservedName, "database %q is built into every node, and cannot be created, changed or dropped", database)
}
