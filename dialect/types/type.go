package types

import "slices"

// Kind is a type without its modifiers. Its value is PostgreSQL's name for it in
// pg_type, which is also how it is stored in the ledger.
type Kind string

// The kinds that a column may have.
const (
	KindBool        Kind = "bool"
	KindInt2        Kind = "int2"
	KindInt4        Kind = "int4"
	KindInt8        Kind = "int8"
	KindFloat4      Kind = "float4"
	KindFloat8      Kind = "float8"
	KindNumeric     Kind = "numeric"
	KindText        Kind = "text"
	KindVarchar     Kind = "varchar"
	KindBpchar      Kind = "bpchar"
	KindBytea       Kind = "bytea"
	KindDate        Kind = "date"
	KindTime        Kind = "time"
	KindTimestamp   Kind = "timestamp"
	KindTimestamptz Kind = "timestamptz"
	KindInterval    Kind = "interval"
	KindUUID        Kind = "uuid"
	KindJSON        Kind = "json"
	KindJSONB       Kind = "jsonb"
)

// The kinds that only expressions and the system catalogs have.
const (
	KindUnknown      Kind = "unknown" // a quoted literal or a parameter that has met no type yet
	KindRecord       Kind = "record"
	KindVoid         Kind = "void"
	KindName         Kind = "name"
	KindChar         Kind = "char" // the one-byte "char"
	KindOID          Kind = "oid"
	KindRegclass     Kind = "regclass"
	KindRegtype      Kind = "regtype"
	KindRegproc      Kind = "regproc"
	KindRegnamespace Kind = "regnamespace"
	KindRegrole      Kind = "regrole"
	KindInt2Vector   Kind = "int2vector"
	KindOIDVector    Kind = "oidvector"
	KindNodeTree     Kind = "pg_node_tree"
	KindACLItem      Kind = "aclitem"
	KindXID          Kind = "xid"
)

// The kinds that only a function's signature has. With Array set, the first two
// are anyarray and anycompatiblearray.
const (
	KindAnyElement    Kind = "anyelement"
	KindAnyCompatible Kind = "anycompatible"
	KindAnyNonArray   Kind = "anynonarray"
	KindAny           Kind = "any"
)

// Type is a kind, or an array of it, with its modifiers.
type Type struct {
	Kind  Kind `json:"kind"`
	Array bool `json:"array,omitempty"`
	// Sized says that Size, and for a numeric Scale, hold: every value of a sized
	// numeric has exactly Scale digits after the point and at most Size in all.
	Sized bool `json:"sized,omitempty"`
	// Size is a string's length, a numeric's precision, or a time's digits after the second.
	Size int32 `json:"size,omitempty"`
	// Scale, for an interval, is its datetime.Fields, or 0 for all of them.
	Scale int32 `json:"scale,omitempty"`
	// Fields describes a record.
	Fields []Field `json:"fields,omitempty"`
}

// Field is a named part of a record or a result.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type"`
}

// MaxPrecision is the most digits that a sized numeric can have.
const MaxPrecision = 38

// The types without modifiers.
var (
	Bool          = Type{Kind: KindBool}
	Int2          = Type{Kind: KindInt2}
	Int4          = Type{Kind: KindInt4}
	Int8          = Type{Kind: KindInt8}
	Float4        = Type{Kind: KindFloat4}
	Float8        = Type{Kind: KindFloat8}
	Numeric       = Type{Kind: KindNumeric}
	Text          = Type{Kind: KindText}
	Varchar       = Type{Kind: KindVarchar}
	Bpchar        = Type{Kind: KindBpchar}
	Bytea         = Type{Kind: KindBytea}
	Date          = Type{Kind: KindDate}
	Time          = Type{Kind: KindTime}
	Timestamp     = Type{Kind: KindTimestamp}
	Timestamptz   = Type{Kind: KindTimestamptz}
	Interval      = Type{Kind: KindInterval}
	UUID          = Type{Kind: KindUUID}
	JSON          = Type{Kind: KindJSON}
	JSONB         = Type{Kind: KindJSONB}
	Unknown       = Type{Kind: KindUnknown}
	Record        = Type{Kind: KindRecord}
	Void          = Type{Kind: KindVoid}
	Name          = Type{Kind: KindName}
	Char          = Type{Kind: KindChar}
	OID           = Type{Kind: KindOID}
	Regclass      = Type{Kind: KindRegclass}
	Regtype       = Type{Kind: KindRegtype}
	Regproc       = Type{Kind: KindRegproc}
	Regnamespace  = Type{Kind: KindRegnamespace}
	Regrole       = Type{Kind: KindRegrole}
	Int2Vector    = Type{Kind: KindInt2Vector}
	OIDVector     = Type{Kind: KindOIDVector}
	NodeTree      = Type{Kind: KindNodeTree}
	ACLItem       = Type{Kind: KindACLItem}
	XID           = Type{Kind: KindXID}
	AnyElement    = Type{Kind: KindAnyElement}
	AnyCompatible = Type{Kind: KindAnyCompatible}
	AnyNonArray   = Type{Kind: KindAnyNonArray}
	Any           = Type{Kind: KindAny}
)

// Decimal is numeric(precision, scale), or plain numeric where that needs too many digits.
func Decimal(precision, scale int32) Type {
	if precision = max(precision, scale, 1); precision > MaxPrecision || scale < 0 {
		return Numeric
	}
	return Type{Kind: KindNumeric, Sized: true, Size: precision, Scale: scale}
}

// RecordOf is the record type with these fields.
func RecordOf(fields []Field) Type { return Type{Kind: KindRecord, Fields: fields} }

// ArrayOf is the array type whose elements have type t.
func ArrayOf(t Type) Type {
	t.Array = true
	return t
}

// Element is the type of an array's elements.
func (t Type) Element() Type {
	t.Array = false
	return t
}

// Bare is t without its length, precision or scale.
func (t Type) Bare() Type { return Type{Kind: t.Kind, Array: t.Array, Fields: t.Fields} }

// Is reports whether t is of one of the kinds, and not an array.
func (t Type) Is(kinds ...Kind) bool { return !t.Array && slices.Contains(kinds, t.Kind) }

// IsInteger reports whether t is smallint, integer or bigint.
func (t Type) IsInteger() bool { return t.Is(KindInt2, KindInt4, KindInt8) }

// IsFloat reports whether t is real or double precision.
func (t Type) IsFloat() bool { return t.Is(KindFloat4, KindFloat8) }

// IsNumber reports whether t is an integer, a float or numeric.
func (t Type) IsNumber() bool { return t.IsInteger() || t.IsFloat() || t.Is(KindNumeric) }

// IsCalendar reports whether t is date, timestamp or timestamptz.
func (t Type) IsCalendar() bool { return t.Is(KindDate, KindTimestamp, KindTimestamptz) }

// SameKind reports whether t and u differ at most in their modifiers.
func (t Type) SameKind(u Type) bool { return t.Kind == u.Kind && t.Array == u.Array }

// Equal reports whether t and u are the same type with the same modifiers.
func (t Type) Equal(u Type) bool {
	return t.SameKind(u) && t.Sized == u.Sized && t.Size == u.Size && t.Scale == u.Scale &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}
