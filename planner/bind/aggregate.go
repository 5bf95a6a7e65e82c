package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) aggregateCall(name string, n *pg.FuncCall) *tree.Expr {
	if n.AggWithinGroup && slices.Contains(hypotheticalAggregates, name) {
		return s.hypothetical(name, n)
	}
	outer := s.inAggregate
	s.inAggregate = true
	f, call := s.groupCall(name, n)
	s.inAggregate = outer
	if f.Window {
		fail(n.Location, pgerr.WrongObjectType, "window function %s requires an OVER clause", name)
	}
	return s.collectAggregate(call, "aggregate functions", n.Location)
}

// groupCall binds what aggregates and window functions have in common.
func (s *scope) groupCall(name string, n *pg.FuncCall) (*function.Function, tree.GroupCall) {
	call := tree.GroupCall{Distinct: n.AggDistinct}
	r := s.request(name, n)
	for _, node := range n.AggOrder {
		sortBy := node.GetSortBy()
		call.Order = append(call.Order, s.sortKey(sortBy, s.expr(sortBy.Node)))
		if n.AggWithinGroup {
			r.args = append(r.args, call.Order[len(call.Order)-1].Expr)
		}
	}
	if n.AggWithinGroup && slices.ContainsFunc(builtin.Named(name), func(f *function.Function) bool { return f.Window }) {
		return builtin.Named(name)[0], call
	}
	f, args := s.resolve(r)
	call.Column, call.Func, call.Args = tree.Column{Name: name, Type: f.ResultFor(args)}, f.Signature(), args
	if n.AggFilter != nil {
		outer := s.clause
		s.clause = clause{name: "FILTER", subqueryFree: outer.subqueryFree}
		call.Filter = s.boolean(s.expr(n.AggFilter), "FILTER")
		s.clause = outer
	}
	switch ordered := f.Aggregate != nil && f.Aggregate.WithinGroup; {
	case f.Aggregate == nil:
	case ordered && !n.AggWithinGroup:
		fail(n.Location, pgerr.WrongObjectType, "WITHIN GROUP is required for ordered-set aggregate %s", name)
	case !ordered && n.AggWithinGroup:
		fail(n.Location, pgerr.WrongObjectType, "%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", name)
	case len(args) == 0 && !n.AggStar:
		fail(n.Location, pgerr.WrongObjectType, "%s(*) must be used to call a parameterless aggregate function", name)
	case ordered:
		s.noteDirectArguments(args[:len(args)-1])
		call.Order[0].Expr = args[len(args)-1]
	case call.Distinct:
		checkDistinctCall(&call, r.args)
	}
	return f, call
}

// noteDirectArguments keeps a percentile's fraction, to check once the groups are known.
func (s *scope) noteDirectArguments(args []*tree.Expr) {
	for _, arg := range args {
		if s.owns(arg.Reads()) {
			s.directArguments = append(s.directArguments, arg)
		}
	}
}

func checkDistinctCall(call *tree.GroupCall, written []*tree.Expr) {
	for _, arg := range call.Args {
		checkComparable(arg.Type, "equality", start(arg))
	}
	for i, key := range call.Order {
		at := slices.IndexFunc(written, key.Expr.Equal)
		if at < 0 {
			fail(start(key.Expr), pgerr.InvalidColumnReference, "in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list")
		}
		call.Order[i].Expr = call.Args[at]
	}
}

// collectAggregate gives a call to the innermost query whose columns it reads.
func (s *scope) collectAggregate(call tree.GroupCall, what string, at location) *tree.Expr {
	reads := tree.ColumnSet{}
	call.MapExprs(func(e *tree.Expr) *tree.Expr {
		reads.AddReads(e)
		return e
	})
	owner := s
	for level := s; level != nil; level = level.parent {
		if level.owns(reads) {
			owner = level
			break
		}
	}
	switch {
	case owner.inAggregate:
		fail(at, pgerr.GroupingError, "aggregate function calls cannot be nested")
	case !owner.clause.aggregates:
		fail(at, pgerr.GroupingError, "%s are not allowed in %s", what, owner.clause.name)
	}
	if i := slices.IndexFunc(owner.aggregates, call.SameAs); i >= 0 && !callsVolatile(call) {
		return owner.aggregates[i].Ref()
	}
	call.ID = s.ids.Next()
	s.inferred[call.ID] = call.Type.Kind == types.KindNumeric
	owner.aggregates = append(owner.aggregates, call)
	return call.Ref()
}

func callsVolatile(call tree.GroupCall) bool {
	return slices.ContainsFunc(call.Args, func(e *tree.Expr) bool { return !builtin.Repeatable(e) })
}

const maxGroupingArguments = 31

func (s *scope) groupingCall(n *pg.GroupingFunc) *tree.Expr {
	if len(n.Args) > maxGroupingArguments {
		fail(n.Location, pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments")
	}
	call := tree.GroupCall{Column: tree.Column{Name: tree.Grouping, Type: types.Int4}, Func: tree.Grouping, Args: s.exprs(n.Args)}
	return s.collectAggregate(call, "grouping operations", n.Location)
}
