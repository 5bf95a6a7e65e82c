package catalog

import "tributary/dialect/types"

// typeFacts is what PostgreSQL's pg_type says of a type, beyond what package types knows.
type typeFacts struct {
	align, storage char
	// stem starts the names of the routines, which end as routineEndings do.
	stem     string
	routines [4]regproc
	// modifierIn reads the type's modifiers, and the function with the next OID prints them.
	modifierIn regproc
}

var routineEndings = [4]string{"in", "out", "recv", "send"}

var (
	arrayFacts           = typeFacts{'i', 'x', "array_", [4]regproc{750, 751, 2400, 2401}, 0}
	anyArrayFacts        = typeFacts{'d', 'x', "anyarray_", [4]regproc{2296, 2297, 2502, 2503}, 0}
	compatibleArrayFacts = typeFacts{'d', 'x', "anycompatiblearray_", [4]regproc{5088, 5089, 5090, 5091}, 0}
)

var kindFacts = map[types.Kind]typeFacts{
	types.KindBool:          {'c', 'p', "bool", [4]regproc{1242, 1243, 2436, 2437}, 0},
	types.KindInt2:          {'s', 'p', "int2", [4]regproc{38, 39, 2404, 2405}, 0},
	types.KindInt4:          {'i', 'p', "int4", [4]regproc{42, 43, 2406, 2407}, 0},
	types.KindInt8:          {'d', 'p', "int8", [4]regproc{460, 461, 2408, 2409}, 0},
	types.KindFloat4:        {'i', 'p', "float4", [4]regproc{200, 201, 2424, 2425}, 0},
	types.KindFloat8:        {'d', 'p', "float8", [4]regproc{214, 215, 2426, 2427}, 0},
	types.KindNumeric:       {'i', 'm', "numeric_", [4]regproc{1701, 1702, 2460, 2461}, 2917},
	types.KindText:          {'i', 'x', "text", [4]regproc{46, 47, 2414, 2415}, 0},
	types.KindVarchar:       {'i', 'x', "varchar", [4]regproc{1046, 1047, 2432, 2433}, 2915},
	types.KindBpchar:        {'i', 'x', "bpchar", [4]regproc{1044, 1045, 2430, 2431}, 2913},
	types.KindBytea:         {'i', 'x', "bytea", [4]regproc{1244, 31, 2412, 2413}, 0},
	types.KindDate:          {'i', 'p', "date_", [4]regproc{1084, 1085, 2468, 2469}, 0},
	types.KindTime:          {'d', 'p', "time_", [4]regproc{1143, 1144, 2470, 2471}, 2909},
	types.KindTimestamp:     {'d', 'p', "timestamp_", [4]regproc{1312, 1313, 2474, 2475}, 2905},
	types.KindTimestamptz:   {'d', 'p', "timestamptz_", [4]regproc{1150, 1151, 2476, 2477}, 2907},
	types.KindInterval:      {'d', 'p', "interval_", [4]regproc{1160, 1161, 2478, 2479}, 2903},
	types.KindUUID:          {'c', 'p', "uuid_", [4]regproc{2952, 2953, 2961, 2962}, 0},
	types.KindJSON:          {'i', 'x', "json_", [4]regproc{321, 322, 323, 324}, 0},
	types.KindJSONB:         {'i', 'x', "jsonb_", [4]regproc{3806, 3804, 3805, 3803}, 0},
	types.KindUnknown:       {'c', 'p', "unknown", [4]regproc{109, 110, 2416, 2417}, 0},
	types.KindRecord:        {'d', 'x', "record_", [4]regproc{2290, 2291, 2402, 2403}, 0},
	types.KindVoid:          {'i', 'p', "void_", [4]regproc{2298, 2299, 3120, 3121}, 0},
	types.KindName:          {'c', 'p', "name", [4]regproc{34, 35, 2422, 2423}, 0},
	types.KindChar:          {'c', 'p', "char", [4]regproc{1245, 33, 2434, 2435}, 0},
	types.KindOID:           {'i', 'p', "oid", [4]regproc{1798, 1799, 2418, 2419}, 0},
	types.KindRegclass:      {'i', 'p', "regclass", [4]regproc{2218, 2219, 2452, 2453}, 0},
	types.KindRegtype:       {'i', 'p', "regtype", [4]regproc{2220, 2221, 2454, 2455}, 0},
	types.KindRegproc:       {'i', 'p', "regproc", [4]regproc{44, 45, 2444, 2445}, 0},
	types.KindRegnamespace:  {'i', 'p', "regnamespace", [4]regproc{4084, 4085, 4087, 4088}, 0},
	types.KindRegrole:       {'i', 'p', "regrole", [4]regproc{4098, 4092, 4094, 4095}, 0},
	types.KindInt2Vector:    {'i', 'p', "int2vector", [4]regproc{40, 41, 2410, 2411}, 0},
	types.KindOIDVector:     {'i', 'p', "oidvector", [4]regproc{54, 55, 2420, 2421}, 0},
	types.KindNodeTree:      {'i', 'x', "pg_node_tree_", [4]regproc{195, 196, 197, 198}, 0},
	types.KindACLItem:       {'i', 'p', "aclitem", [4]regproc{1031, 1032, 0, 0}, 0},
	types.KindXID:           {'i', 'p', "xid", [4]regproc{50, 51, 2440, 2441}, 0},
	types.KindAnyElement:    {'i', 'p', "anyelement_", [4]regproc{2312, 2313, 0, 0}, 0},
	types.KindAnyCompatible: {'i', 'p', "anycompatible_", [4]regproc{5086, 5087, 0, 0}, 0},
	types.KindAnyNonArray:   {'i', 'p', "anynonarray_", [4]regproc{2777, 2778, 0, 0}, 0},
	types.KindAny:           {'i', 'p', "any_", [4]regproc{2294, 2295, 0, 0}, 0},
}
