package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// conditionally marks s as inside CASE or COALESCE until the returned function is called.
func (s *scope) conditionally() (leave func()) {
	outer := s.inCondition
	s.inCondition = true
	return func() { s.inCondition = outer }
}

func (s *scope) caseExpr(n *pg.CaseExpr) *tree.Expr {
	defer s.conditionally()()
	if n.Arg == nil {
		return s.branches(n, func(when *pg.CaseWhen) *tree.Expr { return s.boolean(s.expr(when.Expr), "CASE/WHEN") })
	}
	return s.shared(s.typed(s.expr(n.Arg)), func(x *tree.Expr) *tree.Expr {
		return s.branches(n, func(when *pg.CaseWhen) *tree.Expr { return s.operator("=", when.Location, x, s.expr(when.Expr)) })
	})
}

func (s *scope) branches(n *pg.CaseExpr, test func(*pg.CaseWhen) *tree.Expr) *tree.Expr {
	// ELSE comes first, as it has the first say in the type.
	results := []*tree.Expr{tree.Null(types.Unknown)}
	var tests []*tree.Expr
	for _, node := range n.Args {
		when := node.GetCaseWhen()
		tests, results = append(tests, test(when)), append(results, s.expr(when.Result))
	}
	if n.Defresult != nil {
		results[0] = s.expr(n.Defresult)
	}
	results = s.unify(results, "CASE")
	e := &tree.Expr{Op: tree.OpCase, Type: results[0].Type}
	for i, test := range tests {
		e.Args = append(e.Args, test, results[i+1])
	}
	e.Args = append(e.Args, results[0])
	return e
}

func (s *scope) coalesce(n *pg.CoalesceExpr) *tree.Expr {
	defer s.conditionally()()
	return tree.Coalesce(s.unify(s.exprs(n.Args), "COALESCE")...)
}

// extreme binds GREATEST and LEAST.
func (s *scope) extreme(n *pg.MinMaxExpr) *tree.Expr {
	args := s.unify(s.exprs(n.Args), enumWords(n.Op.String()))
	checkComparable(args[0].Type, "ordering", n.Location)
	return s.call(extremeName(n), n.Location, args...)
}

func extremeName(n *pg.MinMaxExpr) string {
	if n.Op == pg.MinMaxOp_IS_GREATEST {
		return "greatest"
	}
	return "least"
}
