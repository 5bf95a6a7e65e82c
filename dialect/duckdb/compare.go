package duckdb

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// ordered reports whether DuckDB compares the physical form of t as PostgreSQL compares t.
func ordered(t types.Type) bool {
	return !opaque(t) && !t.Is(types.KindBpchar, types.KindJSONB, types.KindJSON)
}

// key writes e so that DuckDB sorts and equates it rightly among the values of its own type.
func (r *renderer) key(e *tree.Expr) string {
	switch {
	case ordered(e.Type):
		return r.expr(e)
	case e.Type.Is(types.KindBpchar):
		return "rtrim(" + r.expr(e) + ", ' ')"
	}
	return r.goKey(e)
}

// goKey is the same for any value of e's kind, whatever its scale.
func (r *renderer) goKey(e *tree.Expr) string {
	t := e.Type
	if !t.Comparable() {
		r.ok(pgerr.New(pgerr.UndefinedFunction, "could not identify an equality operator for type %s", t))
	}
	return r.derived(e, types.Bytea, func(v types.Value) (types.Value, error) {
		return types.NewStr(string(types.AppendKey(make([]byte, 0, 32), t, v))), nil
	})
}

// sortKey is key, but never a float column itself: DuckDB would read it back from the sorted key, in which -0 is 0.
func (r *renderer) sortKey(e *tree.Expr) string {
	if e.Type.IsFloat() {
		return "(" + r.expr(e) + " + " + typed("0", e.Type) + ")"
	}
	return r.key(e)
}

func (r *renderer) sortTerms(order []tree.SortKey) []string {
	var terms []string
	for _, k := range order {
		if k.Expr.Op != tree.OpConst {
			terms = append(terms, r.sortKey(k.Expr)+direction(k))
		}
	}
	return terms
}

func direction(k tree.SortKey) string {
	way, nulls := " ASC", " NULLS LAST"
	if k.Descending {
		way = " DESC"
	}
	if k.NullsFirst {
		nulls = " NULLS FIRST"
	}
	return way + nulls
}

// alike gives the sides of a comparison in one type that DuckDB compares, or nil if there is none.
func alike(sides []*tree.Expr) []*tree.Expr {
	if t := sides[0].Type; ordered(t) && !t.Is(types.KindNumeric) || t.Is(types.KindBpchar) {
		return sides
	} else if !t.Is(types.KindNumeric) {
		return nil
	}
	sides = each(sides, narrowed)
	var whole, scale int32
	for _, side := range sides {
		if opaque(side.Type) {
			return nil
		}
		whole, scale = max(whole, side.Type.Size-side.Type.Scale), max(scale, side.Type.Scale)
	}
	common := types.Decimal(whole+scale, scale)
	if opaque(common) {
		return nil
	}
	return each(sides, func(side *tree.Expr) *tree.Expr { return tree.Cast(side, common) })
}

var integerDigits = map[types.Kind]int32{types.KindInt2: 5, types.KindInt4: 10, types.KindInt8: 19}

// narrowed is the same number as e in the narrowest sized numeric that is known to hold it, or else e.
func narrowed(e *tree.Expr) *tree.Expr {
	switch {
	case e.Op == tree.OpConst:
		x := e.Value.Numeric()
		return tree.Const(types.Decimal(x.Digits(), x.Scale()), e.Value)
	case e.Op != tree.OpCast || e.Type.Sized:
	case e.Args[0].Type.IsInteger():
		return tree.Cast(e.Args[0], types.Decimal(integerDigits[e.Args[0].Type.Kind], 0))
	case e.Args[0].Type.Is(types.KindNumeric):
		return narrowed(e.Args[0])
	}
	return e
}

// comparable writes the sides of a comparison.
func (r *renderer) comparable(sides []*tree.Expr) []string {
	same := alike(sides)
	if same == nil {
		return each(sides, r.goKey)
	}
	return each(same, func(e *tree.Expr) string {
		if e.Op == tree.OpCall && e.Type.IsInteger() && eval.Fallible(e) {
			return "(+" + r.key(e) + ")" // or DuckDB moves a constant to the other side, and hides an overflow
		}
		return r.key(e)
	})
}

func (r *renderer) comparison(e *tree.Expr) string {
	// Keys are worth making only for an equality that may join.
	joins := (e.Op == tree.OpEq || e.Op == tree.OpNotDistinct) && !slices.ContainsFunc(e.Args, func(e *tree.Expr) bool { return e.Op == tree.OpConst })
	if !joins && alike(e.Args) == nil || len(e.Args) == 1 {
		return r.inGo(e)
	}
	sides := r.comparable(e.Args)
	switch e.Op {
	case tree.OpIn:
		return "(" + sides[0] + " IN (" + commas(sides[1:]) + "))"
	case tree.OpNotDistinct:
		return "(" + sides[0] + " IS NOT DISTINCT FROM " + sides[1] + ")"
	}
	return "(" + sides[0] + " " + string(e.Op) + " " + sides[1] + ")"
}
