// Package arithmetic is the family of operators and functions on numbers.
//
// Floats go through the C library, as they do in PostgreSQL and DuckDB: Go's math
// package often differs from it in the last digit, which a client would see.
package arithmetic

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// Entries lists the family.
func Entries() []*function.Function {
	inPostgres := function.AsInPostgres(slices.Concat(integers(), floats(), floatMath(), trigonometry(), numerics(), buckets())...)
	for _, f := range inPostgres {
		f.Rises = rising(f)
	}
	return slices.Concat(inPostgres, variadics(), series(), []*function.Function{random()})
}

type entry = function.Function

// named gives one entry under each of the names, such as an operator's and its function's.
func named(f entry, names ...string) []*entry {
	entries := make([]*entry, len(names))
	for i, name := range names {
		alias := f
		alias.Name, entries[i] = name, &alias
	}
	return entries
}

// unaryPlus is the operator that changes nothing.
func unaryPlus(t types.Type) *entry {
	return &entry{
		Name: "+", Args: function.Of(t), Result: t, Safe: true,
		Eval:   func(_ *function.Call, args []types.Value) (types.Value, error) { return args[0], nil },
		DuckDB: function.Always("$1"),
	}
}
