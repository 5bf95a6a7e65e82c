package types

import "math"

// Value is one datum. It does not know its type, which the tree supplies. It is
// immutable, its zero value is NULL, and == tells whether two values are
// identical, which for some types is stricter than SQL's equality (see Compare).
//
//	bool, integers, oid, reg*     Int
//	real, double precision        Float (a real holds a value that a float32 can)
//	date                          Int: days since 1970-01-01; the int32 extremes are ±infinity
//	time                          Int: microseconds since midnight
//	timestamp, timestamptz        Int: microseconds since 1970-01-01; the int64 extremes are ±infinity
//	strings, json, bytea, uuid    Str (char(n) is padded; a uuid is its 16 bytes)
//	jsonb                         Str: its text as PostgreSQL prints it
//	numeric, interval, array, record   their own accessors
type Value struct {
	n     int64
	s     string
	aux   int32
	valid bool
}

// Null is the NULL of every type.
var Null Value

// NewInt makes a value of any type that is held as an integer.
func NewInt(n int64) Value { return Value{n: n, valid: true} }

// NewFloat makes a real or a double precision. All NaNs become one, so that they are identical wherever they have been.
func NewFloat(f float64) Value {
	if math.IsNaN(f) {
		return NewInt(nan64)
	}
	return NewInt(int64(math.Float64bits(f)))
}

// NewStr makes a value of any type that is held as bytes.
func NewStr(s string) Value { return Value{s: s, valid: true} }

// NewBool makes a boolean.
func NewBool(b bool) Value {
	if b {
		return NewInt(1)
	}
	return NewInt(0)
}

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return !v.valid }

// Int reads a value that is held as an integer.
func (v Value) Int() int64 { return v.n }

// Float reads a real or a double precision.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.n)) }

// Str reads a value that is held as bytes.
func (v Value) Str() string { return v.s }

// Bool reads a boolean. NULL reads as false.
func (v Value) Bool() bool { return v.n != 0 }
