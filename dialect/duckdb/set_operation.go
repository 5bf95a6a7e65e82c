package duckdb

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func allOrdered(columns []tree.Column) bool {
	return !slices.ContainsFunc(columns, func(c tree.Column) bool { return !ordered(c.Type) })
}

func (r *renderer) setOperation(q *tree.Rel) relation {
	sides := each(q.Inputs, func(in *tree.Rel) string { return "(" + r.selectAs(in, q.Columns) + ")" })
	if q.Op != tree.Union && !allOrdered(q.Columns) {
		return r.setOperationByKeys(q, sides)
	}
	word := " " + strings.ToUpper(string(q.Op)) + " "
	if q.Op == tree.Union || q.All {
		word += "ALL "
	}
	return r.table(strings.Join(sides, word), r.namesOf(q.Columns)...)
}

// setOperationByKeys numbers the equal rows of the left side, and keeps each by how many the right side has.
func (r *renderer) setOperationByKeys(q *tree.Rel, sides []string) relation {
	side, number, matches := r.fresh("n"), r.fresh("n"), r.fresh("n")
	both := r.table("SELECT 0, * FROM "+sides[0]+" UNION ALL SELECT 1, * FROM "+sides[1], append([]string{side}, columnNames(q.Columns)...)...)
	equal := clause("PARTITION BY", each(tree.Refs(q.Columns), r.sortKey))
	out := r.extended(both, "row_number() OVER ("+equal+" ORDER BY "+side+") AS "+number, "sum("+side+") OVER ("+equal+") AS "+matches)
	test := " <= "
	if q.Op == tree.Except {
		test = " > "
	}
	out.where = []string{side + " = 0", number + test + matches}
	if !q.All {
		out.where = append(out.where, number+" = 1")
	}
	return out
}

func sharedName(q *tree.Rel) string { return "w" + strconv.Itoa(q.Ref) }

func readersOf(with *tree.Rel) (readers int) {
	with.Inputs[1].Walk(func(in *tree.Rel) {
		if in.Op == tree.Shared && in.Ref == with.Ref {
			readers++
		}
	})
	return readers
}

func (r *renderer) with(q *tree.Rel) relation {
	how := " AS MATERIALIZED ("
	if readersOf(q) == 1 && q.In().Any(func(in *tree.Rel) bool { return in.Op == tree.Recursive }) {
		how = " AS (" // it may be endless, and cut short by its reader
	}
	feeds, shared := len(r.Feeds), r.selectAs(q.In(), q.In().Output())
	if how == " AS (" {
		for _, feed := range r.Feeds[feeds:] {
			feed.Repeated = true
		}
	}
	body := r.relation(q.Inputs[1])
	out := r.table("WITH " + sharedName(q) + how + shared + ") " + body.query([]string{"*"}, ""))
	out.order = ordering{terms: body.order.terms, columns: body.order.columns}
	return out
}

func (r *renderer) recursive(q *tree.Rel) relation {
	name, word := sharedName(q), ") UNION ("
	if q.All {
		word = ") UNION ALL ("
	}
	r.recursions++
	terms := r.selectAs(q.In(), q.Columns) + word + r.selectAs(q.Inputs[1], q.Columns)
	r.recursions--
	names := r.namesOf(q.Columns)
	out := r.table("WITH RECURSIVE "+name+"("+commas(each(names, func(string) string { return r.fresh("r") }))+") AS (("+terms+")) SELECT * FROM "+name, names...)
	if q.All || !slices.ContainsFunc(tree.Types(q.Columns), func(t types.Type) bool { return !ordered(t) && !t.Canonical() }) {
		return out
	}
	// DuckDB has dropped only the identical rows.
	return r.first(out, q.Columns, tree.Refs(q.Columns), nil)
}
