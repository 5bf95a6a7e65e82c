package generate

import (
	"fmt"
	"slices"
	"strings"
)

// buckets are expressions of a column, of which some keep its order, and some only in some zones.
var buckets = map[string][]string{
	"k":  {"{} / 3", "{} * -1", "floor({} / 2.0)", "{} % 3"},
	"b":  {"{} / 2", "{}::float8"},
	"dt": {"date_trunc('month', {})", "{}::timestamptz", "extract(day from {})"},
	"ts": {"date_trunc('hour', {})", "date_trunc('week', {})", "{}::date", "{}::timestamptz", "date_bin('5 hours', {}, '2026-01-01')"},
	"tz": {"date_trunc('hour', {})", "date_trunc('day', {})", "{}::date", "{}::timestamp", "floor(date_part('epoch', {}) / 7200) * 7200"},
}

// ends makes a query that may need only the ends of one of a table's indexes, as few of the others do.
func (g *generator) ends(t *table) query {
	names := strings.Split(strings.ReplaceAll(pick(g.dice, t.indexes), " desc", "")+", id", ", ")
	kindOf := func(name string) *kind {
		return t.fields[slices.IndexFunc(t.fields, func(f field) bool { return f.name == name })].kind
	}
	from := form(" from " + t.name + " x where true")
	for range g.IntN(3) {
		name := pick(g.dice, names)
		value := func() string { return quoted(g.world.value(g.dice, kindOf(name))) }
		condition := word(name + g.oneOf(" = "+value(), " < "+value(), " >= "+value(), " <> "+value(),
			" in ("+value()+", "+value()+")", " is null", " is not null"))
		if g.percent(15) {
			condition = g.condition(t.as("x"), 0)
		}
		from = form("{}{}", from, optional(" and {}", condition))
	}
	key, next := word(names[0]), word(names[1])
	settled, limit := kindOf(names[0]).settled(key), word(fmt.Sprintf(" limit %d offset %d", g.between(1, 5), g.IntN(2)))
	name := pick(g.dice, []string{"k", "b", "dt", "ts", "tz"})
	bucket := form(g.oneOf(append([]string{"{}"}, buckets[name]...)...), word(name))
	switch g.IntN(5) {
	case 0:
		return query{sql: form("select id{} order by {}, id{}", from, g.directed(bucket), limit), ordered: true}
	case 1:
		return query{sql: form("select count(*), sum(id){} group by {} order by {}{}", from, bucket, g.directed(bucket), limit), ordered: true}
	case 2:
		return query{sql: form("select {}, min({}), max({}){} group by {}", settled, next, next, from, key)}
	}
	return query{sql: form("select distinct on ({}) id{} order by {}, {}, id", key, from, g.directed(key), g.directed(next)), ordered: true}
}
