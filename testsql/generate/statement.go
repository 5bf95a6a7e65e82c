package generate

import "fmt"

// statement is a query or a write, and the settings to run it with.
type statement struct {
	query
	settings string
	// target is the table that it writes to, if any.
	target *table
}

// sessionLength is how many statements in a row share their settings.
const sessionLength = 10

// endsEvery is how far apart the statements are that aim at an index.
const endsEvery = 12

func (w *world) statement(number int) statement {
	d := newDice(w.seed, forSession, number/sessionLength)
	zone := d.oneOf("UTC", "UTC", "America/New_York", "Europe/Berlin", "Asia/Kathmandu")
	s := statement{settings: fmt.Sprintf("set timezone = '%s'; set tributary.pushdown = %t", zone, d.percent(85))}
	g := w.generator(newDice(w.seed, forStatement, number))
	switch g.reads = pick(g.dice, []int{1, 1, 2, 2, 2, 3, 3, 4}); {
	case number%endsEvery == 0 && len(w.tables[0].indexes) > 0:
		s.query = g.ends(w.tables[0])
	case g.percent(1):
		s.target = pick(g.dice, w.tables)
		s.sql = g.write(s.target)
	case g.percent(1):
		from, _ := g.filteredFrom(nil)
		s.sql = form("select *{}", from)
	default:
		s.query = g.query(nil, nil)
	}
	return s
}

func (w *world) generator(d dice) *generator {
	return &generator{dice: d, world: w, relations: w.relations}
}

func (g *generator) write(t *table) *phrase {
	g.reads = g.IntN(2)
	s := t.as("x")
	where, returning := optional(" where {}", g.condition(s, 2)), word("")
	if g.percent(30) {
		returning = optional(" returning x.id, {}", g.key(s).sql)
	}
	if g.percent(35) {
		return form("delete from "+t.name+" x{}{}", where, returning)
	}
	var assignments []*phrase
	for _, i := range g.Perm(len(kinds))[:g.between(1, 3)] {
		assignments = append(assignments, form(kinds[i].column+" = {}", g.expr(kinds[i], s, 2)))
	}
	return form("update "+t.name+" x set {}{}{}", list(assignments), where, returning)
}
