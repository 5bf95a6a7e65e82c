// Package render writes a linear tree over one table as one SELECT for a store. It
// holds what SQLite's and PostgreSQL's SQL share; a Dialect supplies the rest.
//
// It is an allow-list: what a dialect does not vouch for as meaning exactly the
// same is refused, and is then computed by the operator's engine.
package render

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// RowColumn is the column in which every stored table numbers its rows.
const RowColumn = "_row"

// Dialect is one store's SQL.
type Dialect interface {
	// Table is how a FROM clause names a table.
	Table(name string) string
	// Orders reports whether values of t sort there as they do in PostgreSQL, and
	// Equates whether two values of exactly the type t are equal there when they are in PostgreSQL.
	Orders(t types.Type) bool
	Equates(t types.Type) bool
	// Constant writes a value, as a literal or by adding a parameter to s.
	Constant(s *Statement, t types.Type, v types.Value) string
	// Stored writes a column of type t, and Computed any other expression, so that it has t's type and collation.
	Stored(column string, t types.Type) string
	Computed(sql string, t types.Type) string
	// Cast is the template of a cast, or "" if there is none.
	Cast(e *tree.Expr, zone *datetime.Zone) string
	// Form is an entry's form in this dialect, or nil.
	Form(f *function.Function) function.Form
	// NoLimit is the LIMIT that keeps every row.
	NoLimit() string
	// Address is what locates a row of the table t within one statement, and Addressed tests that a query gives it.
	Address() string
	Addressed(query string) string
	// Seek tests that a column equals a value, in a way that leads to an index that begins with the column.
	Seek(column, value string) string
}

// Quote writes an identifier.
func Quote(name string) string { return identifier.DoubleQuoted(name) }

// InUTC reports whether a zone's clock is always UTC's, as a store's is.
func InUTC(zone *datetime.Zone) bool {

	offset, fixed := zone.Fixed()
	return fixed && offset == 0
}
