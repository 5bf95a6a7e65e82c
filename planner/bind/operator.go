package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (s *scope) operation(n *pg.A_Expr) *tree.Expr {
	name, _ := builtinName(n.Name, n.Location)
	switch n.Kind {
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		return s.overArray(name, s.expr(n.Lexpr), s.expr(n.Rexpr), n.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, n.Location)
	case pg.A_Expr_Kind_AEXPR_DISTINCT:
		return tree.Not(s.notDistinct(n))
	case pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return s.notDistinct(n)
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		return s.nullIf(s.expr(n.Lexpr), s.expr(n.Rexpr), n.Location)
	case pg.A_Expr_Kind_AEXPR_IN:
		if name == "<>" {
			return tree.Not(s.inList(n))
		}
		return s.inList(n)
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_BETWEEN_SYM:
		return s.between(n, n.Kind == pg.A_Expr_Kind_AEXPR_BETWEEN_SYM)
	case pg.A_Expr_Kind_AEXPR_NOT_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		return tree.Not(s.between(n, n.Kind == pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM))
	}
	switch sub := n.Rexpr.GetSubLink(); {
	case n.Lexpr == nil:
		return s.operator(name, n.Location, s.expr(n.Rexpr))
	case n.Lexpr.GetRowExpr() != nil && sub.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		return s.compareWithQuery(name, s.operand(n.Lexpr), sub)
	}
	return s.binary(name, s.operand(n.Lexpr), s.operand(n.Rexpr), n.Location)
}

// operand is one side of a comparison: a value, or the members of ROW(…), which compare one by one.
type operand struct {
	members []*tree.Expr
	isRow   bool
}

func single(e *tree.Expr) operand { return operand{members: []*tree.Expr{e}} }

func (s *scope) operand(node *pg.Node) operand {
	row := node.GetRowExpr()
	if row == nil {
		return single(s.expr(node))
	}
	o := operand{isRow: true}
	for _, item := range s.rowItems(row) {
		o.members = append(o.members, item.expr)
	}
	return o
}

func (b *binder) valueOf(o operand) *tree.Expr {
	if !o.isRow {
		return o.members[0]
	}
	items := make([]sourceColumn, len(o.members))
	for i, e := range o.members {
		items[i].expr = e
	}
	return b.record(items)
}

// sharedOperand is shared for each member of an operand.
func (b *binder) sharedOperand(o operand, use func(operand) *tree.Expr) *tree.Expr {
	return eachShared(o, b.shared, use)
}

// operandOfSubquery is sharedOperand where use puts the members in a subquery. They
// stay outside it if they may be a group's keys, which a subquery can read only as columns.
func (s *scope) operandOfSubquery(o operand, use func(operand) *tree.Expr) *tree.Expr {
	return eachShared(o, func(e *tree.Expr, use func(*tree.Expr) *tree.Expr) *tree.Expr {
		if s.clause.aggregates && len(e.Args) > 0 {
			return s.let(e, use)
		}
		return s.shared(e, use)
	}, use)
}

func eachShared(o operand, share func(*tree.Expr, func(*tree.Expr) *tree.Expr) *tree.Expr, use func(operand) *tree.Expr) *tree.Expr {
	named := operand{members: slices.Clone(o.members), isRow: o.isRow}
	var from func(int) *tree.Expr
	from = func(i int) *tree.Expr {
		if i == len(o.members) {
			return use(named)
		}
		return share(o.members[i], func(e *tree.Expr) *tree.Expr {
			named.members[i] = e
			return from(i + 1)
		})
	}
	return from(0)
}

func (b *binder) binary(name string, left, right operand, at location) *tree.Expr {
	if left.isRow && right.isRow {
		return b.compareRows(name, left.members, right.members, at)
	}
	return b.operator(name, at, b.valueOf(left), b.valueOf(right))
}

func (b *binder) operator(name string, at location, args ...*tree.Expr) *tree.Expr {
	if op := comparisons[name]; op != "" && len(args) == 2 {
		left, right := b.comparable(name, args[0], args[1], at)
		return tree.Test(op, left, right)
	}
	return builtin.Apply(b.resolve(request{name: name, args: args, isOperator: true, at: at}))
}

