// Package schema holds the typed definitions that the ledger carries and the
// stores follow: tables, views and partition rules. Their JSON form is stored.
package schema

import (
	"slices"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Table is one revision of a table's definition. It is never changed once shared.
type Table struct {
	Database   string          `json:"database"`
	Name       string          `json:"name"`
	Generation tree.Generation `json:"generation"`
	Columns    []Column        `json:"columns"`
	// Dropped lists the columns that this generation once had, so that no ID is used twice.
	Dropped []tree.AttrID `json:"dropped,omitempty"`
	Indexes []Index       `json:"indexes,omitempty"`
	Checks  []Check       `json:"checks,omitempty"`
	// Registered marks another program's table, which lies in the stores under these very names and is only read.
	Registered bool `json:"registered,omitempty"`
}

// Column is a table's column.
type Column struct {
	ID      tree.AttrID `json:"id"`
	Name    string      `json:"name"`
	Type    types.Type  `json:"type"`
	NotNull bool        `json:"not_null,omitempty"`
	Default *tree.Expr  `json:"default,omitempty"`
	// Missing is the column's value in rows that were stored before it was added.
	Missing types.Value `json:"missing,omitzero"`
	Serial  Serial      `json:"serial,omitempty"`
	// Key is the JSON key that feeds a column which arriving data made. It is nil for one that was declared.
	Key *string `json:"key,omitempty"`
}

// Serial says how a column that numbers itself was declared.
type Serial string

// The ways to declare a column that numbers itself.
const (
	SerialType        Serial = "serial"
	IdentityByDefault Serial = "by default"
	IdentityAlways    Serial = "always"
)

// Index is an index, or the key that a unique one enforces. A key holds within one cluster.
type Index struct {
	Name    string        `json:"name"`
	Columns []IndexColumn `json:"columns"`
	Unique  bool          `json:"unique,omitempty"`
	Primary bool          `json:"primary,omitempty"`
	// Constraint is set for a PRIMARY KEY or UNIQUE constraint, which DROP INDEX may not remove.
	Constraint bool `json:"constraint,omitempty"`
}

// Keyable reports whether every store can hold a column of type t unique. It must tell that values are equal even if they are spelt differently.
func Keyable(t types.Type) bool {
	return t.Canonical() || t.IsFloat() || t.Is(types.KindNumeric, types.KindBpchar)
}

// IndexColumn is one column of an index.
type IndexColumn struct {
	ID         tree.AttrID `json:"id"`
	Descending bool        `json:"descending,omitempty"`
	// NullsMoved is NULLS FIRST when ascending and NULLS LAST when descending. It is only shown: stores keep their own order.
	NullsMoved bool `json:"nulls_moved,omitempty"`
}

// Check is a CHECK constraint. In Expr, column n reads the table's column Reads[n-1].
type Check struct {
	Name  string        `json:"name"`
	Expr  *tree.Expr    `json:"expr"`
	Reads []tree.AttrID `json:"reads,omitempty"`
}

// Same reports whether two checks ask the same of a row.
func (c Check) Same(o Check) bool { return slices.Equal(c.Reads, o.Reads) && c.Expr.Equal(o.Expr) }

// Ref names t in a tree.
func (t *Table) Ref() *tree.TableRef {
	return &tree.TableRef{Database: t.Database, Name: t.Name, Generation: t.Generation}
}

// Position finds a column by its ID, or gives -1.
func (t *Table) Position(id tree.AttrID) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.ID == id })
}

// Named finds a column's position by its name, or gives -1.
func (t *Table) Named(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// Keys lists the unique indexes.
func (t *Table) Keys() []Index {
	return slices.DeleteFunc(slices.Clone(t.Indexes), func(x Index) bool { return !x.Unique })
}

// KeysSince lists the keys that an earlier revision did not have.
func (t *Table) KeysSince(old *Table) []Index {
	return slices.DeleteFunc(t.Keys(), func(key Index) bool {
		return slices.ContainsFunc(old.Keys(), func(had Index) bool { return slices.Equal(had.Columns, key.Columns) })
	})
}

// Positions lists where the columns of an index stand in t.
func (t *Table) Positions(x Index) []int {
	positions := make([]int, len(x.Columns))
	for i, c := range x.Columns {
		positions[i] = t.Position(c.ID)
	}
	return positions
}

// Has reports whether the index covers a column.
func (x Index) Has(id tree.AttrID) bool {
	return slices.ContainsFunc(x.Columns, func(c IndexColumn) bool { return c.ID == id })
}

// Clone is a copy of t whose lists can be changed.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns, c.Dropped = slices.Clone(t.Columns), slices.Clone(t.Dropped)
	c.Indexes, c.Checks = slices.Clone(t.Indexes), slices.Clone(t.Checks)
	return &c
}
