package duckdb

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// groupKey is a key's staged value, and the SQL that it is grouped by: none if it is in no grouping set.
type groupKey struct {
	tree.Item
	value *tree.Expr
	by    string
}

func (r *renderer) aggregate(q *tree.Rel) relation {
	if apart := r.totalsApart(q); apart != q {
		return r.relation(apart)
	}
	in, s := r.relation(q.In()), r.stageOver(q.In().Output())
	calls := &callList{renderer: r, inputOrder: in.order.terms}
	staged := each(q.Calls, func(c tree.GroupCall) tree.GroupCall {
		if c.Func == tree.Grouping {
			return c
		}
		return s.call(c)
	})
	keys := make([]groupKey, len(q.Items))
	for i, key := range q.Items {
		keys[i] = groupKey{Item: key}
		if len(q.Sets) > 0 || key.Expr.Op == tree.OpConst { // keys that are alike may still be in different sets
			keys[i].value = s.own(key.Expr)
		} else {
			keys[i].value = s.value(key.Expr)
		}
		if len(q.Sets) == 0 || slices.ContainsFunc(q.Sets, func(set []int) bool { return slices.Contains(set, i) }) {
			keys[i].by = r.key(keys[i].value)
		}
		calls.items = append(calls.items, item(r.keyValue(keys[i], len(q.Sets) > 0), key.ID))
	}
	for _, c := range staged {
		if c.Func == tree.Grouping {
			calls.items = append(calls.items, item(typed(grouping(c.Args, keys), c.Type), c.ID))
		} else {
			calls.add(c, "")
		}
	}
	// It takes an aggregate to make the one row, and a count to keep it for an outer row that matches nothing.
	if !slices.ContainsFunc(keys, func(k groupKey) bool { return k.by != "" }) && (len(q.Calls) == 0 || len(q.Outer()) > 0) {
		calls.items = append(calls.items, "count(*) AS "+r.fresh("z"))
	}
	return calls.finished(r.table(s.onto(in).query(calls.items, groupBy(keys, q.Sets))))
}

func (r *renderer) keyValue(k groupKey, inSets bool) string {
	switch {
	case k.by == "":
		return typed("NULL", k.value.Type)
	case ordered(k.value.Type):
		return k.by
	case inSets:
		return "CASE WHEN grouping(" + k.by + ") = 0 THEN first(" + r.expr(k.value) + ") END"
	}
	return "first(" + r.expr(k.value) + ")"
}

func groupBy(keys []groupKey, sets [][]int) string {
	if len(sets) == 0 {
		return clause("GROUP BY", each(keys, func(k groupKey) string { return k.by }))
	}
	return " GROUP BY GROUPING SETS (" + commas(each(sets, func(set []int) string {
		return "(" + commas(each(set, func(i int) string { return keys[i].by })) + ")"
	})) + ")"
}

// grouping has a bit for each argument, which is set if the row's grouping set lacks that key.
func grouping(args []*tree.Expr, keys []groupKey) string {
	bits := make([]string, len(args))
	for i, arg := range args {
		bits[i] = strconv.Itoa(1 << (len(args) - 1 - i))
		at := slices.IndexFunc(keys, func(k groupKey) bool { return arg.Op == tree.OpColumn && k.ID == arg.Column })
		if by := keys[at].by; by != "" {
			bits[i] += " * grouping(" + by + ")"
		}
	}
	return strings.Join(bits, " + ")
}

// recordOf packs values into one that DuckDB can list.
func recordOf(values []*tree.Expr) *tree.Expr {
	return &tree.Expr{Op: tree.OpRow, Type: types.Record, Args: values}
}
