package tree

import "slices"

// mapped applies change to each element, and copies the list only if one changes.
func mapped[T comparable](list []T, change func(T) T) (result []T, changed bool) {
	result = list
	for i, old := range list {
		if now := change(old); now != old {
			if !changed {
				result, changed = slices.Clone(list), true
			}
			result[i] = now
		}
	}
	return result, changed
}

// MapArgs is e with change applied to each argument: e itself if none changes.
func (e *Expr) MapArgs(change func(*Expr) *Expr) *Expr {
	args, changed := mapped(e.Args, change)
	if !changed {
		return e
	}
	c := *e
	c.Args = args
	return &c
}

// WithQuery is e with another subquery.
func (e *Expr) WithQuery(q *Rel) *Expr {
	if q == e.Query {
		return e
	}
	c := *e
	c.Query = q
	return &c
}

// Rewrite applies change to every node of e, from the leaves up, in subqueries too.
func (e *Expr) Rewrite(change func(*Expr) *Expr) *Expr {
	e = e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(change) })
	if e.Query != nil {
		e = e.WithQuery(e.Query.RewriteExprs(change))
	}
	return change(e)
}

// MapSubqueries is e with change applied to its outermost subqueries.
func (e *Expr) MapSubqueries(change func(*Rel) *Rel) *Expr {
	e = e.MapArgs(func(arg *Expr) *Expr { return arg.MapSubqueries(change) })
	if e.Query != nil {
		e = e.WithQuery(change(e.Query))
	}
	return e
}

// Substitute replaces each reference to a column in with by its expression.
func (e *Expr) Substitute(with map[ColumnID]*Expr) *Expr {
	return e.Rewrite(func(e *Expr) *Expr {
		if replacement := with[e.Column]; e.Op == OpColumn && replacement != nil {
			return replacement
		}
		return e
	})
}

// Definitions maps the columns of items to their expressions, for Substitute.
func Definitions(items []Item) map[ColumnID]*Expr {
	definitions := make(map[ColumnID]*Expr, len(items))
	for _, item := range items {
		definitions[item.ID] = item.Expr
	}
	return definitions
}

// MapInputs is r with change applied to each input: r itself if none changes.
func (r *Rel) MapInputs(change func(*Rel) *Rel) *Rel {
	if inputs, changed := mapped(r.Inputs, change); changed {
		return r.Over(inputs...)
	}
	return r
}

// MapChildren is r with change applied to each input and to the outermost subqueries of its expressions.
func (r *Rel) MapChildren(change func(*Rel) *Rel) *Rel {
	return r.MapInputs(change).MapExprs(func(e *Expr) *Expr { return e.MapSubqueries(change) })
}

// Rewrite applies change to every operator of r, from the leaves up, in subqueries too.
func (r *Rel) Rewrite(change func(*Rel) *Rel) *Rel {
	return change(r.MapChildren(func(child *Rel) *Rel { return child.Rewrite(change) }))
}

// RewriteExprs rewrites every expression of r and of the operators under it.
func (r *Rel) RewriteExprs(change func(*Expr) *Expr) *Rel {
	r = r.MapInputs(func(in *Rel) *Rel { return in.RewriteExprs(change) })
	return r.MapExprs(func(e *Expr) *Expr { return e.Rewrite(change) })
}

// MapExprs is r with change applied to each expression that it holds itself: r itself if none changes.
func (r *Rel) MapExprs(change func(*Expr) *Expr) *Rel {
	m := exprMapper{change: change}
	c := *r
	c.Where, c.Count, c.Offset = m.one(r.Where), m.one(r.Count), m.one(r.Offset)
	c.Funcs, c.Keys, c.Order = m.list(r.Funcs), m.list(r.Keys), m.order(r.Order)
	c.Items, _ = mapped(r.Items, func(item Item) Item {
		item.Expr = m.one(item.Expr)
		return item
	})
	c.Rows = remade(&m, r.Rows, m.list)
	c.Calls = remade(&m, r.Calls, m.call)
	if m.changes == 0 {
		return r
	}
	changed := c
	return &changed
}

// MapExprs is c with change applied to each of its expressions.
func (c GroupCall) MapExprs(change func(*Expr) *Expr) GroupCall {
	return (&exprMapper{change: change}).call(c)
}

type exprMapper struct {
	change  func(*Expr) *Expr
	changes int
}

// remade is mapped for elements that == cannot compare.
func remade[T any](m *exprMapper, list []T, change func(T) T) []T {
	result, copied := list, false
	for i, old := range list {
		before := m.changes
		if now := change(old); m.changes != before {
			if !copied {
				result, copied = slices.Clone(list), true
			}
			result[i] = now
		}
	}
	return result
}

func (m *exprMapper) one(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	now := m.change(e)
	if now != e {
		m.changes++
	}
	return now
}

func (m *exprMapper) list(exprs []*Expr) []*Expr {
	exprs, _ = mapped(exprs, m.one)
	return exprs
}

func (m *exprMapper) order(keys []SortKey) []SortKey {
	keys, _ = mapped(keys, func(key SortKey) SortKey {
		key.Expr = m.one(key.Expr)
		return key
	})
	return keys
}

func (m *exprMapper) call(c GroupCall) GroupCall {
	c.Args, c.Filter, c.Order = m.list(c.Args), m.one(c.Filter), m.order(c.Order)
	if c.Over != nil {
		over := *c.Over
		over.Partition, over.Order = m.list(over.Partition), m.order(over.Order)
		over.Start.Offset, over.End.Offset = m.one(over.Start.Offset), m.one(over.End.Offset)
		c.Over = &over
	}
	return c
}
