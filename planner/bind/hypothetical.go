package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var hypotheticalAggregates = []string{"rank", "dense_rank", "percent_rank", "cume_dist"}

// hypothetical binds rank(…) WITHIN GROUP and its kin as counts of the rows that
// sort before the given one, which clusters can make without sorting anything.
func (s *scope) hypothetical(name string, n *pg.FuncCall) *tree.Expr {
	keys, given, filter := s.hypotheticalRow(name, n)
	before := tree.Bool(name == "cume_dist") // which alone counts the given row's peers
	for i, key := range slices.Backward(keys) {
		before = tree.If(tree.Test(tree.OpNotDistinct, key.Expr, given[i]), before, precedes(key, given[i]))
	}
	count := func(condition *tree.Expr, distinct ...*tree.Expr) *tree.Expr {
		return s.collectAggregate(tree.GroupCall{
			Column: tree.Column{Name: name, Type: types.Int8}, Func: builtin.Fitting("count", distinct).Signature(),
			Args: distinct, Distinct: len(distinct) > 0, Filter: tree.And(filter, condition),
		}, "aggregate functions", n.Location)
	}
	next := func(e *tree.Expr) *tree.Expr { return builtin.Call("+", e, tree.Int8(1)) }
	switch name {
	case "rank":
		return next(count(before))
	case "dense_rank":
		members := make([]sourceColumn, len(keys))
		for i, key := range keys {
			members[i].expr = key.Expr
		}
		return next(count(before, s.record(members)))
	}
	part := count(before)
	whole := builtin.Call("+", part, count(tree.Not(before)))
	if name == "cume_dist" {
		part, whole = next(part), next(whole)
	}
	whole = s.call("greatest", n.Location, whole, tree.Int8(1))
	return builtin.Call("/", tree.Cast(part, types.Float8), tree.Cast(whole, types.Float8))
}

// hypotheticalRow binds the sort keys, the value given for each, and the FILTER.
func (s *scope) hypotheticalRow(name string, n *pg.FuncCall) (keys []tree.SortKey, given []*tree.Expr, filter *tree.Expr) {
	if len(n.Args) != len(n.AggOrder) {
		raise(n.Location, pgerr.New(pgerr.UndefinedFunction, "function %s with these arguments does not exist", name).
			WithHint("The number of hypothetical direct arguments (here %d) must match the number of ordering columns (here %d).", len(n.Args), len(n.AggOrder)))
	}
	outer := s.inAggregate
	s.inAggregate = true
	defer func() { s.inAggregate = outer }()
	for i, node := range n.AggOrder {
		pair := s.unify([]*tree.Expr{s.expr(node.GetSortBy().Node), s.expr(n.Args[i])}, "WITHIN GROUP")
		if !builtin.Repeatable(pair[0]) || !builtin.Repeatable(pair[1]) {
			unsupported(n.Location, "a volatile function in the hypothetical-set aggregate %s", name)
		}
		keys, given = append(keys, s.sortKey(node.GetSortBy(), pair[0])), append(given, pair[1])
	}
	s.noteDirectArguments(given)
	return keys, given, s.condition(s.clause, "FILTER", n.AggFilter)
}

// precedes tests whether a key sorts before a value that is distinct from it.
func precedes(key tree.SortKey, value *tree.Expr) *tree.Expr {
	op, null := tree.OpLt, value
	if key.Descending {
		op = tree.OpGt
	}
	if key.NullsFirst {
		null = key.Expr
	}
	return tree.Coalesce(tree.Test(op, key.Expr, value), tree.IsNull(null))
}
