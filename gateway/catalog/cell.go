package catalog

import (
	"reflect"
	"strings"
	"unicode"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// A relation is declared as a struct, with a field for each column. These are the fields' types
// that Go lacks. A slice is an array. An empty string, a nil slice and a nil pointer are NULL.
type (
	oid         uint32
	regproc     uint32
	regtype     uint32
	xid         uint32
	char        byte
	name        string
	varchar     string
	bytea       string
	aclitem     string
	nodeTree    string
	yesOrNo     bool
	timestamptz int64
	timeStamp   int64 // information_schema's time_stamp
	interval    int64 // microseconds
	int2vector  []int16
	oidvector   []oid
	anyarray    []string
)

var sqlTypes = map[reflect.Type]types.Type{
	reflect.TypeFor[bool](): types.Bool, reflect.TypeFor[int16](): types.Int2, reflect.TypeFor[int32](): types.Int4,
	reflect.TypeFor[int64](): types.Int8, reflect.TypeFor[float32](): types.Float4, reflect.TypeFor[string](): types.Text,
	reflect.TypeFor[oid](): types.OID, reflect.TypeFor[regproc](): types.Regproc, reflect.TypeFor[regtype](): types.Regtype,
	reflect.TypeFor[xid](): types.XID, reflect.TypeFor[char](): types.Char, reflect.TypeFor[name](): types.Name,
	reflect.TypeFor[varchar](): types.Varchar, reflect.TypeFor[bytea](): types.Bytea, reflect.TypeFor[aclitem](): types.ACLItem,
	reflect.TypeFor[nodeTree](): types.NodeTree, reflect.TypeFor[timestamptz](): types.Timestamptz,
	reflect.TypeFor[interval](): types.Interval, reflect.TypeFor[int2vector](): types.Int2Vector,
	reflect.TypeFor[oidvector](): types.OIDVector, reflect.TypeFor[anyarray](): types.ArrayOf(types.AnyElement),
	reflect.TypeFor[yesOrNo]():   {Kind: types.KindVarchar, Sized: true, Size: 3},
	reflect.TypeFor[timeStamp](): {Kind: types.KindTimestamptz, Sized: true, Size: 2},
}

func sqlType(t reflect.Type) types.Type {
	if found, ok := sqlTypes[t]; ok {
		return found
	}
	if t.Kind() == reflect.Slice {
		return types.ArrayOf(sqlType(t.Elem()))
	}
	return sqlType(t.Elem())
}

// columnName turns TableName into table_name.
func columnName(field string) string {
	var b strings.Builder
	for i, r := range field {
		if i > 0 && unicode.IsUpper(r) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(r))
	}
	return b.String()
}

func cell(v reflect.Value) types.Value {
	switch field := v.Interface().(type) {
	case char:
		return types.NewStr(strings.TrimRight(string(rune(field)), "\x00"))
	case yesOrNo:
		return types.NewStr(either(bool(field), "YES", "NO"))
	case interval:
		return types.NewInterval(datetime.Interval{Micros: int64(field)})
	case int2vector, oidvector:
		return types.NewVector(cells(v))
	case bool:
		return types.NewBool(field)
	case float32:
		return types.NewFloat(float64(field))
	}
	switch {
	case v.CanInt():
		return types.NewInt(v.Int())
	case v.CanUint():
		return types.NewInt(int64(v.Uint()))
	case v.IsZero():
		return types.Null
	case v.Kind() == reflect.Slice:
		return types.NewArray(cells(v))
	case v.Kind() == reflect.Pointer && v.Elem().Kind() != reflect.String:
		return cell(v.Elem())
	}
	return types.NewStr(reflect.Indirect(v).String())
}

func cells(slice reflect.Value) []types.Value {
	elements := make([]types.Value, slice.Len())
	for i := range elements {
		elements[i] = cell(slice.Index(i))
	}
	return elements
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
