package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) expr(node *pg.Node) *tree.Expr {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return placed(literal(n.AConst), n.AConst.Location)
	case *pg.Node_ParamRef:
		return placed(s.param(n.ParamRef), n.ParamRef.Location)
	case *pg.Node_ColumnRef:
		return placed(s.columnRef(n.ColumnRef), n.ColumnRef.Location)
	case *pg.Node_TypeCast:
		return s.typeCast(n.TypeCast)
	case *pg.Node_AExpr:
		return placed(s.operation(n.AExpr), n.AExpr.Location)
	case *pg.Node_BoolExpr:
		return placed(s.logic(n.BoolExpr), n.BoolExpr.Location)
	case *pg.Node_NullTest:
		return s.nullTest(n.NullTest)
	case *pg.Node_BooleanTest:
		return s.booleanTest(n.BooleanTest)
	case *pg.Node_FuncCall:
		return placed(s.funcCall(n.FuncCall), n.FuncCall.Location)
	case *pg.Node_GroupingFunc:
		return placed(s.groupingCall(n.GroupingFunc), n.GroupingFunc.Location)
	case *pg.Node_CaseExpr:
		return placed(s.caseExpr(n.CaseExpr), n.CaseExpr.Location)
	case *pg.Node_CoalesceExpr:
		return placed(s.coalesce(n.CoalesceExpr), n.CoalesceExpr.Location)
	case *pg.Node_MinMaxExpr:
		return placed(s.extreme(n.MinMaxExpr), n.MinMaxExpr.Location)
	case *pg.Node_SqlvalueFunction:
		return placed(s.valueFunction(n.SqlvalueFunction), n.SqlvalueFunction.Location)
	case *pg.Node_SubLink:
		return placed(s.subLink(n.SubLink), n.SubLink.Location)
	case *pg.Node_AArrayExpr:
		return placed(s.arrayExpr(n.AArrayExpr, nil), n.AArrayExpr.Location)
	case *pg.Node_RowExpr:
		return placed(s.record(s.rowItems(n.RowExpr)), n.RowExpr.Location)
	case *pg.Node_AIndirection:
		return s.indirection(s.expr(n.AIndirection.Arg), n.AIndirection.Indirection)
	case *pg.Node_CollateClause:
		return s.collate(n.CollateClause)
	case *pg.Node_SetToDefault:
		fail(n.SetToDefault.Location, pgerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	unsupported(nowhere, "%s", constructName(node))
	return nil
}

func (s *scope) exprs(nodes []*pg.Node) []*tree.Expr {
	list := make([]*tree.Expr, len(nodes))
	for i, n := range nodes {
		list[i] = s.expr(n)
	}
	return list
}

func (s *scope) logic(n *pg.BoolExpr) *tree.Expr {
	word, combine := "NOT", func(args ...*tree.Expr) *tree.Expr { return tree.Not(args[0]) }
	switch n.Boolop {
	case pg.BoolExprType_AND_EXPR:
		word, combine = "AND", tree.And
	case pg.BoolExprType_OR_EXPR:
		word, combine = "OR", tree.Or
	}
	args := make([]*tree.Expr, len(n.Args))
	for i, arg := range n.Args {
		args[i] = s.boolean(s.expr(arg), word)
	}
	return combine(args...)
}

// nullTest of a record asks whether all of its fields are NULL, or none.
func (s *scope) nullTest(n *pg.NullTest) *tree.Expr {
	test := tree.IsNull
	if n.Nulltesttype == pg.NullTestType_IS_NOT_NULL {
		test = func(e *tree.Expr) *tree.Expr { return tree.Not(tree.IsNull(e)) }
	}
	arg := s.expr(n.Arg)
	if arg.Op == tree.OpConst {
		arg = s.typed(arg)
	}
	if !arg.Type.Is(types.KindRecord) || len(arg.Type.Fields) == 0 {
		return test(arg)
	}
	return s.shared(arg, func(record *tree.Expr) *tree.Expr {
		tests := make([]*tree.Expr, len(record.Type.Fields))
		for i := range tests {
			tests[i] = test(fieldOf(record, i))
		}
		return tree.And(tests...)
	})
}

func (s *scope) booleanTest(n *pg.BooleanTest) *tree.Expr {
	kind := n.Booltesttype
	arg := s.boolean(s.expr(n.Arg), "IS "+enumWords(kind.String()))
	test := tree.IsNull(arg)
	switch kind {
	case pg.BoolTestType_IS_TRUE, pg.BoolTestType_IS_NOT_TRUE:
		test = tree.Test(tree.OpNotDistinct, arg, tree.Bool(true))
	case pg.BoolTestType_IS_FALSE, pg.BoolTestType_IS_NOT_FALSE:
		test = tree.Test(tree.OpNotDistinct, arg, tree.Bool(false))
	}
	if kind == pg.BoolTestType_IS_NOT_TRUE || kind == pg.BoolTestType_IS_NOT_FALSE || kind == pg.BoolTestType_IS_NOT_UNKNOWN {
		return tree.Not(test)
	}
	return test
}

// collate accepts the collations that sort by code point, which is how all text sorts here.
func (s *scope) collate(n *pg.CollateClause) *tree.Expr {
	arg := s.expr(n.Arg)
	if !isUnknown(arg) && arg.Type.Element().Category() != stringCategory {
		fail(n.Location, pgerr.DatatypeMismatch, "collations are not supported by type %s", arg.Type.Bare())
	}
	checkCollation(n)
	return arg
}

var codePointCollations = []string{"default", "C", "POSIX", "ucs_basic", "C.utf8", "C.UTF-8"}

func checkCollation(n *pg.CollateClause) {
	if name, _ := builtinName(n.Collname, n.Location); !slices.Contains(codePointCollations, name) {
		raise(n.Location, pgerr.Unsupported("collation %q", name).WithHint("Text sorts by code point."))
	}
}

// rowItems binds the members of ROW(…), leaving literals untyped for a comparison to settle.
func (s *scope) rowItems(n *pg.RowExpr) []sourceColumn {
	var items []sourceColumn
	for _, arg := range n.Args {
		if columns, ok := s.expandStar(arg); ok {
			items = append(items, columns...)
		} else {
			items = append(items, sourceColumn{expr: s.expr(arg)})
		}
	}
	return items
}

func (b *binder) record(items []sourceColumn) *tree.Expr {
	for i, item := range items {
		items[i] = sourceColumn{name: numbered("f", i), expr: b.typed(item.expr)}
	}
	return rowOf(items)
}

// largestRepeated bounds the expressions that are written out again rather than named,
// so that nested BETWEENs and the like cannot grow a tree exponentially.
const largestRepeated = 32

// shared gives what use makes of e, where use may repeat its argument and e is still computed once.
func (b *binder) shared(e *tree.Expr, use func(*tree.Expr) *tree.Expr) *tree.Expr {
	if e.Size() <= largestRepeated && !e.HasSubquery() && builtin.Repeatable(e) {
		return use(e)
	}
	return b.let(e, use)
}

// let has use read e by a name.
func (b *binder) let(e *tree.Expr, use func(*tree.Expr) *tree.Expr) *tree.Expr {
	name := tree.Column{ID: b.ids.Next(), Type: e.Type}
	b.noteInferred(name.ID, e)
	body := use(placed(name.Ref(), start(e)))
	return &tree.Expr{Op: tree.OpLet, Type: body.Type, Column: name.ID, Args: []*tree.Expr{e, body}}
}
