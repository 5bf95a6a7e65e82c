package generate

import (
	"fmt"
	"slices"
)

// generator makes one statement.
type generator struct {
	dice
	world *world
	// relations is what FROM may name here: tables, views and common tables.
	relations []relation
	// reads is how many more relations the statement should read. It bounds the statement's size and its work.
	reads int
	names int
}

// column is a value that an expression may use.
type column struct {
	sql  *phrase
	kind *kind
	// stored marks a table's own column, and computed one that SQL does not let a subquery repeat.
	stored, computed bool
}

// scope is what an expression may read.
type scope struct {
	columns, outer []column
	// unique tells all the rows apart. It is nil if nothing is known to.
	unique []*phrase
	// flat forbids subqueries.
	flat bool
}

func (s scope) only(keep func(column) bool) scope {
	drop := func(c column) bool { return !keep(c) }
	s.columns, s.outer = slices.DeleteFunc(slices.Clone(s.columns), drop), slices.DeleteFunc(slices.Clone(s.outer), drop)
	return s
}

// visible is what a subquery may read of s.
func (s scope) visible() []column {
	s = s.only(func(c column) bool { return !c.computed })
	return append(s.columns, s.outer...)
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// column picks one that can be compared, often an integer, as those join and group best.
func (g *generator) column(s scope) column {
	wantInteger := g.percent(25)
	s.outer = nil
	if from := s.only(func(c column) bool { return c.kind == integer }).columns; wantInteger && len(from) > 0 {
		return pick(g.dice, from)
	}
	if from := s.only(func(c column) bool { return c.kind != plainJSON }).columns; len(from) > 0 {
		return pick(g.dice, from)
	}
	return column{sql: g.constant(integer), kind: integer}
}

func (g *generator) constant(k *kind) *phrase {
	if g.percent(4) {
		return k.null()
	}
	return word(quoted(g.world.value(g.dice, k)) + "::" + k.sql)
}

func (g *generator) leaf(k *kind, s scope) *phrase {
	s = s.only(func(c column) bool { return c.kind == k })
	switch {
	case len(s.outer) > 0 && g.percent(15):
		return form("{}", pick(g.dice, s.outer).sql).or(k.null())
	case len(s.columns) > 0 && g.percent(92):
		return form("{}", pick(g.dice, s.columns).sql).or(k.null())
	}
	return g.constant(k)
}

// expr is an expression of at most depth levels, which needs no parentheses around it.
func (g *generator) expr(k *kind, s scope, depth int) *phrase {
	switch {
	case k == boolean && depth >= 0 && g.percent(80):
		return g.condition(s, depth)
	case depth <= 0 || g.percent(35):
		return g.leaf(k, s)
	case k != plainJSON && g.maySubquery(s) && g.percent(10):
		return form("({})", g.scalar(k, s.visible())).or(k.null())
	case k != plainJSON && g.percent(25):
		return g.apply(choices, k, k, s, depth)
	}
	return g.apply(operations[k.name], k, k, s, depth)
}

func (g *generator) apply(from []template, result, generic *kind, s scope, depth int) *phrase {
	p, parts := g.fill(g.choose(from, s), generic, s, depth-1)
	return p.or(result.null()).or(parts[result]...)
}

func (g *generator) maySubquery(s scope) bool { return !s.flat && g.reads > 0 }

func (g *generator) condition(s scope, depth int) *phrase {
	var p *phrase
	switch roll := g.IntN(100); {
	case roll < 25 && depth > 0:
		p = g.apply(connectives, boolean, boolean, s, depth)
	case roll < 50 && depth > 0 && g.maySubquery(s):
		p = g.subqueryTest(s)
	case roll >= 90 && slices.ContainsFunc(s.columns, func(c column) bool { return c.stored }):
		p = g.apply(pruners, boolean, boolean, s, depth)
	case roll >= 75:
		p = g.apply(operations["bool"], boolean, boolean, s, depth)
	default:
		p = g.apply(comparisons, boolean, g.column(s).kind, s, depth)
	}
	return p.or(word("(1 = 1)"))
}

func (g *generator) subqueryTest(s scope) *phrase {
	var outer []column
	if g.percent(60) {
		outer = s.visible()
	}
	left := g.column(s)
	switch roll := g.IntN(100); {
	case roll < 35:
		return form("("+g.oneOf("", "not ")+"exists ({}))", g.query(s.visible(), nil).sql)
	case roll < 45:
		second := g.column(s)
		return form("(({}, {}) "+g.oneOf("in", "not in")+" ({}))", left.sql, second.sql, g.query(outer, []*kind{left.kind, second.kind}).sql)
	case roll < 60:
		return form("({} "+g.oneOf("=", "<", ">=")+" ({}))", left.sql, g.scalar(left.kind, outer))
	}
	test := g.oneOf("in", "in", "in", "not in", "not in", "< any", ">= all", "<> any", "= all")
	return form("({} "+test+" ({}))", left.sql, g.query(outer, []*kind{left.kind}).sql)
}

// link compares a column of each side, or gives nil if they have no kind in common.
func (g *generator) link(left, right []column, operator string) *phrase {
	wantInteger := g.percent(55)
	for range 20 {
		c := g.column(scope{columns: right})
		partners := scope{columns: left}.only(func(other column) bool { return other.kind == c.kind }).columns
		if len(partners) > 0 && (c.kind == integer || !wantInteger) {
			return form("{} "+operator+" {}", pick(g.dice, partners).sql, c.sql)
		}
	}
	return nil
}

func (g *generator) linkOperator() string {
	if g.percent(80) {
		return "="
	}
	return g.oneOf("<", ">=", "<>", "is not distinct from")
}

// key is a column, or now and then an expression, to group or sort by.
func (g *generator) key(s scope) column {
	c := g.column(s)
	if s.outer, s.flat = nil, true; g.percent(25) {
		return column{sql: g.expr(c.kind, s, 1), kind: c.kind, computed: true}
	}
	return c
}

func (g *generator) directed(key *phrase) *phrase {
	return form("{}{}", key, optional(g.oneOf("", "", " desc", " desc", " nulls first", " desc nulls last")))
}
