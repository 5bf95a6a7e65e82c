package ledger

import (
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

func TestRivalRevisionsMerge(t *testing.T) {
	type change = func(*schema.Table)
	add := func(column string) change { return func(t *schema.Table) { addColumn(t, column) } }
	rename := func(at int, name string) change { return func(t *schema.Table) { t.Columns[at].Name = name } }
	for _, c := range []struct {
		name          string
		first, second change
		want, clash   string
	}{
		{"two columns", add("c text"), add("d bool"), "t(a int4, b text, c text, d bool, index x)", ""},
		{"the same column", add("c text"), add("c text"), "t(a int4, b text, c text, index x)", ""},
		{"integers widen", add("c int8"), add("c int2"), "t(a int4, b text, c int8, index x)", ""},
		{"to take a fraction", add("c int8"), add("c float8"), "t(a int4, b text, c float8, index x)", ""},
		{"an old column widens", add("c text"), func(t *schema.Table) { t.Columns[0].Type = types.Int8 }, "t(a int8, b text, c text, index x)", ""},
		{"a column is renamed", add("c text"), rename(0, "z"), "t(z int4, b text, c text, index x)", ""},
		{"the table is renamed", add("c text"), func(t *schema.Table) { t.Name = "u" }, "u(a int4, b text, c text, index x)", ""},
		{"an index is dropped", add("c text"), func(t *schema.Table) { t.Indexes = nil }, "t(a int4, b text, c text)", ""},
		{"an index is added", add("c text"), func(t *schema.Table) { addIndex(t, "y", 1) }, "t(a int4, b text, c text, index x, index y)", ""},
		{"an indexed column is dropped", func(t *schema.Table) { addIndex(t, "y", 1) }, func(t *schema.Table) { dropColumn(t, 1) }, "t(a int4, index x)", ""},
		{"types clash", add("c text"), add("c bool"), "t(a int4, b text, c text, index x)", `column "c"`},
		{"names clash", add("c text"), rename(1, "c"), "t(a int4, c text, c_2 text, index x)", `named "c"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := newSite(t, "a", 1), newSite(t, "b", 2)
			g := a.create("t", "a int4", "b text").Generation
			a.alter("t", func(t *schema.Table) { addIndex(t, "x", 0) })
			a.publish(Host(a.table("t"), "c"))
			level(a, b)
			a.alter("t", c.first)
			b.alter("t", c.second)
			level(a, b)
			merged := a.View().TableOf(g)
			equal(t, shape(merged), c.want)
			if c.clash != "" {
				fails(t, a.View().Conflict(g), pgerr.ObjectNotInPrerequisiteState, c.clash)
				a.alter(merged.Name, func(t *schema.Table) { dropColumn(t, 2) })
			}
			must(t, a.View().Conflict(g))
		})
	}
}

func TestIdenticalDefinitionsAreOneTable(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	a.publish(Host(a.create("t", "x int4"), "a"))
	b.publish(Host(b.create("t", "x int4"), "b"))
	level(a, b)
	g := a.table("t").Generation
	equal(t, a.View().Hosts(g), []string{"a", "b"})
	must(t, a.View().Conflict(g))
	equal(t, len(a.View().Policies("table")), 1)
}

func TestLosingDefinitionKeepsItsRows(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	winner, loser := a.create("t", "x int4"), b.create("t", "y text")
	a.pull(b)
	must(t, a.View().Conflict(winner.Generation))
	b.publish(Host(loser, "far"))
	level(a, b)
	equal(t, b.table("t"), winner)
	fails(t, b.View().Conflict(winner.Generation), pgerr.ObjectNotInPrerequisiteState, "cluster far")
	equal(t, b.View().TableOf(loser.Generation), loser)

	b.publish(b.View().DropTable(winner))
	equal(t, b.table("t"), loser)
	must(t, b.View().Conflict(loser.Generation))
}

func TestDropTakesEmptyRivalsAndBeatsAnAlter(t *testing.T) {
	a, b := newSite(t, "a", 1), newSite(t, "b", 2)
	winner := a.create("t", "x int4")
	b.create("t", "y text")
	level(a, b)
	a.publish(a.View().DropTable(winner))
	b.alter("t", func(t *schema.Table) { addColumn(t, "z text") })
	level(a, b)
	equal(t, b.table("t"), nil)
	equal(t, b.View().Dropped(winner.Generation), true)
}
