package duckdb

import (
	"slices"
	"strings"

	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// relation is the FROM and WHERE of a SELECT that is yet to be written. It may have columns besides the tree's.
type relation struct {
	from  string
	where []string
	order ordering
}

// ordering is the order that a relation's rows are to have. SQL promises none from a subquery,
// so it is carried up as columns, and DuckDB sorts only where the order comes to matter.
type ordering struct {
	terms, columns []string
	// reached says that the rows come in this order as it is.
	reached bool
}

func (in relation) query(items []string, tail string) string {
	sql := "SELECT " + commas(items) + " FROM " + in.from
	if len(in.where) > 0 {
		sql += " WHERE " + strings.Join(in.where, " AND ")
	}
	return sql + tail
}

// table makes a relation of a query, and renames its first columns if names are given.
func (r *renderer) table(query string, names ...string) relation {
	return r.named("("+query+")", names)
}

func (r *renderer) named(source string, names []string) relation {
	from := source + " AS " + r.fresh("t")
	if len(names) > 0 {
		from += "(" + commas(names) + ")"
	}
	return relation{from: from}
}

// extended is in with more columns, and with the same order still to reach.
func (r *renderer) extended(in relation, items ...string) relation {
	if len(items) == 0 {
		return in
	}
	out := r.table(in.query(append([]string{"*"}, items...), ""))
	out.order = ordering{terms: in.order.terms, columns: in.order.columns}
	return out
}

// padded is a select list, which must not be empty.
func (r *renderer) padded(items []string) []string {
	if len(items) == 0 {
		return []string{"true AS " + r.fresh("z")}
	}
	return items
}

func (o ordering) clause() string {
	if o.reached {
		return ""
	}
	return clause("ORDER BY", o.terms)
}

// selectAs writes q as a whole query, in its order, with the physical types of columns.
func (r *renderer) selectAs(q *tree.Rel, columns []tree.Column) string {
	in, output := r.relation(q), q.Output()
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = r.as(output[i].Ref(), c.Type)
	}
	return in.query(r.padded(items), in.order.clause())
}

func (r *renderer) relation(q *tree.Rel) relation {
	if fed(q) {
		r.Feeds = append(r.Feeds, &Feed{Rel: q, Repeated: r.recursions > 0})
		return r.named(r.feedCall(len(r.Feeds)-1), r.namesOf(q.Output()))
	}
	switch q.Op {
	case tree.Scan:
		return r.files(q)
	case tree.Values:
		return r.values(q)
	case tree.Filter, tree.Join:
		return r.joined(q)
	case tree.Project:
		return r.project(q)
	case tree.Expand:
		return r.expand(q)
	case tree.Aggregate:
		return r.aggregate(q)
	case tree.Window:
		return r.window(q)
	case tree.Sort:
		return r.sort(q)
	case tree.Limit:
		return r.limit(q)
	case tree.First:
		return r.first(r.relation(q.In()), q.In().Output(), q.Keys, q.Order)
	case tree.Union, tree.Intersect, tree.Except:
		return r.setOperation(q)
	case tree.With:
		return r.with(q)
	case tree.Recursive:
		return r.recursive(q)
	case tree.Shared:
		return r.named(sharedName(q), r.namesOf(q.Columns))
	}
	r.ok(pgerr.New(pgerr.InternalError, "the engine cannot compute the operator %q", q.Op))
	return relation{}
}

// namesOf names the columns of a source, which has one even if the tree has none.
func (r *renderer) namesOf(columns []tree.Column) []string {
	if len(columns) == 0 {
		return []string{r.fresh("z")}
	}
	return columnNames(columns)
}

// fed reports whether q's rows are better made in Go: so a long VALUES is not parsed, and a long set not held.
func fed(q *tree.Rel) bool {
	switch q.Op {
	case tree.Input:
		return true
	case tree.Union:
		return !slices.ContainsFunc(q.Inputs, func(in *tree.Rel) bool { return in.Op != tree.Input })
	case tree.Values, tree.Expand:
		return len(q.Rows) != 1 && eval.Streams(q) && len(q.Outer()) == 0
	}
	return false
}

func (r *renderer) values(q *tree.Rel) relation {
	selects := each(q.Rows, func(row []*tree.Expr) string {
		items := make([]string, len(row))
		for i, e := range row {
			items[i] = r.as(e, q.Columns[i].Type)
		}
		return "SELECT " + commas(r.padded(items))
	})
	return r.table(strings.Join(selects, " UNION ALL "), r.namesOf(q.Columns)...)
}

func item(sql string, id tree.ColumnID) string {
	if name := columnName(id); name != sql {
		return sql + " AS " + name
	}
	return sql
}

func (r *renderer) project(q *tree.Rel) relation {
	in := r.relation(q.In())
	items := each(q.Items, func(i tree.Item) string {
		// DuckDB makes joins of subqueries and of long lists, and a join may change the order.
		in.order.reached = in.order.reached && !i.Expr.Any(func(e *tree.Expr) bool { return e.Query != nil || e.Op == tree.OpIn })
		return item(r.expr(i.Expr), i.ID)
	})
	for _, carried := range in.order.columns {
		if !slices.Contains(items, carried) {
			items = append(items, carried)
		}
	}
	out := r.table(in.query(r.padded(items), ""))
	out.order = in.order
	return out
}

// expand has a site list the new values of each row as records, and takes those apart again.
func (r *renderer) expand(q *tree.Rel) relation {
	f, env := &fusion{renderer: r}, r.env
	in := r.relation(q.In())
	calls := each(q.Funcs, func(e *tree.Expr) *tree.Expr { return f.keep(e, false) })
	f.rowByRow(q.Funcs...)
	list := f.call(&Site{Result: Physical{Storage: PackedList}, Sets: func() (eval.Sets, error) {
		return eval.CompileSets(calls, len(q.Columns), f.layout, env)
	}})
	record := tree.Column{ID: r.ids.Next(), Type: types.Record}
	fields := make([]string, len(q.Columns))
	for i, c := range q.Columns {
		fields[i] = item(r.expr(&tree.Expr{Op: tree.OpField, Type: c.Type, Index: i, Args: []*tree.Expr{record.Ref()}}), c.ID)
	}
	out := r.extended(r.extended(in, item("unnest("+list+")", record.ID)), fields...)
	if len(out.order.terms) > 0 || atMostOneRow(q.In()) {
		ordinal := columnName(q.Columns[len(q.Columns)-1].ID)
		out.order = ordering{terms: append(slices.Clip(out.order.terms), ordinal), columns: append(slices.Clip(out.order.columns), ordinal)}
	}
	return out
}

// DuckDB refuses a greater LIMIT or OFFSET, and no relation is so long.
const mostRows = 1 << 60
