package generate

import (
	"fmt"
	"slices"
)

// distances holds, by a sort key's kind, how far a RANGE frame may reach. Plain numerics are left out, as the long ones are refused.
var distances = map[string][]string{
	"int": {"0", "1", "3"}, "smallint": {"1"}, "bigint": {"2"}, "decimal": {"1", "0.1"}, "float": {"0.5"},
	"date": {"'1 day'"}, "timestamp": {"'12 hours'", "'1 mon'"}, "timestamptz": {"'2 hours'", "'1 day'"},
}

var (
	offsets   = templates(`<lag|lead>(<T>) ;; <lag|lead>(<T>, <0|2|-1>) ;; lag(<T>, 1, <T>) ;; <first_value|last_value>(<T>) ;; nth_value(<T>, 2)`)
	rankings  = map[string][]string{"bigint": {"rank()", "dense_rank()"}, "float": {"percent_rank()", "cume_dist()"}}
	countings = map[string][]string{"bigint": {"row_number()"}, "int": {"ntile(3)"}}
)

// window is a call over a window. One that tells peers apart is made only where the rows have a total order.
func (g *generator) window(s scope) column {
	s.outer, s.flat = nil, true
	partition := word("")
	if g.percent(60) {
		partition = optional("partition by {} ", list(several(g.between(1, 2), func() *phrase { return g.key(s).sql })))
	}
	key, total := g.key(s), s.unique != nil && g.percent(55)
	order, unit, reach := []*phrase{g.directed(key.sql)}, "groups", []string{"0", "1", "2"}
	switch {
	case total:
		order, unit = slices.Concat(order, s.unique), g.oneOf("rows", "rows", "groups")
	case distances[key.kind.name] != nil && g.percent(60):
		unit, reach = "range", distances[key.kind.name]
	}
	over := form("{}order by {}{}", partition, list(order), g.frame(unit, reach))
	switch roll := g.IntN(100); {
	case roll < 30:
		from, name := rankings, g.oneOf("bigint", "bigint", "float")
		if total {
			from, name = countings, g.oneOf("bigint", "bigint", "int")
		}
		return column{sql: form("("+pick(g.dice, from[name])+" over ({}))", over), kind: kindNamed(name), computed: true}
	case roll < 65 && total:
		k := g.column(s).kind
		call, _ := g.fill(pick(g.dice, offsets), k, s, 0)
		return column{sql: form("({} over ({}))", call, over), kind: k, computed: true}
	case roll >= 85:
		over = partition
	}
	return g.aggregate(g.aggregateKind(s, nil), s, over)
}

func (g *generator) frame(unit string, reach []string) *phrase {
	if g.percent(40) {
		return word("")
	}
	bounds := func() []string {
		return []string{"unbounded preceding", pick(g.dice, reach) + " preceding", "current row", pick(g.dice, reach) + " following", "unbounded following"}
	}
	start := g.IntN(4)
	frame := fmt.Sprintf(" %s between %s and %s", unit, bounds()[start], bounds()[g.between(max(start, 1), 4)])
	if g.percent(20) {
		return optional(frame+"{}", optional(" exclude "+g.oneOf("current row", "group", "ties")))
	}
	return optional(frame)
}
