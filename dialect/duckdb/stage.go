package duckdb

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// stage computes an operator's expressions as columns in a SELECT below it. There each is computed
// once however often it is used, and an aggregate of outer columns is not taken for the outer query's.
type stage struct {
	*renderer
	present tree.ColumnSet
	items   []tree.Item
	keys    []writtenKey
	// windows are the items of a second SELECT, which may read the first's.
	windows []string
}

type writtenKey struct {
	of  *tree.Expr
	sql string
}

func (r *renderer) stageOver(columns []tree.Column) *stage {
	return &stage{renderer: r, present: tree.SetOf(columns)}
}

// value is a constant or a column that has e's value.
func (s *stage) value(e *tree.Expr) *tree.Expr {
	if e.Op == tree.OpConst || e.Op == tree.OpColumn && s.present[e.Column] {
		return e
	}
	if i := slices.IndexFunc(s.items, func(i tree.Item) bool { return i.Expr.Equal(e) }); i >= 0 && !volatile(e) {
		return s.items[i].Column().Ref()
	}
	return s.own(e)
}

// own is a column with e's value that nothing else reads yet.
func (s *stage) own(e *tree.Expr) *tree.Expr {
	staged := s.ids.Item("", e)
	s.items = append(s.items, staged)
	return staged.Column().Ref()
}

func (s *stage) order(keys []tree.SortKey) []tree.SortKey {
	return each(keys, func(k tree.SortKey) tree.SortKey {
		k.Expr = s.value(k.Expr)
		return k
	})
}

// call stages what an aggregate takes from each row, but not its window. A row that the filter rejects must raise no error.
func (s *stage) call(c tree.GroupCall) tree.GroupCall {
	filter, over := c.Filter, c.Over
	c.Filter, c.Over = nil, nil
	c = c.MapExprs(func(e *tree.Expr) *tree.Expr {
		if filter != nil && eval.Fallible(e) {
			e = lazySubqueries(tree.If(filter, e, tree.Null(e.Type)))
		}
		return s.value(e)
	})
	if c.Over = over; filter != nil {
		c.Filter = s.value(filter)
	}
	return c
}

func (s *stage) onto(in relation) relation {
	in = s.extended(in, each(s.items, func(i tree.Item) string { return item(s.expr(i.Expr), i.ID) })...)
	return s.extended(in, s.windows...)
}

// running is a column with the result of a call over the rows of a window up to the current one.
func (s *stage) running(call string, o *tree.Over, t types.Type) *tree.Expr {
	name := s.fresh("n")
	window := clause("PARTITION BY", each(o.Partition, s.stagedKey)) + clause("ORDER BY", s.windowOrder(o))
	s.windows = append(s.windows, call+" OVER ("+window+" ROWS UNBOUNDED PRECEDING) AS "+name)
	return s.alias(name, t)
}
