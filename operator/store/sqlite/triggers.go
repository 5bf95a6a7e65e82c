package sqlite

import (
	"tributary/dialect/identifier"
	"tributary/dialect/render"
	"tributary/dialect/types"
)

const triggerPrefix = "_tributary_watch_"

// ourTriggers lists those on a table, or on all if it is "".
func (w watcher) ourTriggers(table string) ([]string, error) {
	found, err := w.ask("SELECT name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB ?1 AND ?2 IN ('', tbl_name)", oneText,
		text(triggerPrefix+"*"), text(table))
	names := make([]string, len(found))
	for i, row := range found {
		names[i] = row[0].Str()
	}
	return names, err
}

func (w watcher) dropTriggers(table string) error {
	names, err := w.ourTriggers(table)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := w.exec("DROP TRIGGER " + render.Quote(name)); err != nil {
			return err
		}
	}
	return nil
}

// createTriggers makes other programs' writes unlist a table's ranges, unless they do already. It uses only built-in SQL.
func (w watcher) createTriggers(table string) error {
	if present, err := w.ourTriggers(table); err != nil || len(present) > 0 {
		return err
	}
	all := "DELETE FROM " + rangeBook + " WHERE name = " + identifier.SingleQuoted(table)
	holding := func(id string) string { return all + " AND last >= " + id + " AND first <= " + id + ";" }
	keys, err := w.keyTests(table)
	if err != nil {
		return err
	}
	// OR REPLACE removes the row that has the new one's key, and fires no trigger for that.
	var replaced string
	for _, test := range keys {
		if test == "" {
			replaced += all + ";"
		} else {
			replaced += holding("(SELECT " + rowColumn + " FROM " + render.Quote(table) + " AS t WHERE " + test + ")")
		}
	}
	before, after := holding("OLD."+rowColumn), holding("NEW."+rowColumn)
	for _, t := range []struct{ name, event, body string }{
		{"insert_", "AFTER INSERT", after},
		{"update_", "BEFORE UPDATE", before + after + replaced},
		{"delete_", "AFTER DELETE", before},
		{"replace_", "BEFORE INSERT", replaced},
	} {
		if t.body == "" {
			continue
		}
		if err := w.exec("CREATE TRIGGER " + render.Quote(triggerPrefix+t.name+table) + " " + t.event + " ON " + render.Quote(table) + " BEGIN " + t.body + " END"); err != nil {
			return err
		}
	}
	return nil
}

// keyTests gives for each unique index the condition that the row t has NEW's key, or "" if the index is partial or on an expression.
func (w watcher) keyTests(table string) ([]string, error) {
	found, err := w.ask(`SELECT l.seq, l.partial, c.name, c.coll FROM pragma_index_list(?) AS l, pragma_index_xinfo(l.name) AS c
		WHERE l."unique" AND c."key" ORDER BY l.seq`, []types.Type{types.Int8, types.Bool, types.Text, types.Text}, text(table))
	var tests []string
	for i, row := range found {
		if i == 0 || row[0] != found[i-1][0] {
			tests = append(tests, "1")
		}
		if test, column := &tests[len(tests)-1], render.Quote(row[2].Str()); row[1].Bool() || row[2].IsNull() {
			*test = ""
		} else if *test != "" {
			*test += " AND t." + column + " = NEW." + column + " COLLATE " + render.Quote(row[3].Str())
		}
	}
	return tests, err
}
