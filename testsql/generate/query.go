package generate

import (
	"fmt"
	"slices"
)

type query struct {
	sql   *phrase
	kinds []*kind
	// ordered says that the rows can come in only one order.
	ordered bool
}

// query makes a query that may read outer. Its columns have the wanted kinds, if any are given.
func (g *generator) query(outer []column, wanted []*kind) query {
	switch roll := g.IntN(100); {
	case roll < 8 && g.reads > 1:
		return g.with(outer, wanted)
	case roll < 20 && g.reads > 1:
		return g.setOperation(outer, wanted)
	}
	return g.selection(outer, wanted, demands{})
}

// scalar makes a query with one column and at most one row.
func (g *generator) scalar(k *kind, outer []column) *phrase {
	if aggregates[k.name] == nil || g.percent(35) {
		return g.selection(outer, []*kind{k}, demands{oneRow: true}).sql
	}
	from, s := g.filteredFrom(outer)
	return form("select {}{}", g.aggregate(k, s, nil).sql, from)
}

func (g *generator) with(outer []column, wanted []*kind) query {
	var definition query
	name, keyword := g.name("w"), "with "
	if g.percent(20) {
		definition, keyword = g.recursion(name), "with recursive "
	} else {
		definition = g.query(outer, nil)
	}
	common, before := relation{name: name, fields: numbered(definition.kinds)}, g.relations
	g.relations = slices.Concat(before, slices.Repeat([]relation{common}, len(before)))
	g.reads++
	body := g.selection(outer, wanted, demands{})
	g.relations = before
	head := keyword + name + "(" + fieldNames(common.fields) + ") as " + g.oneOf("", "", "materialized ", "not materialized ")
	body.sql = form(head+"({}) {}", definition.sql, body.sql).or(body.sql)
	return body
}

// recursion follows k to id through a table for a few steps.
func (g *generator) recursion(name string) query {
	g.reads -= 2
	first, next := pick(g.dice, g.world.tables), pick(g.dice, g.world.tables)
	start, step := first.as("p"), next.as("q")
	start.flat, step.flat = true, true
	format := fmt.Sprintf("select p.k, 0 from %s p{} %s select q.k, c2 + 1 from %s join %s q on q.id = c1 where c2 < 3{}",
		first.name, g.oneOf("union", "union all"), name, next.name)
	return query{sql: form(format, optional(" where {}", g.condition(start, 0)), optional(" and {}", g.condition(step, 0))), kinds: []*kind{integer, integer}}
}

func (g *generator) setOperation(outer []column, wanted []*kind) query {
	operator := g.oneOf("union all", "union all", "union all", "union", "union", "intersect", "intersect all", "except", "except all")
	ordered := g.percent(30)
	arm := demands{settled: ordered || operator != "union all"}
	g.reads--
	left := g.selection(outer, wanted, arm)
	g.reads++
	right := g.selection(outer, left.kinds, arm)
	q := query{sql: form("({}) "+operator+" ({})", left.sql, right.sql).or(form("({})", left.sql), form("({})", right.sql)), kinds: left.kinds, ordered: ordered}
	if ordered {
		q.sql = form("select * from ({}) "+g.name("u")+" order by {}{}", q.sql, list(g.positions(len(q.kinds))), g.limit())
	}
	return q
}

// demands is what the place of a SELECT asks of it.
type demands struct{ oneRow, settled bool }

func (g *generator) selection(outer []column, wanted []*kind, d demands) query {
	tail, s := g.filteredFrom(outer)
	var featured []column
	if g.percent(35) {
		var clause *phrase
		clause, s = g.grouped(s, wanted)
		tail, featured = form("{}{}", tail, clause), s.columns
	}
	if g.percent(15) {
		windows := several(g.between(1, 2), func() column { return g.window(s) })
		featured, s.columns = slices.Concat(featured, windows), slices.Concat(s.columns, windows)
	}
	distinct, distinctOn := g.percent(8), g.percent(8)
	expands := wanted == nil && !distinctOn && g.percent(4)
	ordered := d.oneRow || distinctOn || g.percent(35)
	byUnique := ordered && s.unique != nil && !distinct && !expands && g.percent(70)
	outputs := g.outputs(s, wanted, featured)
	if expands {
		call, k := g.setFunction(scope{columns: s.columns, flat: true})
		outputs = append(outputs, column{sql: call, kind: k})
	}
	q := query{ordered: ordered}
	items := make([]*phrase, len(outputs))
	for i, output := range outputs {
		if items[i], q.kinds = output.sql, append(q.kinds, output.kind); d.settled || distinct || ordered && !byUnique {
			items[i] = output.kind.settled(output.sql)
		}
	}
	head, order := word("select "), []*phrase(nil)
	switch {
	case distinct:
		head = form("select {}", optional("distinct "))
	case distinctOn:
		key := g.key(s).sql
		head, order = form("select {}", optional("distinct on ({}) ", key)), []*phrase{g.directed(key)}
		fallthrough
	case g.percent(50):
		order = append(order, g.directed(g.key(s).sql))
	}
	if byUnique {
		for _, key := range s.unique {
			order = append(order, g.directed(key))
		}
	} else {
		order = append(order, g.positions(len(items))...)
	}
	switch {
	case d.oneRow:
		tail = form("{} order by {} limit 1", tail, list(order))
	case ordered:
		tail = form("{} order by {}{}", tail, list(order), g.limit())
	}
	q.sql = form("{}{}{}", head, list(items), tail)
	return q
}

// outputs is a select list. Left free, it shows the featured columns, which were made to be seen.
func (g *generator) outputs(s scope, wanted []*kind, featured []column) (outputs []column) {
	if wanted == nil {
		for _, c := range featured {
			if g.percent(80) {
				outputs = append(outputs, column{sql: form("{}", c.sql).or(c.kind.null()), kind: c.kind})
			}
		}
		if wanted = []*kind{integer}; len(outputs) == 0 {
			wanted = append(wanted, several(g.between(1, 3), func() *kind { return g.column(s).kind })...)
		} else if g.percent(50) {
			wanted[0] = g.column(s).kind
		}
	}
	for _, k := range wanted {
		outputs = append(outputs, column{sql: g.expr(k, s, g.IntN(3)), kind: k})
	}
	return outputs
}

// positions sorts by all of n columns.
func (g *generator) positions(n int) (keys []*phrase) {
	for _, i := range g.Perm(n) {
		keys = append(keys, g.directed(word(fmt.Sprint(i+1))))
	}
	return keys
}

func (g *generator) limit() *phrase {
	if g.percent(1) {
		return optional(" limit 0")
	}
	return optional(g.oneOf("", "", "", " limit 1", " limit 2", " limit 3", " limit 5", " limit 10", " limit 20", " limit 3 offset 2", " limit 1 offset 1", " offset 3"))
}
