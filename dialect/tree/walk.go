package tree

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"tributary/dialect/types"
)

// Walk visits e and then, while visit returns true for a node, what lies under it, subqueries included.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if e == nil || !visit(e) {
		return
	}
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	if e.Query != nil {
		e.Query.WalkExprs(visit)
	}
}

// Any reports whether test holds for e or for anything under it.
func (e *Expr) Any(test func(*Expr) bool) bool {
	found := false
	e.Walk(func(e *Expr) bool {
		found = found || test(e)
		return !found
	})
	return found
}

// HasSubquery reports whether computing e needs a relation.
func (e *Expr) HasSubquery() bool { return e.Any(func(e *Expr) bool { return e.Query != nil }) }

// WalkExprs walks every expression of r and of the operators under it.
func (r *Rel) WalkExprs(visit func(*Expr) bool) {
	for _, in := range r.Inputs {
		in.WalkExprs(visit)
	}
	r.EachExpr(func(e *Expr) { e.Walk(visit) })
}

// Walk visits r and every operator under it, those of subqueries included.
func (r *Rel) Walk(visit func(*Rel)) {
	visit(r)
	for _, in := range r.Inputs {
		in.Walk(visit)
	}
	r.EachExpr(func(e *Expr) { e.EachSubquery(func(q *Rel) { q.Walk(visit) }) })
}

// Any reports whether test holds for r or for an operator under it.
func (r *Rel) Any(test func(*Rel) bool) bool {
	found := false
	r.Walk(func(r *Rel) { found = found || test(r) })
	return found
}

// AllExprs reports whether test holds for every expression that r itself holds.
func (r *Rel) AllExprs(test func(*Expr) bool) bool {
	all := true
	r.EachExpr(func(e *Expr) { all = all && test(e) })
	return all
}

// AllExprsBelow reports whether test holds for every expression of r and of its inputs.
func (r *Rel) AllExprsBelow(test func(*Expr) bool) bool {
	return r.AllExprs(test) && !slices.ContainsFunc(r.Inputs, func(in *Rel) bool { return !in.AllExprsBelow(test) })
}

// EachSubquery visits the outermost subqueries of e.
func (e *Expr) EachSubquery(visit func(*Rel)) {
	for _, arg := range e.Args {
		arg.EachSubquery(visit)
	}
	if e.Query != nil {
		visit(e.Query)
	}
}

// EachExpr visits the expressions that r itself holds.
func (r *Rel) EachExpr(visit func(*Expr)) {
	r.MapExprs(func(e *Expr) *Expr {
		visit(e)
		return e
	})
}

// TypesOf lists the types of expressions.
func TypesOf(exprs []*Expr) []types.Type {
	list := make([]types.Type, len(exprs))
	for i, e := range exprs {
		list[i] = e.Type
	}
	return list
}

// Equal reports whether e and o are the same computation.
func (e *Expr) Equal(o *Expr) bool {
	if e == o || e == nil || o == nil {
		return e == o
	}
	if e.Op == o.Op && e.Column != o.Column && (e.Op == OpLet || e.Op == OpAnyElement) {
		o = o.Rewrite(renaming(o.Column, e.Column))
	}
	return e.Op == o.Op && e.Value == o.Value && e.Column == o.Column && e.Index == o.Index && e.Func == o.Func &&
		e.Explicit == o.Explicit && e.Test == o.Test && e.Type.Equal(o.Type) &&
		slices.EqualFunc(e.Args, o.Args, (*Expr).Equal) && (e.Query == o.Query || e.Size() == o.Size() && sameQuery(e.Query, o.Query))
}

// sameQuery reports whether two queries differ only in the IDs of their own columns.
func sameQuery(a, b *Rel) bool {
	if a.Op != b.Op || !maps.Equal(a.Outer(), b.Outer()) {
		return false
	}
	const unused = 1 << 30
	first, errFirst := json.Marshal((&IDs{Last: unused}).Copy(a))
	second, errSecond := json.Marshal((&IDs{Last: unused}).Copy(b))
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}

func renaming(from, to ColumnID) func(*Expr) *Expr {
	return func(e *Expr) *Expr {
		if e.Column != from {
			return e
		}
		c := *e
		c.Column = to
		return &c
	}
}

// Size counts e's nodes.
func (e *Expr) Size() int {
	size := 0
	e.Walk(func(*Expr) bool {
		size++
		return true
	})
	return size
}

// Equal reports whether k and o sort alike.
func (k SortKey) Equal(o SortKey) bool {
	return k.Descending == o.Descending && k.NullsFirst == o.NullsFirst && k.Expr.Equal(o.Expr)
}

// Equal reports whether w and o, either of which may be nil, are the same window.
func (w *Over) Equal(o *Over) bool {
	if w == nil || o == nil {
		return w == o
	}
	return w.Unit == o.Unit && w.Exclude == o.Exclude && w.Start.Side == o.Start.Side && w.End.Side == o.End.Side &&
		w.Start.Offset.Equal(o.Start.Offset) && w.End.Offset.Equal(o.End.Offset) &&
		slices.EqualFunc(w.Partition, o.Partition, (*Expr).Equal) && slices.EqualFunc(w.Order, o.Order, SortKey.Equal)
}

// SameAs reports whether c and o compute the same thing.
func (c GroupCall) SameAs(o GroupCall) bool {
	return c.Func == o.Func && c.Distinct == o.Distinct && c.Over.Equal(o.Over) && c.Filter.Equal(o.Filter) &&
		slices.EqualFunc(c.Args, o.Args, (*Expr).Equal) && slices.EqualFunc(c.Order, o.Order, SortKey.Equal)
}
