package types

import (
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
)

// entry is a kind's row in pg_type.
type entry struct {
	kind          Kind
	oid, arrayOID uint32
	length        int16
	category      byte
	display       string
}

var catalog = []entry{
	{KindBool, 16, 1000, 1, 'B', "boolean"},
	{KindInt2, 21, 1005, 2, 'N', "smallint"},
	{KindInt4, 23, 1007, 4, 'N', "integer"},
	{KindInt8, 20, 1016, 8, 'N', "bigint"},
	{KindFloat4, 700, 1021, 4, 'N', "real"},
	{KindFloat8, 701, 1022, 8, 'N', "double precision"},
	{KindNumeric, 1700, 1231, -1, 'N', "numeric"},
	{KindText, 25, 1009, -1, 'S', "text"},
	{KindVarchar, 1043, 1015, -1, 'S', "character varying"},
	{KindBpchar, 1042, 1014, -1, 'S', "character"},
	{KindBytea, 17, 1001, -1, 'U', "bytea"},
	{KindDate, 1082, 1182, 4, 'D', "date"},
	{KindTime, 1083, 1183, 8, 'D', "time without time zone"},
	{KindTimestamp, 1114, 1115, 8, 'D', "timestamp without time zone"},
	{KindTimestamptz, 1184, 1185, 8, 'D', "timestamp with time zone"},
	{KindInterval, 1186, 1187, 16, 'T', "interval"},
	{KindUUID, 2950, 2951, 16, 'U', "uuid"},
	{KindJSON, 114, 199, -1, 'U', "json"},
	{KindJSONB, 3802, 3807, -1, 'U', "jsonb"},
	{KindUnknown, 705, 0, -2, 'X', "unknown"},
	{KindRecord, 2249, 2287, -1, 'P', "record"},
	{KindVoid, 2278, 0, 4, 'P', "void"},
	{KindName, 19, 1003, 64, 'S', "name"},
	{KindChar, 18, 1002, 1, 'Z', `"char"`},
	{KindOID, 26, 1028, 4, 'N', "oid"},
	{KindRegclass, 2205, 2210, 4, 'N', "regclass"},
	{KindRegtype, 2206, 2211, 4, 'N', "regtype"},
	{KindRegproc, 24, 1008, 4, 'N', "regproc"},
	{KindRegnamespace, 4089, 4090, 4, 'N', "regnamespace"},
	{KindRegrole, 4096, 4097, 4, 'N', "regrole"},
	{KindInt2Vector, 22, 1006, -1, 'A', "int2vector"},
	{KindOIDVector, 30, 1013, -1, 'A', "oidvector"},
	{KindNodeTree, 194, 0, -1, 'Z', "pg_node_tree"},
	{KindACLItem, 1033, 1034, 12, 'U', "aclitem"},
	{KindXID, 28, 1011, 4, 'U', "xid"},
}

var signatureKinds = []entry{
	{KindAnyElement, 2283, 2277, 4, 'P', "anyelement"},
	{KindAnyCompatible, 5077, 5078, 4, 'P', "anycompatible"},
	{KindAnyNonArray, 2776, 0, 4, 'P', "anynonarray"},
	{KindAny, 2276, 0, 4, 'P', `"any"`},
}

var entries = func() map[Kind]entry {
	byKind := map[Kind]entry{}
	for _, e := range slices.Concat(catalog, signatureKinds) {
		byKind[e.kind] = e
	}
	return byKind
}()

// missing lists the types that PostgreSQL has and Tributary does not.
var missing = strings.Fields(`
	anyarray anycompatiblearray anycompatiblemultirange anycompatiblenonarray anycompatiblerange
	anyenum anymultirange anyrange bit box cid cidr circle cstring datemultirange daterange event_trigger
	gtsvector inet int4multirange int4range int8multirange int8range internal jsonpath line lseg
	macaddr macaddr8 money nummultirange numrange path pg_lsn pg_snapshot point polygon
	refcursor regcollation regconfig regdictionary regoper regoperator regprocedure tid timetz trigger
	tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector txid_snapshot varbit xid8 xml
	any anycompatible anyelement anynonarray`)

// Kinds lists the kinds that a value can have.
func Kinds() []Kind {
	kinds := make([]Kind, len(catalog))
	for i, e := range catalog {
		kinds[i] = e.kind
	}
	return kinds
}

// ByOID finds a type that a value can have.
func ByOID(oid uint32) (Type, bool) {
	for _, e := range catalog {
		if oid != 0 && (oid == e.oid || oid == e.arrayOID) {
			return Type{Kind: e.kind, Array: oid == e.arrayOID}, true
		}
	}
	return Type{}, false
}

// ByName finds a type by its name in pg_type, and gives it the modifiers that were written after the name.
func ByName(name string, modifiers []int32) (Type, error) {
	element, array := strings.CutPrefix(name, "_")
	e, found := entries[Kind(element)]
	switch {
	case slices.Contains(missing, element):
		return Type{}, pgerr.Unsupported("type %s", name)
	case !found || array && e.arrayOID == 0:
		return Type{}, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
	}
	return Type{Kind: e.kind, Array: array}.modified(modifiers)
}

// OID identifies t in pg_type. It is 0 for an array of a kind that has none.
func (t Type) OID() uint32 {
	if t.Array {
		return entries[t.Kind].arrayOID
	}
	return entries[t.Kind].oid
}

// Length is pg_type's typlen: the size of a value in bytes, or negative if that varies.
func (t Type) Length() int16 {
	if t.Array {
		return -1
	}
	return entries[t.Kind].length
}

// Category is pg_type's typcategory, which guides the choice among overloads.
func (t Type) Category() byte {
	category := entries[t.Kind].category
	if t.Array && category != 'P' {
		return 'A'
	}
	return category
}

// Preferred reports whether t is the type that PostgreSQL favours in its category.
func (t Type) Preferred() bool {
	return t.Is(KindBool, KindFloat8, KindOID, KindText, KindTimestamptz, KindInterval)
}

// IsString reports whether t is text, varchar, char(n) or name.
func (t Type) IsString() bool { return t.Is(KindText, KindVarchar, KindBpchar, KindName) }

// IsObjectID reports whether t is oid, or regclass or one of its kin.
func (t Type) IsObjectID() bool {
	return t.Is(KindOID, KindRegclass, KindRegtype, KindRegproc, KindRegnamespace, KindRegrole)
}

// String is t as format_type prints it.
func (t Type) String() string {
	display := entries[t.Kind].display
	switch {
	case t.Array && t.Kind == KindAnyElement:
		return "anyarray"
	case t.Array && t.Kind == KindAnyCompatible:
		return "anycompatiblearray"
	case t.Array:
		return t.Element().String() + "[]"
	case !t.Sized:
		return display
	case t.Kind == KindNumeric:
		return fmt.Sprintf("numeric(%d,%d)", t.Size, t.Scale)
	case t.Kind == KindInterval:
		return display + t.intervalQualifier()
	case t.Is(KindTime, KindTimestamp, KindTimestamptz):
		name, zone, _ := strings.Cut(display, " ")
		return fmt.Sprintf("%s(%d) %s", name, t.Size, zone)
	}
	return fmt.Sprintf("%s(%d)", display, t.Size)
}

// CastName is t as a cast must spell it, where a bare "character" would mean character(1).
func (t Type) CastName() string {
	if t.Kind == KindBpchar && !t.Sized {
		return strings.Replace(t.String(), "character", "bpchar", 1)
	}
	return t.String()
}
