package engine

import (
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/pgerr"
)

var typeIDs = [...]duck.Type{
	duckdb.Boolean: duck.TypeBoolean, duckdb.SmallInt: duck.TypeSmallInt, duckdb.Integer: duck.TypeInteger, duckdb.BigInt: duck.TypeBigInt,
	duckdb.Float: duck.TypeFloat, duckdb.Double: duck.TypeDouble, duckdb.Varchar: duck.TypeVarchar, duckdb.Blob: duck.TypeBlob,
	duckdb.Packed: duck.TypeBlob, duckdb.PackedList: duck.TypeList, duckdb.Decimal: duck.TypeDecimal,
}

// logicalType makes DuckDB's description of p, which the caller destroys.
func logicalType(p duckdb.Physical) duck.LogicalType {
	switch p.Storage {
	case duckdb.Decimal:
		return duck.CreateDecimalType(uint8(p.Precision), uint8(p.Scale))
	case duckdb.PackedList:
		element := logicalType(packed)
		defer duck.DestroyLogicalType(&element)
		return duck.CreateListType(element)
	}
	return duck.CreateLogicalType(typeIDs[p.Storage])
}

// checkType makes sure that a vector's memory is what it will be read as, and destroys got.
func checkType(got duck.LogicalType, want duckdb.Physical) error {
	defer duck.DestroyLogicalType(&got)
	id := duck.GetTypeId(got)
	if id != typeIDs[want.Storage] ||
		id == duck.TypeDecimal && (int32(duck.DecimalWidth(got)) != want.Precision || int32(duck.DecimalScale(got)) != want.Scale) {
		return pgerr.New(pgerr.InternalError, "DuckDB gave a value of its type %d where %s was expected", id, want)
	}
	return nil
}

// The most digits of a decimal that DuckDB holds in 16, 32 and 64 bits.
const (
	digits16 = 4
	digits32 = 9
	digits64 = 18
)

type int128 struct {
	lo uint64
	hi int64
}

func dataOf[T any](v duck.Vector, count int) []T {
	return unsafe.Slice((*T)(duck.VectorGetData(v)), count)
}

// validity has a bit for each row that is not NULL, or is nil if none is.
type validity []uint64

func validityOf(v duck.Vector, count int) validity {
	words := (*uint64)(duck.VectorGetValidity(v))
	if words == nil {
		return nil
	}
	return unsafe.Slice(words, (count+63)/64)
}

func (v validity) has(i int) bool { return v == nil || v[i>>6]&(1<<(i&63)) != 0 }

// duckString is DuckDB's string: a length and then either up to 12 bytes, or the first 4 and the address of them all.
type duckString struct {
	length uint32
	inline [longestInline]byte
}

const longestInline, prefixLength = 12, 4

func (s *duckString) address() unsafe.Pointer { return unsafe.Pointer(&s.inline[prefixLength]) }

// bytes is valid for as long as the vector is.
func (s *duckString) bytes() []byte {
	if s.length <= longestInline {
		return s.inline[:s.length]
	}
	return unsafe.Slice(*(**byte)(s.address()), s.length)
}
