package catalog

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// The functions that subscript and analyse, and the types that only the types' routines take or give.
const (
	arraySubscript regproc = 6179
	nameSubscript  regproc = 6180
	jsonbSubscript regproc = 6098
	arrayAnalyze   regproc = 3816

	cstringOID  oid = 2275
	internalOID oid = 2281
)

var builtinTypes = sync.OnceValue(func() (list []types.Type) {
	for _, kind := range slices.Sorted(maps.Keys(kindFacts)) {
		t := types.Type{Kind: kind}
		if list = append(list, t); types.ArrayOf(t).OID() != 0 {
			list = append(list, types.ArrayOf(t))
		}
	}
	return list
})

var typeNames = sync.OnceValue(func() map[oid]string {
	names := map[oid]string{cstringOID: "cstring", internalOID: "internal"}
	for _, t := range builtinTypes() {
		names[oid(t.OID())] = t.String()
	}
	return names
})

func factsOf(t types.Type) typeFacts {
	element := kindFacts[t.Kind]
	switch {
	case !t.Array:
		return element
	case function.Polymorphic(t):
		return either(t.Kind == types.KindAnyElement, anyArrayFacts, compatibleArrayFacts)
	}
	facts := arrayFacts
	facts.align, facts.modifierIn = either(element.align == 'd', 'd', facts.align), element.modifierIn
	return facts
}

func collationOf(t types.Type) oid {
	switch t = t.Element(); {
	case t.Is(types.KindName):
		return cCollation
	case t.IsString(), t.Is(types.KindNodeTree):
		return defaultCollation
	}
	return 0
}

func typeRow(t types.Type) pgType {
	facts, length := factsOf(t), t.Length()
	row := pgType{Oid: oid(t.OID()), Typname: name(t.Kind), Typnamespace: pgCatalog.oid, Typowner: ownerOID,
		Typlen: length, Typbyval: length > 0 && length <= 8, Typtype: either[char](t.Category() == 'P' || t.Is(types.KindUnknown), 'p', 'b'),
		Typcategory: char(t.Category()), Typispreferred: t.Preferred(), Typisdefined: true, Typdelim: ',',
		Typinput: facts.routines[0], Typoutput: facts.routines[1], Typreceive: facts.routines[2], Typsend: facts.routines[3],
		Typalign: facts.align, Typstorage: facts.storage, Typtypmod: -1, Typcollation: collationOf(t)}
	if facts.modifierIn != 0 {
		row.Typmodin, row.Typmodout = facts.modifierIn, facts.modifierIn+1
	}
	switch {
	case function.Polymorphic(t):
		row.Typname = name(t.String())
		return row
	case t.Array:
		row.Typname, row.Typelem, row.Typsubscript, row.Typanalyze = "_"+row.Typname, oid(t.Element().OID()), arraySubscript, arrayAnalyze
		return row
	case t.IsVector():
		row.Typelem, row.Typsubscript = oid(t.AsArray().Element().OID()), arraySubscript
	case t.Is(types.KindName):
		row.Typelem, row.Typsubscript = oid(types.Char.OID()), nameSubscript
	case t.Is(types.KindJSONB):
		row.Typsubscript = jsonbSubscript
	}
	row.Typarray = oid(types.ArrayOf(t).OID())
	return row
}

func (s *Snapshot) pgType(*function.Env) []pgType {
	list := each(builtinTypes(), typeRow)
	for _, r := range s.relationsOf(tableKind, viewKind) {
		row, array := typeRow(types.Record), typeRow(types.ArrayOf(types.Record))
		row.Oid, row.Typname, row.Typtype, row.Typcategory, row.Typrelid, row.Typarray = r.rowType, r.name, 'c', 'C', r.oid, r.arrayType
		array.Oid, array.Typname, array.Typtype, array.Typcategory, array.Typelem = r.arrayType, "_"+r.name, 'b', 'A', r.rowType
		row.Typnamespace, array.Typnamespace = r.in.oid, r.in.oid
		list = append(list, row, array)
	}
	slices.SortFunc(list, func(a, b pgType) int { return cmp.Compare(a.Oid, b.Oid) })
	return list
}

type operatorClass struct{ oid, family oid }

// operatorClasses are the default ones of btree, for the types that a column can have. That of anyelement serves arrays.
var operatorClasses = map[types.Kind]operatorClass{
	types.KindAnyElement: {10000, 397}, types.KindBool: {10003, 424}, types.KindBpchar: {10004, 426}, types.KindBytea: {10006, 428},
	types.KindDate: {3122, 434}, types.KindFloat4: {10012, 1970}, types.KindFloat8: {3123, 1970}, types.KindInt2: {1979, 1976},
	types.KindInt4: {1978, 1976}, types.KindInt8: {3124, 1976}, types.KindInterval: {10022, 1982}, types.KindNumeric: {3125, 1988},
	types.KindText: {3126, 1994}, types.KindTime: {10038, 1996}, types.KindTimestamptz: {3127, 434}, types.KindTimestamp: {3128, 434},
	types.KindUUID: {10065, 2968}, types.KindJSONB: {10088, 4033},
}

func operatorClassOf(t types.Type) oid {
	return operatorClasses[either(t.Array, types.KindAnyElement, either(t.Is(types.KindVarchar), types.KindText, t.Kind))].oid
}

func (*Snapshot) pgOpclass(*function.Env) []pgOpclass {
	return each(slices.Sorted(maps.Keys(operatorClasses)), func(kind types.Kind) pgOpclass {
		t, class := types.Type{Kind: kind, Array: kind == types.KindAnyElement}, operatorClasses[kind]
		return pgOpclass{Oid: class.oid, Opcmethod: btreeOID, Opcname: either(t.Array, "array", name(kind)) + "_ops",
			Opcnamespace: pgCatalog.oid, Opcowner: ownerOID, Opcfamily: class.family, Opcintype: oid(t.OID()), Opcdefault: true}
	})
}
