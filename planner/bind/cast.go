package bind

import (
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

const stringCategory = 'S'

// typeOf also knows that in PostgreSQL each table and view is a type.
func (b *binder) typeOf(n *pg.TypeName) types.Type {
	name, inSystem := builtinName(n.Names, n.Location)
	if _, err := types.ByName(name, nil); (err != nil || !inSystem) && (b.Catalog.Table(b.Database, name) != nil || b.Catalog.View(b.Database, name) != nil) {
		unsupported(n.Location, "a table's row type")
	}
	return builtinType(n)
}

func builtinType(n *pg.TypeName) types.Type {
	name, inSystem := builtinName(n.Names, n.Location)
	switch {
	case n.Setof || n.PctType:
		unsupported(n.Location, "this form of type name")
	case !inSystem:
		fail(n.Location, pgerr.UndefinedObject, `type "public.%s" does not exist`, name)
	}
	modifiers := make([]int32, len(n.Typmods))
	for i, node := range n.Typmods {
		word, _ := wordOf(node)
		modifier, err := strconv.ParseInt(word, 10, 32)
		if err != nil {
			fail(n.Location, pgerr.SyntaxError, "type modifiers must be simple constants or identifiers")
		}
		modifiers[i] = int32(modifier)
	}
	t := typeNamed(name, modifiers, n.Location)
	t.Array = t.Array || len(n.ArrayBounds) > 0
	return t
}

func typeNamed(name string, modifiers []int32, at location) types.Type {
	t, err := types.ByName(name, modifiers)
	if err != nil {
		raise(at, err)
	}
	return t
}

func (s *scope) typeCast(n *pg.TypeCast) *tree.Expr {
	if rounded := s.rounded(n); rounded != nil {
		return rounded
	}
	t := s.typeOf(n.TypeName)
	if array := n.Arg.GetAArrayExpr(); array != nil && t.Array {
		return s.explicit(s.arrayExpr(array, &t), t, n.Location)
	}
	return s.explicit(s.expr(n.Arg), t, n.Location)
}

func (b *binder) explicit(e *tree.Expr, t types.Type, at location) *tree.Expr {
	cast := b.convert(e, t, types.Explicit)
	if cast == nil {
		fail(at, pgerr.CannotCoerce, "cannot cast type %s to %s", e.Type.Bare(), t.Bare())
	}
	switch {
	case cast != e || cast.Type.Equal(t) || t.Kind == types.KindRecord:
		return cast
	case t.Kind != types.KindNumeric:
		return tree.Cast(e, t)
	case b.declared(e): // the client is no longer told the size, but it still holds
		return &tree.Expr{Op: tree.OpCast, Type: e.Type, Args: []*tree.Expr{e}, Pos: e.Pos}
	}
	return cast
}

// coercible reports whether a value of one type may stand for another in a context.
func coercible(from, to types.Type, context types.Coercion) bool {
	return from.Is(types.KindUnknown) || from.SameKind(to) || types.CoercionOf(from, to) >= context
}

// convert makes e a value of t, or gives nil if the context allows no such cast. Where t
// has no modifiers the result may have some, since a sized numeric computes much faster.
func (b *binder) convert(e *tree.Expr, t types.Type, context types.Coercion) *tree.Expr {
	if !coercible(e.Type, t, context) {
		return nil
	}
	if isUnknown(e) {
		if t.Is(types.KindUnknown) {
			return e
		}
		e = b.settle(e, t)
	}
	modified := !t.Equal(t.Bare())
	switch {
	case e.Type.SameKind(t) && !modified:
		return e
	case e.Type.IsInteger() && t.Is(types.KindNumeric) && !modified:
		t = types.Decimal(integerDigits[e.Type.Kind], 0)
	case e.Type.Equal(t) && context != types.Explicit:
		return e
	}
	return &tree.Expr{Op: tree.OpCast, Type: t, Args: []*tree.Expr{e}, Explicit: modified && context == types.Explicit, Pos: e.Pos}
}

var integerDigits = map[types.Kind]int32{types.KindInt2: 5, types.KindInt4: 10, types.KindInt8: 19}

// assigned makes e a value of exactly a column's type.
func (b *binder) assigned(e *tree.Expr, name string, t types.Type, what string) *tree.Expr {
	cast := b.convert(e, t, types.Assignment)
	if cast == nil {
		raise(start(e), pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, name, t.Bare(), what, e.Type.Bare()).
			WithHint("You will need to rewrite or cast the expression."))
	}
	return tree.Cast(cast, t)
}

// argument makes e the type that a construct needs.
func (b *binder) argument(e *tree.Expr, t types.Type, construct string) *tree.Expr {
	cast := b.convert(e, t, types.Assignment)
	if cast == nil {
		fail(start(e), pgerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type.Bare())
	}
	return cast
}

func (b *binder) boolean(e *tree.Expr, construct string) *tree.Expr {
	return b.argument(e, types.Bool, construct)
}

// commonType picks the type that several values are all converted to. If two are of
// different categories it gives the type so far and the position of the second.
func commonType(given []types.Type) (t types.Type, clash int) {
	t = types.Unknown
	for i, next := range given {
		switch {
		case next.Is(types.KindUnknown), next.SameKind(t):
		case t.Is(types.KindUnknown):
			t = next.Bare()
		case next.Category() != t.Category():
			return t, i
		case !t.Preferred() && coercible(t, next, types.Implicit) && !coercible(next, t, types.Implicit):
			t = next.Bare()
		}
	}
	if t.Is(types.KindUnknown) {
		t = types.Text
	}
	return t, -1
}

// unify converts the branches of a construct such as CASE or UNION to exactly one type.
func (b *binder) unify(branches []*tree.Expr, construct string) []*tree.Expr {
	t, clash := commonType(tree.TypesOf(branches))
	if clash >= 0 {
		fail(start(branches[clash]), pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, t, branches[clash].Type.Bare())
	}
	converted := make([]*tree.Expr, len(branches))
	for i, e := range branches {
		if converted[i] = b.convert(e, t, types.Implicit); converted[i] == nil {
			fail(start(e), pgerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type.Bare(), t)
		}
	}
	return alike(converted)
}

// alike gives values of one kind the same modifiers, changing none of the values.
func alike(list []*tree.Expr) []*tree.Expr {
	isNull := func(e *tree.Expr) bool { return e.Op == tree.OpConst && e.Value.IsNull() }
	t := list[max(0, slices.IndexFunc(list, func(e *tree.Expr) bool { return !isNull(e) }))].Type
	for _, e := range list {
		switch {
		case t.Kind == types.KindRecord && !isNull(e):
			checkSameFields(t, e)
		case e.Type.Equal(t), isNull(e) && t.Is(types.KindNumeric, types.KindRecord):
		case t.Is(types.KindNumeric) && t.Sized && e.Type.Sized && t.Scale == e.Type.Scale:
			t.Size = max(t.Size, e.Type.Size)
		default:
			t = t.Bare()
		}
	}
	for i, e := range list {
		switch {
		case e.Op == tree.OpConst:
			list[i] = placed(tree.Const(t, e.Value), start(e))
		case t.Kind != types.KindRecord:
			list[i] = tree.Cast(e, t)
		}
	}
	return list
}

func checkSameFields(t types.Type, e *tree.Expr) {
	if !slices.EqualFunc(t.Fields, e.Type.Fields, func(a, b types.Field) bool { return a.Type.SameKind(b.Type) }) {
		unsupported(start(e), "mixing records whose fields differ in type")
	}
}
