package generate

import (
	"fmt"
	"slices"
	"strings"
)

// relation is something that FROM can name.
type relation struct {
	name   string
	fields []field
	stored bool
}

type field struct {
	name string
	kind *kind
}

// numbered gives the fields of a query whose columns have these kinds.
func numbered(of []*kind) []field {
	fields := make([]field, len(of))
	for i, k := range of {
		fields[i] = field{fmt.Sprint("c", i+1), k}
	}
	return fields
}

func fieldNames(fields []field) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return strings.Join(names, ", ")
}

// as gives the relation's columns under an alias.
func (r relation) as(alias string) (s scope) {
	for _, f := range r.fields {
		s.columns = append(s.columns, column{sql: word(alias + "." + f.name), kind: f.kind, stored: r.stored})
	}
	if r.stored {
		s.unique = []*phrase{s.columns[0].sql}
	}
	return s
}

// source is one item of FROM. It may read outer, and with LATERAL also left.
func (g *generator) source(outer, left []column) (*phrase, scope) {
	alias := g.name("x")
	derived := func(sql *phrase, of []*kind) (*phrase, scope) {
		fields := numbered(of)
		return form("{} "+alias+"("+fieldNames(fields)+")", sql), relation{fields: fields}.as(alias)
	}
	lateral := ""
	if len(left) > 0 {
		lateral, outer = "lateral ", slices.Concat(left, outer)
	}
	switch roll := g.IntN(100); {
	case roll < 4 || len(left) > 0 && roll < 25:
		call, k := g.setFunction(scope{columns: outer, flat: true})
		if g.percent(30) {
			return derived(form("{} with ordinality", call), []*kind{k, kindNamed("bigint")})
		}
		return derived(call, []*kind{k})
	case roll < 7:
		of := []*kind{integer, pick(g.dice, kinds)}
		rows := several(g.between(1, 3), func() *phrase { return form("({}, {})", g.constant(of[0]), g.constant(of[1])) })
		return derived(form("(values {})", list(rows)), of)
	case len(left) > 0 || roll < 25 && g.reads > 0 && g.names < 8:
		q := g.query(outer, nil)
		return derived(form(lateral+"({})", q.sql), q.kinds)
	}
	g.reads--
	r := pick(g.dice, g.relations)
	return word(r.name + " " + alias), r.as(alias)
}

func (g *generator) setFunction(s scope) (*phrase, *kind) {
	for {
		if k := g.column(scope{columns: g.world.tables[0].as("").columns}).kind; setFunctions[k.name] != nil {
			call, _ := g.fill(g.choose(setFunctions[k.name], s), k, s, 0)
			return call, k
		}
	}
}

// from is a chain of joins.
func (g *generator) from(outer []column) (*phrase, scope) {
	sql, s := g.source(outer, nil)
	for joins := 0; joins < 2 && g.reads > 0 && g.percent(45); joins++ {
		sql, s = g.join(sql, s, outer)
	}
	s.outer = outer
	return sql, s
}

func (g *generator) join(leftSQL *phrase, left scope, outer []column) (*phrase, scope) {
	how := g.oneOf("join", "join", "join", "left join", "left join", "left join", "right join", "full join")
	var lateral []column
	if (how == "join" || how == "left join") && g.percent(22) {
		lateral = left.columns
	}
	rightSQL, right := g.source(outer, lateral)
	if lateral == nil && g.reads > 0 && g.percent(10) {
		rightSQL, right = g.join(rightSQL, right, outer)
		rightSQL = form("({})", rightSQL)
	}
	both := scope{columns: slices.Concat(left.columns, right.columns), outer: outer, flat: how == "full join" || g.percent(70)}
	if left.unique != nil && right.unique != nil {
		both.unique = slices.Concat(left.unique, right.unique)
	}
	operator := "=" // PostgreSQL has no full join without one
	if how != "full join" {
		operator = g.linkOperator()
	}
	on := g.link(left.columns, right.columns, operator)
	switch {
	case on == nil || lateral != nil && g.percent(75) || g.percent(3):
		on = word("true")
	case g.percent(35):
		on = form("{}{}", on, optional(" and {}", g.condition(both, 1)))
	case how != "full join" && g.percent(8):
		on = form("{}{}", on, optional(" or {}", g.condition(both, 0)))
	}
	both.flat = false
	return form("{} "+how+" {} on {}", leftSQL, rightSQL, on).or(leftSQL, rightSQL), both
}

// filteredFrom is FROM and WHERE. A query that can read an outer one mostly does.
func (g *generator) filteredFrom(outer []column) (*phrase, scope) {
	from, s := g.from(outer)
	var where *phrase
	if len(outer) > 0 && g.percent(80) {
		where = g.link(outer, s.columns, g.linkOperator())
	}
	switch {
	case where != nil && g.percent(35):
		where = g.both(where, g.condition(s, 1))
	case where == nil && g.percent(45):
		where = g.condition(s, 2)
		if g.percent(25) { // many conditions hold for no row
			where = form("{} is not true", where).or(where)
		}
	case where == nil:
		return form(" from {}", from), s
	}
	return form(" from {}{}", from, optional(" where {}", where)), s
}

func (g *generator) both(a, b *phrase) *phrase {
	return form("{} "+g.oneOf("and", "and", "and", "or")+" {}", a, b).or(a, b)
}
