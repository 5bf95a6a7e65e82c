package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var spanUnits = []string{"second", "minute", "hour", "day", "week", "month", "year"}

// span binds the unit and the count with which increments() and period() begin.
func (s *scope) span(n *pg.FuncCall, usage string) *tree.Expr {
	if most := strings.Count(usage, ",") + 1; len(n.Args) > most || len(n.Args) < most-strings.Count(usage, "[") {
		fail(n.Location, pgerr.UndefinedFunction, "wrong number of arguments: use %s", usage)
	}
	checkPlain(functionName(n), n)
	word, ok := bareName(n.Args[0])
	if !ok {
		word, _ = wordOf(n.Args[0])
	}
	unit := strings.TrimSuffix(strings.ToLower(word), "s")
	if !slices.Contains(spanUnits, unit) {
		raise(n.Location, pgerr.New(pgerr.InvalidParameterValue, `unit "%s" not recognized`, word).
			WithHint("The units are %s.", strings.Join(spanUnits, ", ")))
	}
	count := s.argument(s.fixed(s.expr(n.Args[1]), usage), types.Int4, usage)
	if count.Op == tree.OpConst && count.Value.Int() < 1 {
		fail(start(count), pgerr.InvalidParameterValue, "the number of units must be greater than zero")
	}
	one := s.settle(tree.Const(types.Unknown, types.NewStr("1 "+unit)), types.Interval)
	return s.operator("*", n.Location, one, count)
}

// increments gives the bucket that the query is to be grouped and ordered by.
func (s *scope) increments(n *pg.FuncCall) *tree.Expr {
	s.clause = clause{name: "increments()"}
	width := s.span(n, "increments(unit, n, column)")
	return s.call("time_bucket", n.Location, width, s.expr(n.Args[2]))
}

// period tests that a column lies in the span that ends at its latest value not after a given time.
func (s *scope) period(n *pg.FuncCall) *tree.Expr {
	const usage = "period(unit, n, at, column [, condition])"
	width := s.span(n, usage)
	column := s.expr(n.Args[3])
	src, _ := s.columnOf(column)
	if src == nil || src.rel == nil {
		fail(start(column), pgerr.InvalidColumnReference, "the fourth argument of %s must be a column of this query", usage)
	}
	wanted := s.operator("<=", n.Location, column, s.fixed(s.expr(n.Args[2]), usage))
	if len(n.Args) > 4 {
		condition := s.boolean(s.expr(n.Args[4]), "period()")
		if !condition.Reads().Within(tree.SetOf(src.rel.Output())) {
			fail(start(condition), pgerr.InvalidColumnReference, "the condition of %s may read only the column's own table", usage)
		}
		wanted = tree.And(wanted, condition)
	}
	latest := tree.Scalar(s.ids.Copy(s.aggregated(src.rel.Filtered(wanted), "max", column, n.Location)))
	return tree.And(s.operator(">", n.Location, column, s.operator("-", n.Location, latest, width)), wanted)
}
