package generate

import (
	"slices"
	"strings"
)

// aggregate is a call that gives a k. With a window, it is over that.
func (g *generator) aggregate(k *kind, s scope, window *phrase) column {
	// A call that read only an outer query's columns would belong to that query.
	s.outer, s.flat = nil, s.flat || g.percent(85)
	from, format := aggregates[k.name], "{}"
	switch {
	case k.name == "real" && g.percent(40):
		from, format = spreads, "({})::real"
	case window == nil && groupAggregates[k.name] != nil && g.percent(35):
		from = groupAggregates[k.name]
	}
	call, _ := g.fill(g.choose(from, s), g.column(s).kind, s, g.IntN(2))
	// min and max keep either of two equal values, and our sum of negative zeros may have either sign.
	picks := strings.HasPrefix(call.String(), "m") || k.name == "real" || k.name == "float"
	if g.percent(18) {
		s = s.only(func(c column) bool { return !c.computed }) // FILTER cannot hold an aggregate
		call = form("{}{}", call, optional(" filter (where {})", g.condition(s, 0)))
	}
	if window != nil {
		call = form("{} over ({})", call, window)
	}
	if call = form(format, call); picks {
		call = k.settled(call)
	}
	if k.name == "decimal" || k.name == "char" {
		call = form("({})::"+k.sql, call)
	}
	return column{sql: form("({})", call), kind: k, computed: true}
}

// aggregateKind is the first of the wanted kinds that an aggregate can give, or else any that one can.
func (g *generator) aggregateKind(s scope, wanted []*kind) *kind {
	for _, k := range append(slices.Clone(wanted), kindNamed(g.oneOf("bigint", "numeric", g.column(s).kind.name, g.column(s).kind.name))) {
		if aggregates[k.name] != nil {
			return k
		}
	}
	return kindNamed("bigint")
}

// grouped gives GROUP BY and HAVING, and what can be read of the groups.
func (g *generator) grouped(s scope, wanted []*kind) (*phrase, scope) {
	groups := scope{outer: s.outer}
	clause, sets := word(" group by ()"), g.percent(18)
	var keys []*phrase
	for range pick(g.dice, []int{0, 1, 1, 1, 2, 2, 3}) {
		key := g.key(s)
		if sets { // PostgreSQL 15 may simplify an expression before it sees that it is a set's key
			key = g.column(s)
		}
		keys = append(keys, key.sql)
		groups.columns = append(groups.columns, column{sql: key.kind.settled(key.sql), kind: key.kind, computed: key.computed})
	}
	switch {
	case len(keys) == 0:
	case sets:
		clause = form(" group by {}", g.groupingSets(keys))
		groups.columns = append(groups.columns, column{sql: form("grouping({})", list(keys)), kind: integer, computed: true})
	default:
		clause, groups.unique = form(" group by {}", list(keys)), keys
	}
	for i := range g.between(1, 3) {
		groups.columns = append(groups.columns, g.aggregate(g.aggregateKind(s, wanted[min(i, len(wanted)):]), s, nil))
	}
	if g.percent(25) {
		clause = form("{}{}", clause, optional(" having {}", g.condition(groups, 1)))
	}
	return clause, groups
}

func (g *generator) groupingSets(keys []*phrase) *phrase {
	switch g.IntN(4) {
	case 0:
		return form("rollup ({})", list(keys))
	case 1:
		return form("cube ({})", list(keys))
	case 2:
		return form("{}, rollup ({})", keys[0], list(keys))
	}
	return form("grouping sets (({}), ({}), "+g.oneOf("()", "(), ()")+")", list(keys), pick(g.dice, keys))
}
