// Package database keeps a node's tables in one store.
package database

import (
	"context"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

var errUnbuilt = pgerr.Unsupported("storing")

// Database is one logical database. It is safe for concurrent use.
type Database struct{}

// Open takes over s, also when it fails, for the node with that identity. It refuses another node's database.
// A store comes from a store.Location: sqlite.Folder(dir), or postgres.Server{URL: url}.
func Open(ctx context.Context, s store.Store, owner string) (*Database, error) {
	return nil, errUnbuilt
}

// Close closes the store. Snapshots must have been closed.
func (db *Database) Close() error { return errUnbuilt }

// Kind names the store: "sqlite" or "psql".
func (db *Database) Kind() string { return "" }

// Tables lists the definitions that the stored tables follow.
func (db *Database) Tables() []*schema.Table { return nil }

// Define creates a table or brings it in line with def. It costs microseconds if nothing differs.
// Names and indexes follow def. A column goes only once def lists it as dropped, and never narrows.
func (db *Database) Define(ctx context.Context, def *schema.Table) error { return errUnbuilt }

// Drop removes a table with its partitions and counters, if it is here.
func (db *Database) Drop(ctx context.Context, g tree.Generation) error { return errUnbuilt }

// Change is what a commit does to one table: Truncate, then Removed, then Added. Either source may be nil.
// They are read while other writers wait, perhaps more than once, so they must not wait or call the database.
type Change struct {
	// Table lays out the rows. If the table or a column of it is not stored yet, it is added.
	Table        *schema.Table
	Partitioning *schema.Partitioning
	Truncate     bool
	// Removed gives rows made by Removal, each once.
	Removed rows.Source
	// Added gives rows of Table's columns. The new form of a removed row has one more value, its AttrRow; NULL there means a new row.
	Added rows.Source
}

// Removal names a row to remove by its AttrSegment and AttrRow, and the values that were read of all its table's columns.
// It is three bigints.
func Removal(segment, row types.Value, values rows.Row) rows.Row { return nil }

// Commit applies the changes as one durable batch. A removed row that has gone or changed gives 40001,
// and a duplicate key 23505 with the row's ordinal in its Added. Only after 08007 is the outcome unknown.
func (db *Database) Commit(ctx context.Context, changes ...Change) error { return errUnbuilt }

// Reserve takes count numbers, which count from 1, from a column's durable counter and gives the first.
func (db *Database) Reserve(ctx context.Context, g tree.Generation, column tree.AttrID, count int64) (int64, error) {
	return 0, errUnbuilt
}

// RestartCounters makes a table's counters begin at 1 again.
func (db *Database) RestartCounters(ctx context.Context, g tree.Generation) error { return errUnbuilt }

// Supports reports whether the store computes e exactly.
func (db *Database) Supports(e *tree.Expr, zone *datetime.Zone) bool { return false }

// SupportsCall reports whether the store computes an aggregate exactly.
func (db *Database) SupportsCall(call tree.GroupCall, zone *datetime.Zone) bool { return false }

// CanRun reports whether Snapshot.Run takes q. Beyond its expressions, that depends on its shape, group keys, sort keys and limits.
func (db *Database) CanRun(q *tree.Rel, zone *datetime.Zone) bool { return false }

// Segment is a physical part of a table: its base table, or a partition.
type Segment struct {
	// ID is its rows' AttrSegment. It is positive, and never used again.
	ID   int64
	Name string
	// Partition is false for the base table.
	Partition bool
	// Column, unless it is empty, has in every row a value from From up to but not including To, which have its type.
	Column   tree.AttrID
	From, To types.Value
}

// Snapshot is one state of the database. Any number of goroutines may use it, and its streams may be open at once.
type Snapshot struct{}

// Snapshot begins a reading, which the end of ctx interrupts.
func (db *Database) Snapshot(ctx context.Context) (*Snapshot, error) { return nil, errUnbuilt }

// Close ends the snapshot and its streams. It may be called twice.
func (s *Snapshot) Close() {}

// Segments lists a table's base table and then its partitions by their start, or nothing if it is not stored here.
func (s *Snapshot) Segments(g tree.Generation) []Segment { return nil }

// Run computes q over one segment, and also gives the SQL that ran. The tree is a Scan under any of Filter, Aggregate, Sort and
// Limit in that order, with Projects anywhere. An attribute that is not stored, such as AttrCluster, reads as its Missing.
func (s *Snapshot) Run(segment Segment, q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	return nil, "", errUnbuilt
}

// Lookup gives, for each of probes, which are rows of def, the stored row that has the same key, or nil.
// A stored row is def's columns, then its AttrSegment and its AttrRow.
func (s *Snapshot) Lookup(def *schema.Table, key schema.Index, probes []rows.Row) ([]rows.Row, error) {
	return nil, errUnbuilt
}

// Duplicate is PostgreSQL's error for a row of def whose key another row has.
func Duplicate(def *schema.Table, key schema.Index, row rows.Row) *pgerr.Error { return errUnbuilt }
