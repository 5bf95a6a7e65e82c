package sqlite

import (
	"fmt"
	"strconv"
	"strings"

	"tributary/dialect/render"
	dialect "tributary/dialect/sqlite"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/tidy"
)

// Every connection parses every trigger, so those of a part are short. They pass a row through their logical
// table's bench, a table that is empty between statements and whose one trigger holds all the rules.
const (
	guardPrefix = store.OwnPrefix + "guard_"
	// serialBook has the last serial number that other programs got, for each guard.
	serialBook = store.OwnPrefix + "serials"
)

func benchOf(id int64) string { return guardPrefix + strconv.FormatInt(id, 10) }

// trigger is one of a part's, which fire for other programs only.
type trigger struct {
	kind, event string
	body        []string
}

func (t trigger) name(p store.Part) string { return fmt.Sprintf("%s%s_%d", guardPrefix, t.kind, p.ID) }

// partTriggers lists all that a part has for as long as it is guarded.
//
// A row that the bench has changed is first taken back and then written anew. So a key that clashes
// only in its stored form meets the statement's own OR IGNORE, OR REPLACE or OR FAIL, and no odd spelling stays.
func partTriggers(g store.Guard, p store.Part) []trigger {
	list := func(prefix string) string {
		return store.List(g.Columns, func(c store.GuardedColumn) string { return prefix + render.Quote(c.Name) })
	}
	table, names, slots := render.Quote(p.Name), list(""), tidy.Slots(len(g.Columns))
	benched := " FROM " + benchOf(g.ID) + " WHERE id = last_insert_rowid()"
	// The identity comes from the bench, as in a table named "new" NEW would mean each of its rows.
	ifChanged := " WHERE " + rowColumn + " = (SELECT identity" + benched + " AND changed)"
	examine := func(inserted int, then ...string) []string {
		body := []string{fmt.Sprintf("INSERT INTO %s (inserted, identity, %s) VALUES (%d, NEW.%s, %s)", benchOf(g.ID), slots, inserted, rowColumn, list("NEW."))}
		if p.Bounded >= 0 {
			body = append(body, "SELECT "+outOfRange(g.Columns[p.Bounded].Column, p, benched))
		}
		return append(body, then...)
	}
	return []trigger{
		{"insert", "AFTER INSERT", examine(1,
			"DELETE FROM "+table+ifChanged,
			"INSERT INTO "+table+" ("+names+", "+rowColumn+") SELECT "+slots+", identity"+benched+" AND changed",
			"DELETE FROM "+benchOf(g.ID))},
		{"update", "AFTER UPDATE", examine(0,
			"UPDATE "+table+" SET ("+names+") = ("+list("OLD.")+")"+ifChanged,
			"UPDATE "+table+" SET ("+names+") = (SELECT "+slots+benched+")"+ifChanged,
			"DELETE"+benched)},
	}
}

func outOfRange(c store.Column, p store.Part, benched string) string {
	write, slot := dialect.TextWriter(c.Type), tidy.Slot(p.Bounded)
	from, to := write(nil, p.From), write(nil, p.To)
	refusal := tidy.Refuse(fmt.Sprintf("this partition holds only rows with %s from %s and before %s; the base table takes any", render.Quote(c.Name), from, to))
	return fmt.Sprintf("%s%s AND (%s >= '%s' AND %[3]s < '%[5]s') IS NOT 1", refusal, benched, slot, from, to)
}

func (w *writer) Guard(g store.Guard, parts []store.Part) error {
	if len(g.Columns) == 0 {
		return nil
	}
	bench := benchOf(g.ID)
	present, err := w.Taken(bench)
	if err != nil {
		return err
	}
	var statements []string
	if !present {
		statements = []string{
			"CREATE TABLE IF NOT EXISTS " + serialBook + " (id INTEGER PRIMARY KEY, last INTEGER)",
			fmt.Sprintf("INSERT OR IGNORE INTO %s VALUES (%d, 0)", serialBook, g.ID),
			"CREATE TABLE " + bench + " (" + tidy.Columns(len(g.Columns)) + ")",
			createTrigger(bench+"_rules", "AFTER INSERT", bench, tidy.Rules(g, bench, serialBook)),
		}
	}
	for _, p := range parts {
		for _, t := range partTriggers(g, p) {
			statements = append(statements, createTrigger(t.name(p), t.event, p.Name, t.body))
		}
	}
	return w.execAll(statements...)
}

func createTrigger(name, event, table string, body []string) string {
	return "CREATE TRIGGER " + name + " " + event + " ON " + render.Quote(table) + " BEGIN\n" + strings.Join(body, ";\n") + ";\nEND"
}

func (w *writer) Unguard(g store.Guard, parts []store.Part) error {
	var statements []string
	for _, p := range parts {
		for _, t := range partTriggers(g, p) {
			statements = append(statements, "DROP TRIGGER IF EXISTS "+t.name(p))
		}
	}
	return w.execAll(append(statements, "DROP TABLE IF EXISTS "+benchOf(g.ID))...)
}

func (w *writer) DropGuard(id int64) error {
	if err := w.DropTable(benchOf(id)); err != nil {
		return err
	}
	if counts, err := w.Taken(serialBook); err != nil || !counts {
		return err
	}
	_, err := w.ask("DELETE FROM "+serialBook+" WHERE id = ?", nil, number(id))
	return err
}

func (w *writer) execAll(statements ...string) error {
	for _, sql := range statements {
		if err := w.exec(sql); err != nil {
			return err
		}
	}
	return nil
}
