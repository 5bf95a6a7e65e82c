// Package aggregate holds the entries of the aggregates and the window functions.
//
// An aggregate that users call is either a primitive or expands into primitives on the
// very same arguments, so that DISTINCT means the same for each. Integers and numerics
// are summed exactly. Floats travel as count, means and centred moments, never as sums
// of squares, which cancel.
//
// A DuckDB form here is a single call, to which the renderer adds DISTINCT, ORDER BY,
// FILTER and OVER. In it #1 is the first argument in a shape that sorts rightly. A
// primitive that DuckDB computes best as several calls has them in InParts.
package aggregate

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Entries lists the family's functions.
func Entries() []*function.Function {
	return slices.Concat(counts(), sums(), limbs(), overflowChecks(), averages(), extremes(), bookends(), bitwise(),
		exactVariances(), moments(), statistics(), collectors(), orderedSets(), windows())
}

// InParts computes a call without DISTINCT from aggregates that DuckDB has, which needs
// no memory for each row. It gives nil for a call that has no such parts.
func InParts(b function.Builder, f *function.Function, args []*tree.Expr) *tree.Expr {
	switch f.Name {
	case "sum":
		return sumInParts(b, args[0])
	case "sum_squares":
		return squaresInParts(b, args[0])
	case "moments":
		return momentsInParts(b, args[0], args[1])
	case "first_pair":
		return pairInParts(b, "value_at_min", args)
	case "last_pair":
		return pairInParts(b, "value_at_max", args)
	}
	return nil
}

type (
	start     = func(*function.Call) function.Accumulator
	expansion = func(b function.Builder, args []*tree.Expr, result types.Type) *tree.Expr
)

// expanded is the entry of an aggregate that is made of others.
func expanded(name string, args []types.Type, result types.Type, expand expansion) *function.Function {
	return &function.Function{Name: name, Args: args, Result: result, Aggregate: &function.Aggregate{Expand: expand}}
}

// mergeBy merges partial results with the named aggregate.
func mergeBy(name string) func(function.Builder, *tree.Expr) *tree.Expr {
	return func(b function.Builder, partial *tree.Expr) *tree.Expr { return b.Aggregate(name, partial) }
}

// formBy is a form that depends on the first argument's type alone.
func formBy(template func(types.Type) string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string { return template(args[0].Type) }
}

// ownType refines a result that is one of the first argument's values. Only a numeric's size is worth keeping.
func ownType(args []*tree.Expr) types.Type {
	if args[0].Type.Is(types.KindNumeric) {
		return args[0].Type
	}
	return args[0].Type.Bare()
}

// reducer is the state of an aggregate whose result over one row is that row's value.
type reducer struct {
	value   types.Value
	combine func(state, next types.Value) (types.Value, error)
}

func reducing(combine func(state, next types.Value) (types.Value, error)) start {
	return func(*function.Call) function.Accumulator { return &reducer{combine: combine} }
}

func (r *reducer) Add(args []types.Value) (err error) {
	if r.value.IsNull() {
		r.value = args[0]
	} else {
		r.value, err = r.combine(r.value, args[0])
	}
	return err
}

func (r *reducer) Result() (types.Value, error) { return r.value, nil }

// finisher is a state whose result is passed through finish, unless it is NULL.
type finisher struct {
	function.Accumulator
	finish func(types.Value) (types.Value, error)
}

func (f finisher) Result() (types.Value, error) {
	v, err := f.Accumulator.Result()
	if err != nil || v.IsNull() {
		return v, err
	}
	return f.finish(v)
}
