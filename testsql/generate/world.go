package generate

import (
	"fmt"
	"slices"
	"strings"
)

// worldLength is how many statements in a row share their tables.
const worldLength = 500

// world is a database: tables, where their rows are, and views.
type world struct {
	seed uint64
	// extreme says that values include the least and the greatest, NaN and infinities.
	extreme bool
	tables  []*table
	views   []string
	// relations holds the tables and views, each as often as it should be read.
	relations []relation
}

type table struct {
	relation
	// partitioning is the end of a partition command, or empty.
	partitioning string
	indexes      []string
	// rows holds, for each cluster, rows as VALUES has them.
	rows [][]string
}

func newWorld(seed uint64, number, clusters int) *world {
	d := newDice(seed, forWorld, number)
	w := &world{seed: seed, extreme: d.percent(20)}
	// The sizes are far enough apart for one table to be sent to the clusters of another.
	for i, size := range []int{d.between(30, 50), d.between(12, 24), d.between(5, 9), d.between(3, 7), d.IntN(3)} {
		t := w.newTable(d, fmt.Sprint("t", i), size, clusters)
		if i == 0 && number%2 == 0 {
			t.indexEveryColumn(number / 2)
		}
		w.tables = append(w.tables, t)
		w.relations = append(w.relations, slices.Repeat([]relation{t.relation}, []int{7, 4, 4, 4, 1}[i])...)
	}
	for i := range 2 {
		g := w.generator(d)
		g.reads = 1
		q := g.query(nil, nil)
		view := relation{name: fmt.Sprint("v", i), fields: numbered(q.kinds)}
		w.views = append(w.views, fmt.Sprintf("create view %s(%s) as %s", view.name, fieldNames(view.fields), q.sql))
		w.relations = append(w.relations, view)
	}
	return w
}

func (w *world) value(d dice, k *kind) string {
	if w.extreme && d.percent(10) {
		return pick(d, k.extremes)
	}
	return pick(d, k.values)
}

func (w *world) newTable(d dice, name string, size, clusters int) *table {
	t := &table{relation: relation{name: name, fields: []field{{"id", integer}}, stored: true}, rows: make([][]string, clusters)}
	for _, k := range kinds {
		t.fields = append(t.fields, field{k.column, k})
		if k != plainJSON && d.percent(6) {
			t.indexes = append(t.indexes, k.column+d.oneOf("", "", ", id"))
		}
	}
	if d.percent(30) {
		t.partitioning = d.oneOf("ts", "tz") + " by " + d.oneOf("1 day", "1 week", "1 month", "1 year")
	}
	hosts := d.Perm(clusters)[:d.between(1, clusters)]
	if size > 10 && d.percent(50) {
		hosts = d.Perm(clusters)
	}
	nulls := pick(d, []int{5, 15, 30})
	for id := range size {
		cells := []string{fmt.Sprint(id)}
		for _, k := range kinds {
			if d.percent(nulls) {
				cells = append(cells, "null")
			} else {
				cells = append(cells, quoted(w.value(d, k)))
			}
		}
		host := pick(d, hosts)
		t.rows[host] = append(t.rows[host], "("+strings.Join(cells, ", ")+")")
	}
	return t
}

// indexEveryColumn lets an operator stop early for an order by any column, and skip through any column's values.
func (t *table) indexEveryColumn(turn int) {
	seconds := []string{"id", "id desc", "ts", "id", "tz desc", "k"}
	for i, k := range kinds {
		if second := seconds[(i+turn)%len(seconds)]; k != plainJSON && !strings.HasPrefix(second+" ", k.column+" ") {
			t.indexes = append(t.indexes, k.column+", "+second)
		}
	}
	t.indexes = append(t.indexes, "id")
}

// definition is the SQL that makes the world in a database, which is PostgreSQL's if there are no clusters.
func (w *world) definition(database string, clusters []string) (statements []string) {
	for _, t := range w.tables {
		columns := make([]string, len(t.fields))
		for i, f := range t.fields {
			columns[i] = f.name + " " + f.kind.sql
		}
		statements = append(statements, fmt.Sprintf("create table %s (%s)", t.name, strings.Join(columns, ", ")))
		if len(clusters) > 0 {
			if t.partitioning != "" {
				statements = append(statements, fmt.Sprintf("partition %s %s using %s", database, t.name, t.partitioning))
			}
			for _, index := range t.indexes {
				statements = append(statements, fmt.Sprintf("create index on %s (%s)", t.name, index))
			}
		}
		statements = append(statements, t.inserts(clusters)...)
	}
	return append(statements, w.views...)
}

func (t *table) inserts(clusters []string) (statements []string) {
	for i, rows := range t.rows {
		if len(rows) == 0 {
			continue
		}
		if len(clusters) > 0 {
			statements = append(statements, "set tributary.cluster = "+clusters[i])
		}
		statements = append(statements, "insert into "+t.name+" values "+strings.Join(rows, ", "))
	}
	return statements
}
