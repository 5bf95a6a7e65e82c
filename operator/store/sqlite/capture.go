package sqlite

import (
	"fmt"
	"strings"

	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
	"tributary/operator/store/sqlite/tidy"
)

func captureName(c store.Captured, kind string) string {
	return fmt.Sprintf("%scapture_%s_%d", store.OwnPrefix, kind, c.Segment)
}

// entering is the statement that enters an identity in the book, for each row that a FROM clause may add.
func entering(c store.Captured, identity string, touch store.Touch) string {
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT %d, %d, %s, %d",
		store.CapturedBook.Name, store.Names(store.CapturedBook.Columns), c.Table, c.Segment, identity, touch)
}

// captureTriggers note identities and no values, so it does not matter how often a guard writes a row again, nor which trigger fires first.
func captureTriggers(c store.Captured) []trigger {
	// OR REPLACE removes the row that has the new one's key, and fires no trigger for that.
	var replaced []string
	for _, key := range c.Keys {
		tests := make([]string, len(key))
		for i, column := range key {
			name := render.Quote(column.Name)
			tests[i] = keyTerm("t."+name, column.Type) + " = " + keyTerm("NEW."+name, column.Type)
		}
		replaced = append(replaced, entering(c, "t."+rowColumn, store.Challenged)+" FROM "+render.Quote(c.Name)+" AS t WHERE "+strings.Join(tests, " AND "))
	}
	before, after, refuseIf := "OLD."+rowColumn, "NEW."+rowColumn, "SELECT "+tidy.Refuse(store.IdentityIsOurs)+" WHERE "
	return []trigger{
		{"insert", "AFTER INSERT", []string{fmt.Sprintf("%s%s < %d", refuseIf, after, store.ForeignRows), entering(c, after, store.Written)}},
		{"update", "BEFORE UPDATE", append([]string{refuseIf + after + " IS NOT " + before}, replaced...)},
		{"updated", "AFTER UPDATE", []string{entering(c, after, store.Written)}},
		{"delete", "AFTER DELETE", []string{entering(c, before, store.Deleted)}},
		{"replace", "BEFORE INSERT", replaced},
	}
}

func (w *writer) Capture(c store.Captured) error {
	var statements []string
	for _, t := range captureTriggers(c) {
		if len(t.body) > 0 {
			statements = append(statements, createTrigger(captureName(c, t.kind), t.event, c.Name, t.body))
		}
	}
	if err := w.Release(c); err != nil {
		return err
	}
	return w.execAll(statements...)
}

func (w *writer) Release(c store.Captured) error {
	var statements []string
	for _, t := range captureTriggers(c) {
		statements = append(statements, "DROP TRIGGER IF EXISTS "+captureName(c, t.kind))
	}
	return w.execAll(statements...)
}

func (w *writer) CaptureStrays(c store.Captured, first, last int64) error {
	_, err := w.ask(entering(c, rowColumn, store.Written)+" FROM "+render.Quote(c.Name)+" WHERE "+rowColumn+" < ? OR "+rowColumn+" > ?", nil, number(first), number(last))
	return err
}

func (w watcher) Renumber(table string, from, to []int64) error {
	pairs := make([]rows.Row, len(from))
	for i := range pairs {
		pairs[i] = rows.Row{types.NewInt(to[i]), types.NewInt(from[i])}
	}
	if err := w.touch(table, 2*len(pairs), func(i int) int64 { return pairs[i/2][i%2].Int() }); err != nil {
		return err
	}
	return w.each("UPDATE "+render.Quote(table)+" SET "+rowColumn+" = ?"+byRow, pairs, func(stmt *driver.Stmt, pair rows.Row) error {
		stmt.BindInt64(1, pair[0].Int())
		stmt.BindInt64(2, pair[1].Int())
		return runOnce(stmt)
	})
}

func (w watcher) Salvage(t store.Table, ids []int64) ([]rows.Row, error) {
	read := func(ids []int64) ([]rows.Row, error) {
		keys := make([]rows.Row, len(ids))
		for i, id := range ids {
			keys[i] = rows.Row{types.NewInt(id)}
		}
		return w.Find(t, []int{len(t.Columns)}, keys)
	}
	return store.Salvager{Read: read, Captor: w, Table: t.Name}.Salvage(ids)
}

func (w watcher) SetApart(table string, id int64, column, reason string) error {
	keep := "INSERT INTO " + store.UnreadableBook.Name + " (" + store.Names(store.UnreadableBook.Columns) + ") SELECT ?, " +
		rowColumn + ", ?, " + render.Quote(column) + ", ? FROM " + render.Quote(table) + byRow
	if _, err := w.ask(keep, nil, text(table), text(column), text(reason), number(id)); err != nil {
		return err
	}
	if _, err := w.ask("UPDATE "+render.Quote(table)+" SET "+render.Quote(column)+" = NULL"+byRow, nil, number(id)); err != nil {
		return err
	}
	return w.touch(table, 1, func(int) int64 { return id })
}

func (w *writer) MoveSerial(guard, limit, start int64) error {
	_, err := w.ask("UPDATE "+serialBook+" SET last = ? WHERE id = ? AND last > ?", nil, number(start), number(guard), number(limit))
	return err
}
