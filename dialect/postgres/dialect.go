// Package postgres is the SQL of a PostgreSQL store. It assumes a session in UTC,
// and keeps the database's own locale out of every answer: strings have the
// collation "C" in tables, and are given it wherever they are computed.
package postgres

import (
	"fmt"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/render"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Schema holds the tables, whatever the search path is.
const Schema = "public"

// Dialect is PostgreSQL's SQL.
type Dialect struct{}

// Table implements render.Dialect.
func (Dialect) Table(name string) string { return Schema + "." + render.Quote(name) }

// NoLimit implements render.Dialect.
func (Dialect) NoLimit() string { return "ALL" }

// Address implements render.Dialect.
func (Dialect) Address() string { return "t.ctid" }

// Addressed implements render.Dialect. With IN, the planner might read the whole table for a join.
func (Dialect) Addressed(query string) string { return "t.ctid = ANY (ARRAY(" + query + "))" }

// Seek implements render.Dialect. After a plain =, the planner would drop the column
// from ORDER BY, and might then search an index of the next term for the value.
func (Dialect) Seek(column, value string) string { return column + " = ANY (ARRAY[" + value + "])" }

// Form implements render.Dialect.
func (Dialect) Form(f *function.Function) function.Form { return f.Postgres }

// Orders implements render.Dialect. The strings inside a jsonb always sort by the database's locale.
func (d Dialect) Orders(t types.Type) bool { return d.Equates(t) && t.Kind != types.KindJSONB }

// Equates implements render.Dialect.
func (Dialect) Equates(t types.Type) bool { return render.Storable(t) && t.Comparable() }

// Constant implements render.Dialect. It uses no parameters, so the planner sees every value.
func (Dialect) Constant(_ *render.Statement, t types.Type, v types.Value) string {
	return Literal(t, v)
}

// Stored implements render.Dialect.
func (Dialect) Stored(column string, _ types.Type) string { return column }

// Computed implements render.Dialect.
func (Dialect) Computed(sql string, t types.Type) string { return typed("("+sql+")", t) }

// Cast implements render.Dialect. Computed does the casting.
func (Dialect) Cast(e *tree.Expr, zone *datetime.Zone) string {
	from, to := e.Args[0].Type, e.Type
	var same bool
	switch {
	case isString(to) && to.Sized && !e.Explicit: // written out, it would cut the string instead of failing
	case isString(to):
		same = isString(from) || from.IsInteger() || from.Is(types.KindNumeric, types.KindBool, types.KindUUID, types.KindJSONB)
	case from.IsNumber() && to.IsNumber():
		same = true
	case from.IsCalendar() && to.IsCalendar():
		same = render.InUTC(zone) || from.Kind == to.Kind || from.Kind != types.KindTimestamptz && to.Kind != types.KindTimestamptz
	default:
		same = from.Bare().Equal(to) || from.Is(types.KindBool) && to.Is(types.KindInt4)
	}
	if !same {
		return ""
	}
	return "$1"
}

func isString(t types.Type) bool { return t.Is(types.KindText, types.KindVarchar, types.KindBpchar) }

// Literal writes a value with its type.
func Literal(t types.Type, v types.Value) string {
	if v.IsNull() {
		return typed("NULL", t)
	}
	return typed(identifier.QuoteLiteral(types.Format(t, v, types.Context{Zone: datetime.UTC})), t)
}

func typed(operand string, t types.Type) string {
	if isString(t.Element()) {
		return "(" + operand + "::" + ColumnType(t) + ")"
	}
	return operand + "::" + ColumnType(t)
}

// ColumnType is a type with its collation. It goes by pg_type's names, as SQL's "character" would mean char(1).
func ColumnType(t types.Type) string {
	name := string(t.Kind)
	switch {
	case t.Sized && t.Kind == types.KindNumeric:
		name += fmt.Sprintf("(%d,%d)", t.Size, t.Scale)
	case t.Sized:
		name += fmt.Sprintf("(%d)", t.Size)
	}
	if t.Array {
		name += "[]"
	}
	if isString(t.Element()) {
		name += ` COLLATE "C"`
	}
	return name
}
