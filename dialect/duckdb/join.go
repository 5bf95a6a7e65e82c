package duckdb

import (
	"maps"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
)

// product is a nest of filters and inner joins laid flat: its sources, and the conditions on them.
type product struct {
	sources    []*tree.Rel
	conditions []*tree.Expr
}

func (p *product) add(q *tree.Rel) {
	if q.Op != tree.Filter && (q.Op != tree.Join || q.Join != tree.InnerJoin) {
		p.sources = append(p.sources, q)
		return
	}
	for _, in := range q.Inputs {
		p.add(in)
	}
	p.conditions = append(p.conditions, tree.Conjuncts(q.Where)...)
}

func (r *renderer) joined(q *tree.Rel) relation {
	if q.Op == tree.Join && q.Join != tree.InnerJoin {
		return r.outerJoin(q)
	}
	var p product
	p.add(q)
	terms, sides := r.guarded(p)
	out := sides[0]
	out.order.reached = false
	if len(p.sources) > 1 {
		out = relation{from: r.source(out, "")}
		left := tree.SetOf(p.sources[0].Output())
		for i, source := range p.sources[1:] {
			out.from += " CROSS JOIN " + r.source(sides[i+1], lateral(source, left))
			maps.Copy(left, tree.SetOf(source.Output()))
		}
	}
	out.where = append(out.where, terms...)
	return out
}

func lateral(right *tree.Rel, left tree.ColumnSet) string {
	if right.Outer().Meets(left) {
		return "LATERAL "
	}
	return ""
}

// source writes a relation as one side of a join.
func (r *renderer) source(in relation, keyword string) string {
	if len(in.where) > 0 || keyword != "" {
		in = r.table(in.query([]string{"*"}, ""))
	}
	return keyword + in.from
}

func (r *renderer) outerJoin(q *tree.Rel) relation {
	left, right, conditions := q.In(), q.Inputs[1], tree.Conjuncts(q.Where)
	on := tree.And(conditions...)
	if q.Join == tree.FullJoin && (on.HasSubquery() || len(q.Outer()) > 0) {
		return r.relation(r.fullJoinAsUnion(q, on))
	}
	// DuckDB takes no subquery, outer column or lateral side in a left join's condition, but takes them all in a lateral filter.
	if q.Join == tree.LeftJoin && (on.HasSubquery() || !on.Reads().Within(tree.SetOf(q.Output())) || right.Outer().Meets(tree.SetOf(left.Output()))) {
		right, conditions = right.Filtered(conditions...), nil
	}
	terms, sides := r.guarded(product{[]*tree.Rel{left, right}, conditions})
	if len(terms) == 0 {
		terms = []string{"true"}
	}
	from := r.source(sides[0], "") + " " + strings.ToUpper(string(q.Join)) + " JOIN " +
		r.source(sides[1], lateral(right, tree.SetOf(left.Output()))) + " ON " + strings.Join(terms, " AND ")
	return r.table(relation{from: from}.query([]string{"*"}, ""))
}

// fullJoinAsUnion is a left join, and then the right side's unmatched rows. It computes each side twice.
func (r *renderer) fullJoinAsUnion(q *tree.Rel, on *tree.Expr) *tree.Rel {
	left, right := q.In(), q.Inputs[1]
	if tree.Exists(q).Any(isVolatile) {
		r.ok(pgerr.Unsupported("a volatile function in a FULL JOIN that has a subquery in its condition or reads an outer column"))
	}
	nulls := each(left.Output(), func(c tree.Column) tree.Item { return r.ids.Item("", tree.Null(c.Type)) })
	unmatched := right.Filtered(tree.Not(tree.Exists(left.Filtered(on)))).Projected(append(nulls, tree.Pass(right.Output())...))
	return &tree.Rel{Op: tree.Union, Columns: q.Output(), Inputs: []*tree.Rel{left.Joined(tree.LeftJoin, right, on), unmatched}}
}
