package duckdb

import (
	"slices"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

// DuckDB turns a correlated subquery into a join, and computes it for all outer rows at once.
// The rewrites here keep that from raising an error, or losing a row, where PostgreSQL would not.

// largestGuard bounds a condition that is copied into a subquery.
const largestGuard = 200

// lazySubqueries keeps the subqueries of CASE, COALESCE and OR from failing for the rows that do not reach them.
func lazySubqueries(e *tree.Expr) *tree.Expr {
	if e.Op != tree.OpCase && e.Op != tree.OpCoalesce && e.Op != tree.OpOr || !e.HasSubquery() {
		return e
	}
	lazy := *e
	lazy.Args = slices.Clone(e.Args)
	var passed []*tree.Expr
	for i, arg := range e.Args {
		reached := passed
		switch {
		case e.Op == tree.OpCoalesce:
			passed = append(slices.Clip(passed), tree.IsNull(arg))
		case e.Op == tree.OpOr:
			passed = append(slices.Clip(passed), notTrue(arg))
		case i%2 == 1:
			reached = append(slices.Clip(passed), e.Args[i-1])
			passed = append(slices.Clip(passed), notTrue(e.Args[i-1]))
		}
		guard := tree.And(reached...)
		if guard.Size() > largestGuard || volatile(guard) {
			break
		}
		if len(reached) > 0 {
			lazy.Args[i] = arg.MapSubqueries(func(q *tree.Rel) *tree.Rel { return failingOnlyIf(guard, q) })
		}
	}
	return &lazy
}

func notTrue(e *tree.Expr) *tree.Expr {
	return tree.Not(tree.Test(tree.OpNotDistinct, e, tree.Bool(true)))
}

// failingOnlyIf puts behind a guard what q computes from the outer row, and the result of a q that has one row.
func failingOnlyIf(guard *tree.Expr, q *tree.Rel) *tree.Rel {
	outer := q.Outer()
	var guarded func(e *tree.Expr, result bool) *tree.Expr
	guarded = func(e *tree.Expr, result bool) *tree.Expr {
		if (e.Op == tree.OpCall || e.Op == tree.OpCast) && eval.Fallible(e) && (result || e.Reads().Meets(outer)) {
			return tree.If(guard, e, tree.Null(e.Type))
		}
		return e.MapArgs(func(arg *tree.Expr) *tree.Expr { return guarded(arg, result) })
	}
	var visit func(r *tree.Rel) *tree.Rel
	visit = func(r *tree.Rel) *tree.Rel {
		result := r == q && r.Op == tree.Project && atMostOneRow(r)
		return r.MapChildren(visit).MapExprs(func(e *tree.Expr) *tree.Expr {
			if r.Op == tree.Expand { // a set-returning call must stay outermost, and gives no rows for NULL
				return e.MapArgs(func(arg *tree.Expr) *tree.Expr {
					if eval.Fallible(e) && arg.Reads().Meets(outer) {
						return tree.If(guard, arg, tree.Null(arg.Type))
					}
					return arg
				})
			}
			return guarded(e, result)
		})
	}
	return visit(q)
}

// unshared computes a common table at each use if it is within a correlated subquery or
// an outer join that becomes one: DuckDB mixes up the outer columns of one that it keeps.
func (r *renderer) unshared(q *tree.Rel) *tree.Rel {
	if q.Op != tree.With {
		return q
	}
	definition, body := q.Inputs[0], q.Inputs[1]
	if len(q.Outer()) == 0 && !body.Any(func(in *tree.Rel) bool { return joinsOnSubquery(in, q.Ref) }) {
		return q
	}
	if tree.Exists(definition).Any(isVolatile) {
		if len(definition.Outer()) > 0 && readersOf(q) > 1 {
			r.ok(pgerr.Unsupported("a volatile function in a correlated WITH query that is read twice"))
		}
		return q
	}
	return body.Rewrite(func(use *tree.Rel) *tree.Rel {
		if use.Op != tree.Shared || use.Ref != q.Ref {
			return use
		}
		own := r.ids.Copy(definition)
		return own.Projected(tree.Rename(own.Output(), use.Columns))
	})
}

// joinsOnSubquery reports whether q is an outer join that reads a common table, and is to be written as a lateral one.
func joinsOnSubquery(q *tree.Rel, ref int) bool {
	return q.Op == tree.Join && q.Join != tree.InnerJoin && (q.Where != nil && q.Where.HasSubquery() || len(q.Outer()) > 0) &&
		q.Any(func(use *tree.Rel) bool { return use.Op == tree.Shared && use.Ref == ref })
}

// matchedFirst keeps what can fail from being computed for the rows that match no outer row. DuckDB
// puts off a join to the outer rows that has one equality for each outer column, so each is stated twice.
func matchedFirst(r *tree.Rel) *tree.Rel {
	if len(r.Inputs) != 1 || r.Op == tree.Filter || r.AllExprs(func(e *tree.Expr) bool { return !eval.Fallible(e) }) {
		return r
	}
	return r.Over(restated(r.In()))
}

func restated(r *tree.Rel) *tree.Rel {
	r = r.MapInputs(restated)
	if r.Op != tree.Filter {
		return r
	}
	own, conditions := tree.SetOf(r.Output()), tree.Conjuncts(r.Where)
	for _, e := range conditions {
		if e.Op != tree.OpEq || e.HasSubquery() || volatile(e) || e.Reads().Within(own) {
			continue
		}
		if again := tree.Test(tree.OpNotDistinct, e.Args...); !slices.ContainsFunc(conditions, again.Equal) {
			conditions = append(slices.Clip(conditions), again)
		}
	}
	return r.In().Filtered(conditions...)
}

// totalsApart computes each empty grouping set of a correlated aggregate by itself. For an
// outer row that matches nothing DuckDB makes up one row, in which even GROUPING is NULL.
func (r *renderer) totalsApart(q *tree.Rel) *tree.Rel {
	isTotal := func(set []int) bool { return len(set) == 0 }
	if !slices.ContainsFunc(q.Sets, isTotal) || len(q.Outer()) == 0 {
		return q
	}
	if tree.Exists(q).Any(isVolatile) {
		r.ok(pgerr.Unsupported("a volatile function under grouping sets that read an outer column"))
	}
	total := q.In().Grouped(nil, nil)
	items := each(q.Items, func(key tree.Item) tree.Item { return r.ids.Item("", tree.Null(key.Expr.Type)) })
	for _, c := range q.Calls {
		value := c.Ref()
		if c.Func == tree.Grouping {
			value = tree.Cast(tree.Int8(1<<len(c.Args)-1), c.Type)
		} else {
			total.Calls = append(total.Calls, c)
		}
		items = append(items, r.ids.Item("", value))
	}
	if len(total.Calls) == 0 {
		total = tree.OneRow()
	}
	union, groups := &tree.Rel{Op: tree.Union, Columns: q.Output()}, q.Over(q.In())
	if groups.Sets = slices.DeleteFunc(slices.Clone(q.Sets), isTotal); len(groups.Sets) > 0 {
		union.Inputs = []*tree.Rel{groups}
	}
	for range len(q.Sets) - len(groups.Sets) {
		union.Inputs = append(union.Inputs, total.Projected(items))
	}
	return union
}
