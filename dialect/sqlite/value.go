package sqlite

import (
	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// Class is the storage class of a type's values.
type Class int

// The storage classes.
const (
	Integer Class = iota // booleans are 0 and 1
	Real                 // but for NaN
	Text
	Blob
)

// NaN is the text that stands for the float, which SQLite would turn into NULL.
// Text sorts after every number and equals itself, as PostgreSQL's NaN does.
const NaN = "NaN"

// Overflow is the text that a form gives in place of a float where PostgreSQL would fail, as SQLite cannot.
const Overflow = "overflow"

var inUTC = types.Context{Zone: datetime.UTC}

// ClassOf is how values of t are stored.
func ClassOf(t types.Type) Class {
	switch {
	case t.IsInteger(), t.Is(types.KindBool):
		return Integer
	case t.IsFloat():
		return Real
	case t.Is(types.KindBytea):
		return Blob
	}
	return Text
}

// ColumnType is what follows a column's name in CREATE TABLE. A float has no type, as REAL affinity loses the sign of -0.
// Nor has a timestamp: TEXT affinity would cut another program's seconds since 1970 to 15 digits.
func ColumnType(t types.Type) string {
	if isTimestamp(t) {
		return ""
	}
	if t.Is(types.KindBpchar) {
		return "TEXT COLLATE RTRIM"
	}
	return [...]string{Integer: "INTEGER", Real: "", Text: "TEXT", Blob: "BLOB"}[ClassOf(t)]
}

// Verbatim reports whether a value of t is stored as the string that it holds.
func Verbatim(t types.Type) bool {
	return t.Is(types.KindText, types.KindVarchar, types.KindBpchar, types.KindJSON, types.KindJSONB)
}

// TextWriter gives the function that appends the stored form of a type of the class Text.
// Other than for dates and times, that is PostgreSQL's own text in UTC.
func TextWriter(t types.Type) func(dst []byte, v types.Value) []byte {
	switch {
	case t.Is(types.KindDate):
		return appendDate
	case t.Is(types.KindTime):
		return func(dst []byte, v types.Value) []byte { return appendClock(dst, v.Int()) }
	case isTimestamp(t):
		return appendTimestamp
	}
	return func(dst []byte, v types.Value) []byte { return types.AppendText(dst, t, v, inUTC) }
}

// TextReader gives the function that reads what TextWriter wrote, or another spelling that PostgreSQL reads.
func TextReader(t types.Type) func(text string) (types.Value, error) {
	parser := types.Parser(t)
	parse := func(text string) (types.Value, error) { return parser(text, inUTC) }
	switch {
	case t.Is(types.KindDate):
		return calendarReader(readDate, parse)
	case isTimestamp(t):
		return calendarReader(readTimestamp, parse)
	}
	return parse
}
