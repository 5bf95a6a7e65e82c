// Package rewrite puts a bound tree into the shape that is easiest to split: constants
// folded, filters next to their scans, aggregates in primitives, nothing unused. It
// knows nothing of where rows are. Each pass runs once, and changes no answer.
package rewrite

import (
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Normalize runs the passes over a statement's tree. As in PostgreSQL, a constant
// that cannot be computed fails the statement even if no row would have needed it.
func Normalize(q *tree.Rel, ids *tree.IDs, env *function.Env, params []types.Value) (*tree.Rel, error) {
	q = DropUnused(inlineCommonTables(q).Rewrite(withoutLateral).Rewrite(keepOrderOfSets))
	folder := &Folder{Env: env, Params: params}
	if q = folder.Rel(q); folder.Err != nil {
		return nil, folder.Err
	}
	q = q.Rewrite(keepOrderForAggregates).Rewrite(func(r *tree.Rel) *tree.Rel { return expandAggregates(r, ids) })
	q = PushFilters(q, env).Rewrite(MergeProjections)
	return DropUnused(q.Rewrite(func(r *tree.Rel) *tree.Rel { return GroupByOperands(r, ids) })), nil
}
