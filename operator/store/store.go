// Package store is the interface to one logical database as it lies in SQLite or
// PostgreSQL. It knows plain tables by their physical names, and nothing of
// generations, partitions or batches, which package database builds on it.
//
// Every table has one column beyond those declared, RowColumn, which holds the
// row's identity. Whole rows go in and come out with it as their last value.
package store

import (
	"context"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// RowColumn is the name of the bigint column that identifies a row.
const RowColumn = render.RowColumn

// ForeignRows is where the identities of rows that other programs insert begin. Ours are below it.
const ForeignRows int64 = 1 << 62

// Location is where logical databases are kept: a folder, or a PostgreSQL server.
type Location interface {
	// Open opens a database, and creates it if it is missing.
	Open(ctx context.Context, name string) (Store, error)
	Exists(ctx context.Context, name string) (bool, error)
	// Remove deletes a closed database. It leaves one that Open did not create, if it can tell.
	Remove(ctx context.Context, name string) error
	Place(name string) Place
}

// The kinds of store.
const SQLite, Postgres = "sqlite", "psql"

// Place says where a database is, and holds no password.
type Place struct {
	Kind string
	// Address is a file's path, or HOST:PORT/DATABASE.
	Address string
}

// Same reports whether two places are plainly one.
func (p Place) Same(o Place) bool {
	plain := func(address string) string {
		if rest, local := strings.CutPrefix(address, "localhost:"); local {
			return "127.0.0.1:" + rest
		}
		return address
	}
	return p.Kind == o.Kind && plain(p.Address) == plain(o.Address)
}

// Store is one logical database. It is safe for concurrent use.
type Store interface {
	Traits() Traits
	// Snapshot begins a reading, which sees the state as of its first query. The end of ctx interrupts it.
	Snapshot(ctx context.Context) (Snapshot, error)
	// Write runs change in a transaction that is durable once Write returns nil, and has
	// no effect otherwise, unless the error is 08007. Calls take turns.
	Write(ctx context.Context, change func(Writer) error) error
	// Vacate drops the tables that we made, all or none, from a database that is to stay. Only Close may follow.
	Vacate(ctx context.Context, tables []string) error
	// Close frees the store. Its snapshots must have been closed.
	Close() error
}

// Traits are the ways in which stores differ.
type Traits struct {
	// Name is SQLite or Postgres.
	Name    string
	Dialect render.Dialect
	// MaxName is the most bytes in the name of a table or an index.
	MaxName int
	// StableSchema says that a snapshot still reads a table rightly after it was altered, cleared or dropped.
	StableSchema bool
	// Watches says that its snapshots are RangeReaders, and its writers RangeWriters.
	Watches bool
	// Lax says that another program's table may hold any value in any column, and that names have no case.
	Lax bool
}

// Table is a physical table.
type Table struct {
	Name    string
	Columns []Column
	// Defaulted names, for CreateTable, the columns that a Guard is going to fill.
	Defaulted []string
}

// Column is a physical column.
type Column = types.Field

// Index is a physical index.
type Index struct {
	Name    string
	Columns []IndexColumn
	Unique  bool
}

// IndexColumn is one column of an index.
type IndexColumn struct {
	Name       string
	Type       types.Type
	Descending bool
}

// Reader reads one state of the database.
type Reader interface {
	// Query runs a tree that the store's dialect can render, in which the Scan names a
	// physical table and its attributes physical columns. It also gives the SQL that ran.
	Query(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error)
	// Find gives the whole rows whose columns at those positions equal one of keys,
	// in any order. The keys are distinct and hold no NULL.
	Find(t Table, positions []int, keys []rows.Row) ([]rows.Row, error)
}

// Snapshot is a Reader for any number of goroutines, whose streams may be open at once.
type Snapshot interface {
	Reader
	ForeignReader
	// Size is the bytes that a table, without its indexes, or an index takes. TotalSize is those of the whole database.
	Size(name string) (int64, error)
	TotalSize() (int64, error)
	// Close ends the streams that are still open. It may be called twice.
	Close()
}

// Writer is a transaction, which reads its own writes. After an error it can only be given up.
type Writer interface {
	Reader
	Guardian
	Captor
	// Insert adds whole rows. One that breaks a unique index gives 23505.
	Insert(t Table, chunk []rows.Row) error
	// Put adds a whole row, or replaces the one with its identity.
	Put(t Table, row rows.Row) error
	// Delete removes the rows with these identities, and gives those that there were, whole and in any order.
	Delete(t Table, ids []int64) ([]rows.Row, error)
	Clear(table string) error

	// Taken reports whether a new table or index could not have that name.
	Taken(name string) (bool, error)
	CreateTable(t Table) error
	RenameTable(from, to string) error
	DropTable(name string) error
	// AddColumn gives the rows that are already there the value missing.
	AddColumn(table string, c Column, missing types.Value) error
	RenameColumn(table, from, to string) error
	// RetypeColumn casts a column that no index covers.
	RetypeColumn(table string, c Column, to types.Type) error
	// DropColumn removes a column that no index covers.
	DropColumn(table, name string) error
	// CreateIndex gives 23505 if a unique index meets duplicates.
	CreateIndex(table string, x Index) error
	DropIndex(name string) error
}

// Image is a whole database as it was at one moment, with other programs' tables. Writes go on while it is held.
type Image interface {
	// Save writes it to a new file, in the store's own form.
	Save(ctx context.Context, path string) error
	// Close may be called twice.
	Close()
}
