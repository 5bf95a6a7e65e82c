package duckdb

import (
	"cmp"
	"slices"
	"strconv"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func (r *renderer) sort(q *tree.Rel) relation {
	in, present := r.relation(q.In()), tree.SetOf(q.In().Output())
	var order ordering
	var items []string
	for _, k := range q.Order {
		if k.Expr.Op == tree.OpConst {
			continue
		}
		name := r.sortKey(k.Expr)
		if name != columnName(k.Expr.Column) || !present[k.Expr.Column] {
			sql := name
			name = r.fresh("o")
			items = append(items, sql+" AS "+name)
		}
		order.terms, order.columns = append(order.terms, name+direction(k)), append(order.columns, name)
	}
	in = r.extended(in, items...)
	in.order = order
	return in
}

func (r *renderer) limit(q *tree.Rel) relation {
	if below := q.In(); below.Op == tree.Project && !slices.ContainsFunc(below.Items, func(i tree.Item) bool { return volatile(i.Expr) }) {
		return r.project(below.Over(q.Over(below.In()))) // compute the items only for the rows that are kept
	}
	in := r.relation(q.In())
	if varies(q.Count) || varies(q.Offset) {
		return r.numberedLimit(in, q)
	}
	count, offset, err := eval.Bounds(q, r.env)
	r.ok(err)
	tail := in.order.clause()
	if count < mostRows {
		tail += " LIMIT " + strconv.FormatInt(count, 10)
	}
	if offset > 0 {
		tail += " OFFSET " + strconv.FormatInt(min(offset, mostRows), 10)
	}
	out := r.table(in.query([]string{"*"}, tail))
	out.order = ordering{in.order.terms, in.order.columns, true}
	return out
}

func varies(e *tree.Expr) bool { return e != nil && (e.HasSubquery() || len(e.Reads()) > 0) }

// numberedLimit takes bounds that only DuckDB can compute.
func (r *renderer) numberedLimit(in relation, q *tree.Rel) relation {
	number, count, offset := r.fresh("n"), r.fresh("n"), r.fresh("n")
	bound := func(e *tree.Expr) string { return r.as(cmp.Or(e, tree.Null(types.Int8)), types.Int8) }
	out := r.extended(in, "row_number() OVER ("+clause("ORDER BY", in.order.terms)+") AS "+number,
		"coalesce("+bound(q.Count)+", "+strconv.Itoa(mostRows)+") AS "+count, "coalesce("+bound(q.Offset)+", 0) AS "+offset)
	out.where = []string{"(CASE WHEN " + offset + " < 0 THEN " + fail(eval.ErrNegativeOffset) + " WHEN " + count + " < 0 THEN " +
		fail(eval.ErrNegativeLimit) + " ELSE " + number + " - " + offset + " BETWEEN 1 AND " + count + " END)"}
	return out
}

func (r *renderer) first(in relation, columns []tree.Column, keys []*tree.Expr, order []tree.SortKey) relation {
	s := r.stageOver(columns)
	keys, order = each(keys, s.value), s.order(order)
	order = slices.DeleteFunc(order, func(k tree.SortKey) bool { return slices.ContainsFunc(keys, k.Expr.Equal) })
	in = s.onto(in)
	window := clause("PARTITION BY", each(keys, r.sortKey)) + clause("ORDER BY", append(r.sortTerms(order), in.order.terms...))
	return r.table(in.query([]string{"*"}, " QUALIFY row_number() OVER ("+window+") = 1"))
}
