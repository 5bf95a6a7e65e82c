package sqlite

import (
	"math"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
)

// One statement for all the rows costs more to start than one for each, and pays from these counts on.
const minAppended, minFed = 16, 1024

// Insert says OR FAIL, as no statement need be undone: a failed transaction is given up whole.
func (w *writer) Insert(t store.Table, chunk []rows.Row) error {
	if len(chunk) >= minAppended && len(t.Columns) > 0 && consecutive(chunk) {
		if done, err := w.appendRows(t, chunk); done || err != nil {
			return err
		}
	}
	if len(chunk) >= minFed {
		return w.feed(t.Name, t.Whole(), chunk)
	}
	return w.insertEach("FAIL", t, chunk)
}

func (w *writer) Put(t store.Table, row rows.Row) error {
	return w.insertEach("REPLACE", t, []rows.Row{row})
}

func identity(row rows.Row) int64 { return row[len(row)-1].Int() }

func consecutive(chunk []rows.Row) bool {
	first := identity(chunk[0])
	for i, row := range chunk {
		if identity(row) != first+int64(i) {
			return false
		}
	}
	return first > 0 && first <= math.MaxInt64-int64(len(chunk))
}

// appendRows has SQLite count out consecutive identities itself, if they follow all that the table has. A statement
// that names them looks each one up, and copies every page that it changes to a journal in case one is no integer.
// The table's counter, which numbers other programs' rows, is borrowed for that.
func (w *writer) appendRows(t store.Table, chunk []rows.Row) (done bool, err error) {
	first, last := identity(chunk[0]), identity(chunk[len(chunk)-1])
	var counter, place int64
	var follows bool
	find := "SELECT seq, rowid FROM sqlite_sequence WHERE name = ?1 AND NOT EXISTS (SELECT 1 FROM " +
		render.Quote(t.Name) + " WHERE " + render.Quote(store.RowColumn) + " >= ?2)"
	err = w.each(find, chunk[:1], func(stmt *driver.Stmt, _ rows.Row) (err error) {
		stmt.BindText(1, t.Name)
		stmt.BindInt64(2, first)
		if follows, err = stmt.Step(); follows {
			counter, place = stmt.ColumnInt64(0), stmt.ColumnInt64(1)
		}
		return err
	})
	if err != nil || !follows {
		return false, err
	}
	if err := w.setCounter(place, first-1); err != nil {
		return false, err
	}
	if err := w.feed(t.Name, t.Columns, chunk); err != nil {
		return false, err
	}
	if got := w.conn.LastInsertRowID(); got != last {
		return false, pgerr.New(pgerr.InternalError, "SQLite numbered a row of %q %d, not %d", t.Name, got, last)
	}
	return true, w.setCounter(place, max(counter, last))
}

func (w *writer) setCounter(place, to int64) error {
	return w.each("UPDATE sqlite_sequence SET seq = ? WHERE rowid = ?", []rows.Row{nil}, func(stmt *driver.Stmt, _ rows.Row) error {
		stmt.BindInt64(1, to)
		stmt.BindInt64(2, place)
		return runOnce(stmt)
	})
}

// feed inserts the first values of each row, all in one statement.
func (w *writer) feed(table string, columns []store.Column, chunk []rows.Row) error {
	sql, binders := insertInto("FAIL", table, columns)+driver.SelectFed(len(columns)), newBinders(columns)
	value := func(row, column int) driver.Datum { return binders[column].datum(chunk[row][column]) }
	return w.do(func() error { return w.conn.Feed(len(chunk), value, func() error { return w.conn.run(sql) }) })
}

func (w *writer) insertEach(onConflict string, t store.Table, chunk []rows.Row) error {
	columns := t.Whole()
	sql, binders := insertInto(onConflict, t.Name, columns)+"VALUES (?"+strings.Repeat(",?", len(columns)-1)+")", newBinders(columns)
	return w.each(sql, chunk, func(stmt *driver.Stmt, row rows.Row) error {
		for i, b := range binders {
			b.bind(stmt, i+1, row[i])
		}
		return runOnce(stmt)
	})
}

func insertInto(onConflict, table string, columns []store.Column) string {
	return "INSERT OR " + onConflict + " INTO " + render.Quote(table) + " (" + store.Names(columns) + ") "
}

func newBinders(columns []store.Column) []*binder {
	binders := make([]*binder, len(columns))
	for i, c := range columns {
		binders[i] = newBinder(c.Type)
	}
	return binders
}
