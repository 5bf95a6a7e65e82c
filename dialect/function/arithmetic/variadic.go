package arithmetic

import (
	"fmt"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func variadics() []*entry {
	return []*entry{extreme("greatest", 1), extreme("least", -1), counter("num_nulls", true), counter("num_nonnulls", false)}
}

// listForm calls a function of that name with all the arguments.
func listForm(name string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		list := make([]string, len(args))
		for i := range list {
			list[i] = fmt.Sprintf("$%d", i+1)
		}
		return name + "(" + strings.Join(list, ", ") + ")"
	}
}

func counter(name string, nulls bool) *entry {
	return &entry{
		Name: name, Args: function.Of(types.Any), Variadic: true, Result: types.Int4, SeesNull: true, Safe: true,
		Postgres: listForm("pg_catalog." + name),
		Eval: func(_ *function.Call, args []types.Value) (types.Value, error) {
			var count int64
			for _, arg := range args {
				if arg.IsNull() == nulls {
					count++
				}
			}
			return types.NewInt(count), nil
		},
	}
}

// extreme keeps the first of the arguments that none is beyond in that direction, and skips NULLs.
func extreme(name string, direction int) *entry {
	// A form is for the types that its dialect orders as types.Compare does.
	where := func(ordered func(types.Type) bool) function.Form {
		return func(args []*tree.Expr, result types.Type, zone *datetime.Zone) string {
			if !ordered(result) {
				return ""
			}
			return listForm(name)(args, result, zone)
		}
	}
	plain := func(t types.Type) bool {
		return t.IsInteger() || t.IsFloat() || t.Is(types.KindDate, types.KindTime, types.KindTimestamp, types.KindTimestamptz)
	}
	return &entry{
		Name: name, Args: function.Of(types.AnyCompatible), Variadic: true, Result: types.AnyCompatible, SeesNull: true,
		Refine:   sharedType,
		Postgres: where(func(t types.Type) bool { return plain(t) || t.Is(types.KindNumeric, types.KindInterval) }),
		DuckDB: where(func(t types.Type) bool {
			return plain(t) || t.Is(types.KindText, types.KindVarchar) || t.Is(types.KindNumeric) && t.Sized
		}),
		Eval: func(c *function.Call, args []types.Value) (best types.Value, err error) {
			compare, err := comparer(c)
			if err != nil {
				return types.Null, err
			}
			for _, arg := range args {
				if !arg.IsNull() && (best.IsNull() || compare(arg, best)*direction > 0) {
					best = arg
				}
			}
			return best, nil
		},
	}
}

// sharedType keeps the modifiers that all the arguments have. Numerics need share only their scale.
func sharedType(args []*tree.Expr) types.Type {
	shared := args[0].Type
	for _, arg := range args[1:] {
		if t := arg.Type; t.Is(types.KindNumeric) && t.Sized && shared.Sized && t.Scale == shared.Scale {
			shared.Size = max(shared.Size, t.Size)
		} else if !t.Equal(shared) {
			return shared.Bare()
		}
	}
	return shared
}

// comparer orders values of the first argument's type.
func comparer(c *function.Call) (func(a, b types.Value) int, error) {
	if compare, ok := c.Memo.(func(a, b types.Value) int); ok {
		return compare, nil
	}
	if !c.Args[0].Comparable() {
		return nil, pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", c.Args[0].Bare())
	}
	compare := types.Comparer(c.Args[0])
	c.Memo = compare
	return compare, nil
}
