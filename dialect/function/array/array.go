// Package array is the family of operators and functions on arrays.
//
// An array is opaque to DuckDB and SQLite, so only a PostgreSQL store has forms for them.
package array

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// maxBytes bounds a result that can be far larger than its arguments.
const maxBytes = 256 << 20

var errTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxBytes)

var (
	anyArray        = types.ArrayOf(types.AnyElement)
	compatibleArray = types.ArrayOf(types.AnyCompatible)
	integers        = types.ArrayOf(types.Int4)
)

// Entries lists the family.
func Entries() []*function.Function {
	return slices.Concat(subscripts(), sets(), joins(), fills(), []*function.Function{label()}, function.AsInPostgres(slices.Concat(shapes(), concatenations(), searches())...))
}

// shaped makes an array, if one may have these dimensions.
func shaped(dims []types.Dimension, elements []types.Value) (types.Value, error) {
	if _, err := types.CheckShape(dims); err != nil {
		return types.Null, err
	}
	return types.NewShapedArray(dims, elements), nil
}

func subscriptError(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, "%s", message)
}
