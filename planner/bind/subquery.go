package bind

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) subquery(n *pg.SubLink) *tree.Rel {
	if s.clause.subqueryFree {
		fail(n.Location, pgerr.FeatureNotSupported, "cannot use subquery in %s", s.clause.name)
	}
	return s.query(n.Subselect.GetSelectStmt())
}

func (s *scope) subLink(n *pg.SubLink) *tree.Expr {
	q := s.subquery(n)
	switch n.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		s.subqueryNames[n] = "exists"
		return tree.Exists(q)
	case pg.SubLinkType_ANY_SUBLINK, pg.SubLinkType_ALL_SUBLINK:
		return s.overRows(n, q)
	}
	columns := q.Output()
	if len(columns) != 1 {
		fail(n.Location, pgerr.SyntaxError, "subquery must return only one column")
	}
	if n.SubLinkType != pg.SubLinkType_ARRAY_SUBLINK {
		s.subqueryNames[n] = columns[0].Name
		return tree.Scalar(q)
	}
	s.subqueryNames[n] = "array"
	gathered := tree.Scalar(s.aggregated(q, "array_agg", columns[0].Ref(), n.Location))
	return tree.Coalesce(gathered, tree.Const(gathered.Type, types.NewArray(nil)))
}

// aggregated is the one row that an aggregate of one argument makes of q.
func (b *binder) aggregated(q *tree.Rel, name string, arg *tree.Expr, at location) *tree.Rel {
	call := builtin.Apply(b.resolve(request{name: name, args: []*tree.Expr{arg}, at: at}))
	result := tree.Column{ID: b.ids.Next(), Name: name, Type: call.Type}
	return q.Grouped(nil, []tree.GroupCall{{Column: result, Func: call.Func, Args: call.Args}})
}

func checkWidth(left operand, columns []tree.Column, at location) {
	switch {
	case len(columns) > len(left.members):
		fail(at, pgerr.SyntaxError, "subquery has too many columns")
	case len(columns) < len(left.members):
		fail(at, pgerr.SyntaxError, "subquery has too few columns")
	}
}

// overRows binds IN, ANY and ALL with a subquery.
func (s *scope) overRows(n *pg.SubLink, q *tree.Rel) *tree.Expr {
	name, all := "=", n.SubLinkType == pg.SubLinkType_ALL_SUBLINK
	if len(n.OperName) > 0 {
		name, _ = builtinName(n.OperName, n.Location)
	}
	left, columns := s.operand(n.Testexpr), q.Output()
	checkWidth(left, columns, n.Location)
	if len(columns) == 1 && comparisons[name] != "" {
		return quantified(all, s.operator(name, n.Location, left.members[0], columns[0].Ref()), func(test *tree.Expr) *tree.Expr {
			values := q.Projected([]tree.Item{s.item(columns[0].Name, test.Args[1])})
			return &tree.Expr{Op: tree.OpAnyRow, Type: types.Bool, Test: test.Op, Args: test.Args[:1], Query: values}
		})
	}
	return s.operandOfSubquery(left, func(left operand) *tree.Expr {
		return quantified(all, s.compareRows(name, left.members, tree.Refs(columns), n.Location), func(test *tree.Expr) *tree.Expr {
			holds, unknown := tree.Exists(q.Filtered(test)), tree.Exists(s.ids.Copy(q.Filtered(tree.IsNull(test))))
			return tree.Or(holds, tree.And(unknown, tree.Null(types.Bool)))
		})
	})
}

// compareWithQuery binds ROW(…) op (subquery).
func (s *scope) compareWithQuery(name string, left operand, n *pg.SubLink) *tree.Expr {
	q := s.subquery(n)
	checkWidth(left, q.Output(), n.Location)
	return s.operandOfSubquery(left, func(left operand) *tree.Expr {
		test := s.compareRows(name, left.members, tree.Refs(q.Output()), n.Location)
		return tree.Scalar(q.Projected([]tree.Item{s.item("", test)}))
	})
}
