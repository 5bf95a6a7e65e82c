package duckdb

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tributary/dialect/eval"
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
	out := r.relation(p.sources[0])
	out.order.reached = false
	if len(p.sources) > 1 {
		out = relation{from: r.source(out, "")}
		left := tree.SetOf(p.sources[0].Output())
		for _, source := range p.sources[1:] {
			out.from += " CROSS JOIN " + r.source(r.relation(source), lateral(source, left))
			maps.Copy(left, tree.SetOf(source.Output()))
		}
	}
	out.where = append(out.where, r.conditions(p)...)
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
	terms := append(r.conditions(product{[]*tree.Rel{left, right}, conditions}), "true")
	from := r.source(r.relation(left), "") + " " + strings.ToUpper(string(q.Join)) + " JOIN " +
		r.source(r.relation(right), lateral(right, tree.SetOf(left.Output()))) + " ON " + strings.Join(terms[:max(len(terms)-1, 1)], " AND ")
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

// reach is a set of a product's sources, and whether anything outside them is read.
type reach uint64

const outside reach = 1 << 63

// conditions writes those of p. PostgreSQL tests the conditions on the same sources in turn, cheap
// ones first, while DuckDB tests them in any order: so those that can fail go in a CASE behind the
// others. An equality that can join stays bare, and is computed after each side's own conditions.
func (r *renderer) conditions(p product) []string {
	home := map[tree.ColumnID]reach{}
	for i, source := range p.sources {
		for _, c := range source.Output() {
			home[c.ID] = 1 << min(i, 62)
		}
	}
	reachOf := func(e *tree.Expr) (sources reach) {
		for id := range e.Reads() {
			sources |= cmp.Or(home[id], outside)
		}
		return sources
	}
	joins := func(e *tree.Expr) bool {
		if e.Op != tree.OpEq && e.Op != tree.OpNotDistinct {
			return false
		}
		a, b := reachOf(e.Args[0]), reachOf(e.Args[1])
		return a != 0 && b != 0 && a&b == 0
	}
	safe, fallible := eval.SplitFallible(p.conditions)
	terms, chains := each(safe, r.expr), map[reach][]string{}
	for i, e := range safe {
		if sources := reachOf(e) &^ outside; !e.HasSubquery() && !volatile(e) {
			chains[sources] = append(chains[sources], terms[i])
		}
	}
	var guarded []reach
	for _, e := range fallible {
		if joins(e) {
			terms = append(terms, r.expr(e))
			continue
		}
		sources := reachOf(e) &^ outside
		chains[sources] = append(chains[sources], r.expr(e))
		if !slices.Contains(guarded, sources) {
			guarded = append(guarded, sources)
		}
	}
	for _, sources := range guarded {
		terms = append(terms, inTurn(chains[sources]))
	}
	return terms
}

// inTurn is true if each test is, and computes none after the first that is not.
func inTurn(tests []string) string {
	last := len(tests) - 1
	if last == 0 {
		return tests[0]
	}
	const skip = " IS NOT TRUE THEN false "
	return "(CASE WHEN " + strings.Join(tests[:last], skip+"WHEN ") + skip + "ELSE " + tests[last] + " END)"
}
