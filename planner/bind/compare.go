package bind

import (
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var comparisons = map[string]tree.Op{"=": tree.OpEq, "<>": tree.OpNe, "<": tree.OpLt, "<=": tree.OpLe, ">": tree.OpGt, ">=": tree.OpGe}

// families lists the types that PostgreSQL compares with one another directly, the narrowest first.
var families = [][]types.Type{
	{types.Int2, types.Int4, types.Int8},
	{types.Float4, types.Float8},
	{types.Date, types.Timestamp, types.Timestamptz},
	{types.Name, types.Text},
	{types.Bool}, {types.Numeric}, {types.Bpchar}, {types.Char}, {types.Bytea}, {types.Time}, {types.Interval},
	{types.UUID}, {types.JSONB}, {types.OID}, {types.XID}, {types.Int2Vector}, {types.OIDVector}, {types.Record}, {types.ArrayOf(types.AnyElement)},
}

// comparators are the signatures of a comparison operator. Each one's result is the type in which it compares.
var comparators = sync.OnceValue(func() (list []candidate) {
	for _, family := range families {
		for i, left := range family {
			for j, right := range family {
				list = append(list, candidate{entry: &function.Function{Result: family[max(i, j)]}, declared: function.Of(left, right)})
			}
		}
	}
	return list
})

func (r request) comparison() candidate {
	return r.pick(choose(comparators(), tree.TypesOf(r.args), true))
}

// comparable converts two values to the one kind in which an operator compares them.
func (b *binder) comparable(name string, left, right *tree.Expr, at location) (*tree.Expr, *tree.Expr) {
	c := request{name: name, args: []*tree.Expr{left, right}, isOperator: true, at: at}.comparison()
	if function.Polymorphic(c.entry.Result) {
		p, _ := resolvePolymorphs(c.declared, tree.TypesOf([]*tree.Expr{left, right}))
		t := types.ArrayOf(p.element)
		checkComparable(t, "equality", at)
		return b.convert(left, t, types.Implicit), b.convert(right, t, types.Implicit)
	}
	if c.entry.Result.Is(types.KindXID) && name != "=" && name != "<>" {
		fail(at, pgerr.UndefinedFunction, "operator does not exist: xid %s xid", name)
	}
	side := func(e *tree.Expr, i int) *tree.Expr {
		return b.convert(b.convert(e, c.declared[i], types.Implicit), c.entry.Result, types.Implicit)
	}
	left, right = side(left, 0), side(right, 1)
	if left.Type.Is(types.KindRecord) {
		sides := alike([]*tree.Expr{left, right})
		checkComparable(sides[0].Type, "equality", at)
		return sides[0], sides[1]
	}
	return left, right
}

func checkComparable(t types.Type, purpose string, at location) {
	if !t.Comparable() {
		fail(at, pgerr.UndefinedFunction, "could not identify an %s operator for type %s", purpose, t.Bare())
	}
}

func checkRowLengths(left, right []*tree.Expr, at location) {
	switch {
	case len(left) != len(right):
		fail(at, pgerr.SyntaxError, "unequal number of entries in row expressions")
	case len(left) == 0:
		fail(at, pgerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
}

// compareRows spells out a comparison of rows, in which a NULL decides only if the members before it do not.
func (b *binder) compareRows(name string, left, right []*tree.Expr, at location) *tree.Expr {
	checkRowLengths(left, right, at)
	op := comparisons[name]
	switch {
	case len(left) == 1:
		return b.boolean(b.operator(name, at, left[0], right[0]), "a row comparison")
	case op == "":
		fail(at, pgerr.FeatureNotSupported, "could not determine interpretation of row comparison operator %s", name)
	case op == tree.OpEq:
		return tree.And(b.operator(name, at, left[0], right[0]), b.compareRows(name, left[1:], right[1:], at))
	case op == tree.OpNe:
		return tree.Or(b.operator(name, at, left[0], right[0]), b.compareRows(name, left[1:], right[1:], at))
	}
	l, r := b.comparable(name, left[0], right[0], at)
	return b.sharedOperand(operand{members: []*tree.Expr{l, r}}, func(first operand) *tree.Expr {
		rest := b.compareRows(name, left[1:], right[1:], at)
		return tree.If(tree.Test(tree.OpEq, first.members...), rest, tree.Test(op, first.members...))
	})
}

func (s *scope) notDistinct(n *pg.A_Expr) *tree.Expr {
	// Beside a bare NULL it is a null test, which every type has.
	for _, sides := range [][2]*pg.Node{{n.Lexpr, n.Rexpr}, {n.Rexpr, n.Lexpr}} {
		if sides[1].GetAConst().GetIsnull() {
			return tree.IsNull(s.typed(s.expr(sides[0])))
		}
	}
	left, right := s.operand(n.Lexpr), s.operand(n.Rexpr)
	if !left.isRow || !right.isRow {
		left, right = single(s.valueOf(left)), single(s.valueOf(right))
	}
	checkRowLengths(left.members, right.members, n.Location)
	terms := slices.Clone(left.members)
	for i := range terms {
		l, r := s.comparable("=", left.members[i], right.members[i], n.Location)
		terms[i] = tree.Test(tree.OpNotDistinct, l, r)
	}
	return tree.And(terms...)
}

// nullIf has the type in which = takes its first argument.
func (b *binder) nullIf(left, right *tree.Expr, at location) *tree.Expr {
	c := request{name: "=", args: []*tree.Expr{left, right}, isOperator: true, at: at}.comparison()
	if !function.Polymorphic(c.declared[0]) {
		left = b.convert(left, c.declared[0], types.Implicit)
	} else if isUnknown(left) {
		left = b.settle(left, right.Type)
	}
	return b.shared(left, func(x *tree.Expr) *tree.Expr {
		null := tree.Null(x.Type)
		if x.Type.Is(types.KindNumeric) { // the result is declared as x is
			null = b.explicit(null, x.Type, at)
		}
		return tree.If(b.operator("=", at, x, right), null, x)
	})
}
