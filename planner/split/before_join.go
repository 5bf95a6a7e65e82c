package split

import (
	"slices"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/planner/rewrite"
)

// beforeJoin aggregates one side of a join at the gateway on its clusters first, by the columns
// that the join and the keys read. Rows that agree on those meet the same partners and fall in the
// same groups, so one partial group can stand for them all. It is how a small table's unmatched
// rows are kept without pulling the large one.
func (s *splitter) beforeJoin(r *tree.Rel) *tree.Rel {
	join := r.In()
	if join.Op != tree.Join || rewrite.IsLateral(join) || !r.AllExprs(builtin.Repeatable) || !builtin.Repeatable(join.Where) {
		return r
	}
	for side, exchange := range join.Inputs {
		padded := join.Join == tree.FullJoin || join.Join == tree.LeftJoin && side == 1
		if !s.open(exchange) && (exchange.Op != tree.Union || !slices.ContainsFunc(exchange.Inputs, s.open)) {
			continue
		}
		if merged := s.sideAggregated(r, side, padded); merged != nil {
			return merged
		}
	}
	return r
}

func (s *splitter) sideAggregated(r *tree.Rel, side int, padded bool) *tree.Rel {
	join := r.In()
	exchange, reads := join.Inputs[side], join.Where.Reads()
	own := tree.SetOf(exchange.Output())
	for _, key := range r.Items {
		reads.AddReads(key.Expr)
	}
	partial, merges, results := exchange.Grouped(nil, nil), &rewrite.Calls{IDs: s.ids}, tree.Pass(r.Output())
	for i, call := range r.Calls {
		result := &results[len(r.Items)+i].Expr
		a, alone := rewrite.AggregateOf(call), exchange.Grouped(nil, []tree.GroupCall{call})
		// Rows that find no partner are aggregated too, so that must not fail.
		safe := alone.AllExprs(func(e *tree.Expr) bool { return e.Reads().Within(own) && !eval.Fallible(e) })
		switch {
		case a != nil && a.Merge != nil && safe && !call.Distinct && len(call.Order) == 0 && (!padded || skipsPadding(call, own) || countsRows(call)):
			call.ID, merges.Like = s.ids.Next(), tree.GroupCall{}
			partial.Calls = append(partial.Calls, call)
			value := call.Ref()
			if padded && countsRows(call) {
				value = tree.Coalesce(value, tree.Int8(1))
			}
			*result = tree.Cast(a.Merge(merges, value), call.Type)
		case a == nil || a.Idempotent || call.Distinct: // it does not care how often a row comes
			alone.EachExpr(reads.AddReads)
			*result = merges.Add(call)
		default:
			return nil
		}
	}
	var ok bool
	if partial.Items, ok = groupableColumns(exchange, reads); !ok || len(partial.Items) == 0 {
		return nil
	}
	inputs := slices.Clone(join.Inputs)
	if inputs[side] = s.partials(partial); inputs[side] == nil {
		return nil
	}
	merge := r.Over(join.Over(inputs...))
	merge.Calls = merges.List
	return merge.Projected(results)
}

func countsRows(call tree.GroupCall) bool { return len(call.Args) == 0 && call.Filter == nil }

// skipsPadding reports whether a call ignores a row in which all of the columns are NULL.
func skipsPadding(call tree.GroupCall, columns tree.ColumnSet) bool {
	return !builtin.Lookup(call.Func).SeesNull && slices.ContainsFunc(call.Args, func(arg *tree.Expr) bool { return rewrite.FollowsNull(arg, columns) })
}
