package duckdb

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Storage is a way in which DuckDB holds values.
type Storage int

// The storages. Dates and times are plain integers, so that DuckDB's calendar plays no part.
const (
	Boolean Storage = iota
	SmallInt
	Integer
	BigInt
	Float
	Double
	Varchar
	Blob
	// Packed is a BLOB of types.AppendPacked, which only Go reads.
	Packed
	// PackedList is a list of those. Only sites take and give it.
	PackedList
	Decimal
)

var storageNames = [...]string{"BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "VARCHAR", "BLOB", "BLOB", "BLOB[]"}

// Physical is a DuckDB type. Only a Decimal has a precision and a scale.
type Physical struct {
	Storage          Storage
	Precision, Scale int32
}

// PhysicalOf is how DuckDB holds the values of t.
func PhysicalOf(t types.Type) Physical {
	if t.Array || t.IsVector() {
		return Physical{Storage: Packed}
	}
	storage := BigInt
	switch t.Kind {
	case types.KindBool:
		storage = Boolean
	case types.KindInt2:
		storage = SmallInt
	case types.KindInt4, types.KindDate:
		storage = Integer
	case types.KindFloat4:
		storage = Float
	case types.KindFloat8:
		storage = Double
	case types.KindText, types.KindVarchar, types.KindBpchar, types.KindName, types.KindChar,
		types.KindJSON, types.KindJSONB, types.KindUnknown, types.KindVoid, types.KindNodeTree, types.KindACLItem:
		storage = Varchar
	case types.KindBytea, types.KindUUID:
		storage = Blob
	case types.KindInterval, types.KindRecord:
		storage = Packed
	case types.KindNumeric:
		if t.Sized && t.Size <= types.MaxPrecision && t.Scale >= 0 && t.Scale <= t.Size {
			return Physical{Decimal, t.Size, t.Scale}
		}
		storage = Packed
	}
	return Physical{Storage: storage}
}

// String is the type's name in SQL.
func (p Physical) String() string {
	if p.Storage == Decimal {
		return fmt.Sprintf("DECIMAL(%d,%d)", p.Precision, p.Scale)
	}
	return storageNames[p.Storage]
}

// Callback names the scalar function through which sites give values of p, or of a narrower decimal.
func (p Physical) Callback() string {
	switch p.Storage {
	case Decimal:
		return "go_decimal" + strconv.Itoa(int(p.Scale))
	case PackedList:
		return "go_list"
	}
	return "go_" + strings.ToLower(p.String())
}

// Callbacks lists the result types of the scalar functions that a Query expects. Each takes a
// site's handle, then its parameters, then perhaps one more argument to ignore.
func Callbacks() []Physical {
	var results []Physical
	for storage := range Decimal {
		if storage != Packed {
			results = append(results, Physical{Storage: storage})
		}
	}
	for scale := range int32(types.MaxPrecision + 1) {
		results = append(results, Physical{Decimal, types.MaxPrecision, scale})
	}
	return results
}

func opaque(t types.Type) bool { return PhysicalOf(t).Storage == Packed }

func typed(sql string, t types.Type) string {
	return "CAST(" + sql + " AS " + PhysicalOf(t).String() + ")"
}

// A longer constant is handed over by a site, which is quicker than parsing it.
const longestLiteral = 1 << 12

func (r *renderer) constant(e *tree.Expr) string {
	v, storage := e.Value, PhysicalOf(e.Type).Storage
	if len(v.Str()) > longestLiteral || storage == Varchar && (!utf8.ValidString(v.Str()) || strings.Contains(v.Str(), "\x00")) {
		return r.inGo(e)
	}
	if v.IsNull() {
		return typed("NULL", e.Type)
	}
	switch storage {
	case Boolean:
		return strconv.FormatBool(v.Bool())
	case Float, Double:
		return typed(typed(identifier.SingleQuoted(strconv.FormatFloat(v.Float(), 'g', -1, 64)), types.Float8), e.Type)
	case Decimal:
		return typed(identifier.SingleQuoted(v.Numeric().String()), e.Type)
	case Varchar:
		return typed(identifier.SingleQuoted(v.Str()), e.Type)
	case Blob:
		return blob([]byte(v.Str()))
	case Packed:
		return blob(types.AppendPacked(nil, v))
	}
	return typed(strconv.FormatInt(v.Int(), 10), e.Type)
}

func blob(data []byte) string { return "from_hex('" + hex.EncodeToString(data) + "')" }

func fail(err *pgerr.Error) string {
	return FailFunction + "(" + identifier.SingleQuoted(string(err.Code)) + ", " + identifier.SingleQuoted(err.Message) + ")"
}
