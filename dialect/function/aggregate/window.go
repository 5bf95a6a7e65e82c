package aggregate

import (
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// windows have no Go code: only DuckDB computes them, and they never look inside a value.
func windows() []*function.Function {
	entry := func(name, args string, result types.Type, declared ...types.Type) *function.Function {
		f := &function.Function{Name: name, Args: declared, Result: result, Window: true, SeesNull: true, DuckDB: function.Always(name + "(" + args + ")")}
		if function.Polymorphic(result) {
			f.Refine = ownType
		}
		return f
	}
	positive := func(arg, name string, code pgerr.Code) string {
		return "CASE WHEN " + arg + " <= 0 THEN fail('" + string(code) + "', 'argument of " + name + " must be greater than zero') ELSE " + arg + " END"
	}
	value := types.AnyElement
	entries := []*function.Function{
		entry("row_number", "", types.Int8),
		entry("rank", "", types.Int8),
		entry("dense_rank", "", types.Int8),
		entry("percent_rank", "", types.Float8),
		entry("cume_dist", "", types.Float8),
		entry("ntile", positive("$1", "ntile", pgerr.InvalidArgumentForNtile), types.Int4, types.Int4),
		entry("first_value", "$1", value, value),
		entry("last_value", "$1", value, value),
		entry("nth_value", "$1, "+positive("$2", "nth_value", pgerr.InvalidArgumentForNthValue), value, value, types.Int4),
	}
	for _, name := range []string{"lag", "lead"} {
		withDefault := entry(name, "$1, $2, $3", types.AnyCompatible, types.AnyCompatible, types.Int4, types.AnyCompatible)
		withDefault.Refine = func(args []*tree.Expr) types.Type {
			if args[0].Type.Equal(args[2].Type) {
				return ownType(args)
			}
			return args[0].Type.Bare()
		}
		entries = append(entries, entry(name, "$1", value, value), entry(name, "$1, $2", value, value, types.Int4), withDefault)
	}
	return entries
}
