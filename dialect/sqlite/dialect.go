// Package sqlite is how values lie in SQLite, and the allow-list of what means
// exactly the same there as in PostgreSQL. The stored forms are a format that
// other programs read, and they are chosen so that plain comparisons, and
// therefore indexes, are right for the types that queries filter on.
package sqlite

import (
	"encoding/hex"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/render"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// maxParams is where constants start to be literals: SQLite takes quadratic time over numbered parameters.
const maxParams = 100

// Dialect is SQLite's SQL.
type Dialect struct{}

// Table implements render.Dialect.
func (Dialect) Table(name string) string { return render.Quote(name) }

// NoLimit implements render.Dialect.
func (Dialect) NoLimit() string { return "-1" }

// Address implements render.Dialect.
func (Dialect) Address() string { return "t." + render.RowColumn }

// Addressed implements render.Dialect.
func (d Dialect) Addressed(query string) string { return d.Address() + " IN (" + query + ")" }

// Seek implements render.Dialect.
func (Dialect) Seek(column, value string) string { return column + " = " + value }

// Form implements render.Dialect.
func (Dialect) Form(f *function.Function) function.Form { return f.SQLite }

// Orders implements render.Dialect.
func (Dialect) Orders(t types.Type) bool {
	return render.Storable(t) && !t.Array && !t.Is(types.KindNumeric, types.KindInterval, types.KindJSON, types.KindJSONB)
}

// Equates implements render.Dialect. Where equal values are identical, so is their text,
// except in an array, which stays as another program spelt it.
func (d Dialect) Equates(t types.Type) bool {
	return d.Orders(t) || render.Storable(t) && !t.Array && t.Comparable() && t.Canonical()
}

// Constant implements render.Dialect.
func (d Dialect) Constant(s *render.Statement, t types.Type, v types.Value) string {
	switch class := ClassOf(t); {
	case v.IsNull():
		return "NULL"
	case len(s.Params) < maxParams || class == Real: // SQLite does not read every decimal to the nearest float
		s.Params = append(s.Params, render.Param{Type: t, Value: v})
		return d.Stored("?"+strconv.Itoa(len(s.Params)), t)
	case class == Integer: // bare, it would be a position in GROUP BY and ORDER BY
		return "CAST(" + strconv.FormatInt(v.Int(), 10) + " AS INTEGER)"
	case class == Blob:
		return "x'" + hex.EncodeToString([]byte(v.Str())) + "'"
	}
	return d.Stored("'"+strings.ReplaceAll(string(TextWriter(t)(nil, v)), "'", "''")+"'", t)
}

// Stored implements render.Dialect. RTRIM ignores trailing spaces, as char(n) does.
func (Dialect) Stored(column string, t types.Type) string {
	if t.Is(types.KindBpchar) {
		return "(" + column + " COLLATE RTRIM)"
	}
	return column
}

// Computed implements render.Dialect. A collation named anywhere inside would otherwise hold for the whole.
func (d Dialect) Computed(sql string, t types.Type) string {
	if ClassOf(t) == Text && !t.Is(types.KindBpchar) && strings.Contains(sql, "COLLATE") {
		return "((" + sql + ") COLLATE BINARY)"
	}
	return d.Stored("("+sql+")", t)
}

// Cast implements render.Dialect.
func (Dialect) Cast(e *tree.Expr, zone *datetime.Zone) string {
	from, to := e.Args[0].Type, e.Type
	switch {
	case SameForm(from, to), isTimestamp(from) && isTimestamp(to) && !to.Sized && render.InUTC(zone):
		return "$1"
	case from.IsInteger() && to.Is(types.KindFloat8):
		return "CAST($1 AS REAL)"
	}
	return ""
}

func isTimestamp(t types.Type) bool { return t.Is(types.KindTimestamp, types.KindTimestamptz) }

// SameForm reports whether every value of one type casts to the other and is stored alike as either.
func SameForm(from, to types.Type) bool {
	switch {
	case from.Equal(to), from.Bare().Equal(to):
		return true
	case from.IsInteger():
		return to.Is(types.KindInt8) || from.Is(types.KindInt2) && to.Is(types.KindInt4)
	case from.Is(types.KindText, types.KindVarchar) && to.Is(types.KindText, types.KindVarchar):
		return !to.Sized || from.Sized && from.Size <= to.Size
	}
	return from.Is(types.KindFloat4) && to.Is(types.KindFloat8)
}
