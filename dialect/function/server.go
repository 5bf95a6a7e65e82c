package function

import (
	"context"
	"time"
)

// Server is what a session can find out about its network, and do to its node's other sessions.
type Server interface {
	// RelationSize gives the bytes in those parts of a relation. An index's own entries are its StoredRows.
	RelationSize(ctx context.Context, relation uint32, parts Storage) (bytes int64, exists bool, err error)
	// DatabaseSize gives the bytes in the database that has that name or that OID.
	DatabaseSize(ctx context.Context, name string, oid uint32) (bytes int64, exists bool, err error)
	// Cancel stops a session's statement, and reports whether there is such a session.
	Cancel(processID int32) (bool, error)
	// Terminate ends a session. It reports whether there was one and, unless wait is 0, whether it had ended within that time.
	Terminate(ctx context.Context, processID int32, wait time.Duration) (bool, error)
}

// Storage is a set of the parts in which a table is kept.
type Storage int

// The parts of a table, whose numbers cross the network.
const (
	StoredRows    Storage = 1
	StoredCopies  Storage = 2
	StoredIndexes Storage = 4
)