func (s *scope) between(n *pg.A_Expr, symmetric bool) *tree.Expr {
	bounds := n.Rexpr.GetList().Items
	return s.sharedOperand(s.operand(n.Lexpr), func(x operand) *tree.Expr {
		within := func(low, high operand) *tree.Expr {
			return tree.And(s.binary(">=", x, low, n.Location), s.binary("<=", x, high, n.Location))
		}
		if !symmetric {
			return within(s.operand(bounds[0]), s.operand(bounds[1]))
		}
		return s.sharedOperand(s.operand(bounds[0]), func(low operand) *tree.Expr {
			return s.sharedOperand(s.operand(bounds[1]), func(high operand) *tree.Expr {
				return tree.Or(within(low, high), within(high, low))
			})
		})
	})
}

// inList gives the members that read no column one type, as PostgreSQL does, and compares with the others one by one.
func (s *scope) inList(n *pg.A_Expr) *tree.Expr {
	left := s.operand(n.Lexpr)
	var fixed []*tree.Expr
	var others []operand
	for _, node := range n.Rexpr.GetList().Items {
		if o := s.operand(node); left.isRow || o.isRow || s.owns(o.members[0].Reads()) {
			others = append(others, o)
		} else {
			fixed = append(fixed, o.members[0])
		}
	}
	t, ok := listType(left, fixed)
	if !ok {
		for _, e := range fixed {
			others = append(others, single(e))
		}
		fixed = nil
	}
	test := func(x operand) *tree.Expr {
		var terms []*tree.Expr
		if len(fixed) > 0 {
			args := make([]*tree.Expr, len(fixed)+1)
			for i, e := range fixed {
				args[0], args[i+1] = s.comparable("=", x.members[0], s.convert(e, t, types.Implicit), n.Location)
			}
			terms = append(terms, tree.Test(tree.OpIn, args...))
		}
		for _, o := range others {
			terms = append(terms, s.binary("=", x, o, n.Location))
		}
		return tree.Or(terms...)
	}
	if len(others)+min(len(fixed), 1) == 1 {
		return test(left)
	}
	return s.sharedOperand(left, test)
}

func listType(left operand, members []*tree.Expr) (types.Type, bool) {
	if len(members) < 2 {
		return types.Type{}, false
	}
	given := tree.TypesOf(slices.Concat(left.members, members))
	t, clash := commonType(given)
	inconvertible := slices.ContainsFunc(given, func(from types.Type) bool { return !coercible(from, t, types.Implicit) })
	return t, clash < 0 && !inconvertible && !t.Array && t.Kind != types.KindRecord
}

// overArray binds x op ANY(array) and x op ALL(array).
func (b *binder) overArray(name string, left, array *tree.Expr, all bool, at location) *tree.Expr {
	if isUnknown(array) {
		array = b.settle(array, types.ArrayOf(rightOperandType(name, left, array, at)))
	}
	if array = tree.Cast(array, array.Type.AsArray()); !array.Type.Array {
		fail(at, pgerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	return b.shared(left, func(x *tree.Expr) *tree.Expr {
		element := tree.Column{ID: b.ids.Next(), Type: array.Type.Element()}
		test := b.operator(name, at, x, element.Ref())
		if !test.Type.Is(types.KindBool) {
			fail(at, pgerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
		}
		return quantified(all, test, func(test *tree.Expr) *tree.Expr {
			return &tree.Expr{Op: tree.OpAnyElement, Type: types.Bool, Column: element.ID, Args: []*tree.Expr{array, test}}
		})
	})
}

// quantified makes ALL out of ANY: a test holds for all if it fails for none.
func quantified(all bool, test *tree.Expr, some func(*tree.Expr) *tree.Expr) *tree.Expr {
	switch {
	case !all:
		return some(test)
	case test.Op.IsComparison():
		return tree.Not(some(tree.Test(test.Op.Negated(), test.Args...)))
	}
	return tree.Not(some(tree.Not(test)))
}

func rightOperandType(name string, left, right *tree.Expr, at location) types.Type {
	r := request{name: name, args: []*tree.Expr{left, right}, isOperator: true, at: at}
	if comparisons[name] != "" {
		return r.comparison().declared[1]
	}
	return r.pick(r.matches()).declared[1]
}
