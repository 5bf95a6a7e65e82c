package driver

import (
	"strings"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Type is a value's storage class.
type Type int32

// The storage classes.
const (
	TypeInteger Type = lib.SQLITE_INTEGER
	TypeFloat   Type = lib.SQLITE_FLOAT
	TypeText    Type = lib.SQLITE_TEXT
	TypeBlob    Type = lib.SQLITE_BLOB
	TypeNull    Type = lib.SQLITE_NULL
)

func (t Type) String() string {
	return [...]string{TypeInteger: "INTEGER", TypeFloat: "FLOAT", TypeText: "TEXT", TypeBlob: "BLOB", TypeNull: "NULL"}[t]
}

// Value is a column of the current row, until the statement's next step.
type Value struct {
	tls    *libc.TLS
	handle uintptr
}

// Column looks a column up once, for any number of questions.
func (s *Stmt) Column(i int) Value {
	return Value{s.tls, lib.Xsqlite3_column_value(s.tls, s.handle, int32(i))}
}

// Type is the storage class.
func (v Value) Type() Type { return Type(lib.Xsqlite3_value_type(v.tls, v.handle)) }

// Int64 converts as SQLite does.
func (v Value) Int64() int64 { return lib.Xsqlite3_value_int64(v.tls, v.handle) }

// Float converts as SQLite does.
func (v Value) Float() float64 { return lib.Xsqlite3_value_double(v.tls, v.handle) }

// Borrow gives text or a blob in SQLite's own memory, which the next step overwrites.
func (v Value) Borrow() string {
	size := lib.Xsqlite3_value_bytes(v.tls, v.handle) // first, as it turns a number or UTF-16 into UTF-8
	if size == 0 {
		return ""
	}
	// Asking for text would copy it to add a terminator.
	return unsafe.String(at[byte](lib.Xsqlite3_value_blob(v.tls, v.handle)), size)
}

// ColumnType is a column's storage class.
func (s *Stmt) ColumnType(i int) Type { return s.Column(i).Type() }

// ColumnInt64 is a column as an integer.
func (s *Stmt) ColumnInt64(i int) int64 { return s.Column(i).Int64() }

// ColumnText is a copy of a column as text.
func (s *Stmt) ColumnText(i int) string { return strings.Clone(s.Column(i).Borrow()) }
