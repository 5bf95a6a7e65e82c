package aggregate

import (
	"tributary/dialect/function"
	"tributary/dialect/types"
)

func bitwise() []*function.Function {
	and := func(a, b int64) int64 { return a & b }
	or := func(a, b int64) int64 { return a | b }
	entry := func(name, native string, t types.Type, op func(a, b int64) int64) *function.Function {
		form := function.Always(native + "($1)")
		return &function.Function{Name: name, Args: function.Of(t), Result: t, Safe: true, DuckDB: form, Postgres: form,
			Aggregate: &function.Aggregate{Idempotent: op(1, 1) == 1, Merge: mergeBy(native),
				Start: reducing(func(a, b types.Value) (types.Value, error) { return types.NewInt(op(a.Int(), b.Int())), nil })}}
	}
	all, every, some := entry("bool_and", "bool_and", types.Bool, and), entry("every", "bool_and", types.Bool, and), entry("bool_or", "bool_or", types.Bool, or)
	all.SQLite, every.SQLite, some.SQLite = function.Always("min($1)"), function.Always("min($1)"), function.Always("max($1)")
	entries := []*function.Function{all, every, some}
	for _, t := range integerTypes {
		entries = append(entries, entry("bit_and", "bit_and", t, and), entry("bit_or", "bit_or", t, or),
			entry("bit_xor", "bit_xor", t, func(a, b int64) int64 { return a ^ b }))
	}
	return entries
}
