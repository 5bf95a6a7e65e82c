package function

import (
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Aggregate describes an aggregate function. A primitive one has Start, and Merge if
// partial results of it can be combined. Any other has Expand, and is made of primitives.
type Aggregate struct {
	// Start makes the state for one group.
	Start func(c *Call) Accumulator
	// Merge aggregates partial results into the result of the whole.
	Merge func(b Builder, partial *tree.Expr) *tree.Expr
	// Expand computes the aggregate from others over the same rows.
	Expand func(b Builder, args []*tree.Expr, result types.Type) *tree.Expr
	// Ordered says that the order of the rows matters, and Idempotent that repeats do not.
	Ordered, Idempotent bool
	// WithinGroup marks an ordered-set aggregate, whose last argument is the sorted one.
	WithinGroup bool
}

// Accumulator is the state of one aggregate for one group. Unless the entry has
// SeesNull, it is not given rows in which an argument is NULL.
type Accumulator interface {
	// Add takes one row's arguments, and must not keep the slice.
	Add(args []types.Value) error
	Result() (types.Value, error)
}

// Builder makes calls by name, from arguments whose types fit a signature exactly.
type Builder interface {
	// Aggregate adds an aggregate over the rows in question, and gives its result.
	Aggregate(name string, args ...*tree.Expr) *tree.Expr
	Call(name string, args ...*tree.Expr) *tree.Expr
}
