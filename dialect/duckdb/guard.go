package duckdb

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"tributary/dialect/eval"
	"tributary/dialect/tree"
)

// reach is a set of a product's sources, and whether anything outside them is read.
type reach uint64

const (
	outside reach = 1 << 63
	// The sources from this position on share a bit.
	lastSource = 62
)

// homes gives the source of each of a product's columns.
type homes map[tree.ColumnID]reach

func (h homes) of(e *tree.Expr) (sources reach) {
	for id := range e.Reads() {
		sources |= cmp.Or(h[id], outside)
	}
	return sources
}

// joins reports whether e is an equality that DuckDB can make a hash join of.
func (h homes) joins(e *tree.Expr) bool {
	if e.Op != tree.OpEq && e.Op != tree.OpNotDistinct {
		return false
	}
	a, b := h.of(e.Args[0]), h.of(e.Args[1])
	return a != 0 && b != 0 && a&b == 0
}

// guarded writes the conditions and the sources of p. PostgreSQL tests the conditions on the same
// sources in turn, cheap ones first, while DuckDB tests them in any order: so those that can fail go
// in a CASE behind the others. An equality that can join stays bare, as each side is filtered before it.
func (r *renderer) guarded(p product) (terms []string, sides []relation) {
	home, risky := homes{}, tree.ColumnSet{}
	for i, source := range p.sources {
		for _, c := range source.Output() {
			home[c.ID] = 1 << min(i, lastSource)
		}
		addRisky(risky, source)
	}
	var guarded []reach
	guards, tests := map[reach][]string{}, map[reach][]string{}
	safe, fallible := eval.SplitFallible(p.conditions)
	for i, e := range append(safe, fallible...) {
		sql, sources := r.expr(e), home.of(e)&^outside
		if (i >= len(safe) || e.Reads().Meets(risky) && !e.HasSubquery()) && !home.joins(e) {
			if tests[sources] = append(tests[sources], sql); len(tests[sources]) == 1 {
				guarded = append(guarded, sources)
			}
			continue
		}
		if terms = append(terms, sql); i < len(safe) && !e.HasSubquery() && !volatile(e) {
			guards[sources] = append(guards[sources], sql)
		}
	}
	sides = each(p.sources, r.relation)
	for _, sources := range guarded {
		chain := slices.Concat(guards[sources], tests[sources])
		// DuckDB would push the test into a source, among that one's own conditions, but for a volatile column.
		if i := bits.TrailingZeros64(uint64(sources)); sources == 1<<i && i < lastSource && filters(p.sources[i]) {
			fence := r.fresh("v")
			sides[i], chain = r.extended(sides[i], "random() AS "+fence), append([]string{"(" + fence + " >= 0)"}, chain...)
		}
		terms = append(terms, inTurn(chain))
	}
	return terms, sides
}

func filters(q *tree.Rel) bool { return q.Where != nil || slices.ContainsFunc(q.Inputs, filters) }

// addRisky adds the columns that q computes, after some filter, by an expression that can fail.
func addRisky(risky tree.ColumnSet, q *tree.Rel) {
	for _, in := range q.Inputs {
		addRisky(risky, in)
	}
	for _, i := range q.Items {
		if eval.Fallible(i.Expr) && filters(q) || len(risky) > 0 && i.Expr.Reads().Meets(risky) {
			risky[i.ID] = true
		}
	}
	if q.Op == tree.Union || q.Op == tree.Intersect || q.Op == tree.Except {
		for _, in := range q.Inputs {
			for i, c := range in.Output() {
				if risky[c.ID] {
					risky[q.Columns[i].ID] = true
				}
			}
		}
	}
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
