package catalog

import (
	"strings"
	"sync"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/types"
)

type functionIndex struct {
	all    []*pgProc
	byOID  map[oid]*pgProc
	byName map[name][]*pgProc
}

// functions are those that SQL can call, and those that pg_type and pg_am name, by which some clients tell types apart.
var functions = sync.OnceValue(func() *functionIndex {
	x := &functionIndex{byOID: map[oid]*pgProc{}, byName: map[name][]*pgProc{}, all: typeRoutines()}
	var needed claims
	for _, f := range builtin.All() {
		if !f.Internal && !f.IsOperator() {
			row := functionRow(f)
			x.all = append(x.all, row)
			needed.add(&row.Oid, f.Signature())
		}
	}
	needed.settle(functionOIDs)
	for _, f := range x.all {
		x.byOID[f.Oid], x.byName[f.Proname] = f, append(x.byName[f.Proname], f)
	}
	return x
})

func routine(id regproc, called string, result oid, args ...oid) *pgProc {
	return &pgProc{Oid: oid(id), Proname: name(called), Pronamespace: pgCatalog.oid, Proowner: ownerOID, Prolang: internalLanguage,
		Procost: 1, Prokind: 'f', Proisstrict: true, Provolatile: 'i', Proparallel: 's', Pronargs: int16(len(args)),
		Prorettype: result, Proargtypes: args, Prosrc: called}
}

func typeOID(t types.Type) oid { return oid(t.OID()) }

var volatilityCodes = [...]char{function.Immutable: 'i', function.Stable: 's', function.Volatile: 'v', function.Local: 's', function.LocalVolatile: 'v'}

func functionRow(f *function.Function) *pgProc {
	row := routine(0, f.Name, typeOID(f.Result), each(f.Args, typeOID)...)
	row.Proisstrict, row.Provolatile = !f.SeesNull, volatilityCodes[f.Volatility]
	row.Pronargdefaults, row.Proargnames = int16(len(f.Defaults)), f.ArgNames
	switch {
	case f.Aggregate != nil:
		row.Prokind, row.Proisstrict = 'a', false
	case f.Window:
		row.Prokind = 'w'
	case f.Rows != nil:
		row.Proretset, row.Prorows = true, 1000
	}
	if f.Variadic {
		row.Provariadic = row.Proargtypes[len(f.Args)-1]
	}
	return row
}

func typeRoutines() []*pgProc {
	anyArray, int4, bytea := types.ArrayOf(types.AnyElement), typeOID(types.Int4), typeOID(types.Bytea)
	list := []*pgProc{
		routine(arraySubscript, "array_subscript_handler", internalOID, internalOID),
		routine(nameSubscript, "raw_array_subscript_handler", internalOID, internalOID),
		routine(jsonbSubscript, "jsonb_subscript_handler", internalOID, internalOID),
		routine(arrayAnalyze, "array_typanalyze", typeOID(types.Bool), internalOID),
		routine(heapHandler, "heap_tableam_handler", internalOID, internalOID),
		routine(btreeHandler, "bthandler", internalOID, internalOID),
	}
	add := func(facts typeFacts, t oid) {
		for i, signature := range [4][2]oid{{t, cstringOID}, {cstringOID, t}, {t, internalOID}, {bytea, t}} {
			if id := facts.routines[i]; id != 0 {
				list = append(list, routine(id, facts.stem+routineEndings[i], signature[0], signature[1]))
			}
		}
	}
	add(arrayFacts, typeOID(anyArray))
	for _, t := range builtinTypes() {
		if t.Array && !function.Polymorphic(t) {
			continue
		}
		facts := factsOf(t)
		if add(facts, typeOID(t)); facts.modifierIn != 0 {
			list = append(list, routine(facts.modifierIn, string(t.Kind)+"typmodin", int4, cstringOID),
				routine(facts.modifierIn+1, string(t.Kind)+"typmodout", cstringOID, int4))
		}
	}
	return list
}

func (*Snapshot) pgProc(*function.Env) []pgProc {
	return each(functions().all, func(f *pgProc) pgProc { return *f })
}

func resultOf(f *pgProc) string { return either(f.Proretset, "SETOF ", "") + typeNames()[f.Prorettype] }

func argumentsOf(f *pgProc) string {
	args := each(f.Proargtypes, func(t oid) string { return typeNames()[t] })
	for i, called := range f.Proargnames {
		args[i] = quote(called) + " " + args[i]
	}
	if f.Provariadic != 0 {
		args[len(args)-1] = "VARIADIC " + args[len(args)-1]
	}
	return strings.Join(args, ", ")
}
