package sqlite

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	dialect "tributary/dialect/sqlite"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
	"tributary/operator/store/sqlite/tidy"
)

var byRow = " WHERE " + render.Quote(store.RowColumn) + " = ?"

type writer struct {
	*session
	store.Standard
}

func (w *writer) Delete(t store.Table, ids []int64) ([]rows.Row, error) {
	keys, seen := make([]rows.Row, 0, len(ids)), make(map[int64]bool, len(ids))
	for _, id := range ids {
		if !seen[id] {
			seen[id], keys = true, append(keys, rows.Row{types.NewInt(id)})
		}
	}
	found, err := w.Find(t, []int{len(t.Columns)}, keys)
	if err != nil {
		return nil, err
	}
	return found, w.each("DELETE FROM "+render.Quote(t.Name)+byRow, keys, func(stmt *driver.Stmt, key rows.Row) error {
		stmt.BindInt64(1, key[0].Int())
		return runOnce(stmt)
	})
}

func (w *writer) Clear(table string) error { return w.exec("DELETE FROM " + render.Quote(table)) }

func (w *writer) Taken(name string) (taken bool, err error) {
	if strings.HasPrefix(strings.ToLower(name), "sqlite_") {
		return true, nil
	}
	const sql = "SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE"
	err = w.each(sql, []rows.Row{nil}, func(stmt *driver.Stmt, _ rows.Row) (err error) {
		stmt.BindText(1, name)
		taken, err = stmt.Step()
		return err
	})
	return taken, err
}

func definition(c store.Column, defaulted bool) string {
	sql := strings.TrimSpace(render.Quote(c.Name) + " " + dialect.ColumnType(c.Type))
	if defaulted {
		sql += " DEFAULT " + tidy.Omitted
	}
	return sql
}

// execWith runs a statement that has one parameter.
func (w *writer) execWith(sql string, t types.Type, v types.Value) error {
	return w.each(sql, []rows.Row{{v}}, func(stmt *driver.Stmt, row rows.Row) error {
		newBinder(t).bind(stmt, 1, row[0])
		return runOnce(stmt)
	})
}

func (w *writer) CreateTable(t store.Table) error {
	columns := store.List(t.Whole(), func(c store.Column) string { return definition(c, slices.Contains(t.Defaulted, c.Name)) })
	if err := w.exec("CREATE TABLE " + render.Quote(t.Name) + " (" + columns + " PRIMARY KEY AUTOINCREMENT)"); err != nil {
		return err
	}
	preset := "INSERT INTO sqlite_sequence (name, seq) VALUES (?, " + strconv.FormatInt(store.ForeignRows, 10) + ")"
	return w.execWith(preset, types.Text, types.NewStr(t.Name))
}

// AddColumn writes missing into the rows: a DEFAULT could not be taken away again, nor spell every float.
func (w *writer) AddColumn(table string, c store.Column, missing types.Value) error {
	return w.addColumn(table, c, missing, !missing.IsNull())
}

func (w *writer) addColumn(table string, c store.Column, missing types.Value, defaulted bool) error {
	if err := w.Alter(table, "ADD COLUMN "+definition(c, defaulted)); err != nil || !defaulted {
		return err
	}
	return w.execWith("UPDATE "+render.Quote(table)+" SET "+render.Quote(c.Name)+" = ?", c.Type, missing)
}

// RetypeColumn moves the values to a new column, as SQLite can neither change a column's affinity nor cast as PostgreSQL does.
func (w *writer) RetypeColumn(table string, c store.Column, to types.Type) error {
	if dialect.SameForm(c.Type, to) {
		return nil
	}
	cast := types.Caster(c.Type, to, false)
	if cast == nil {
		return pgerr.New(pgerr.CannotCoerce, "cannot cast type %s to %s", c.Type, to)
	}
	// No other column has so long a name.
	fresh, b := store.Column{Name: strings.Repeat("_", 64), Type: to}, newBinder(to)
	defaults, err := w.ask("SELECT 1 FROM pragma_table_info(?) WHERE name = ? AND dflt_value NOT NULL", oneNumber, text(table), text(c.Name))
	if err != nil {
		return err
	}
	if err := w.addColumn(table, fresh, types.Null, len(defaults) > 0); err != nil {
		return err
	}
	update := "UPDATE " + render.Quote(table) + " SET " + render.Quote(fresh.Name) + " = ?" + byRow
	err = w.eachValue(table, c, func(chunk []rows.Row) error {
		return w.each(update, chunk, func(stmt *driver.Stmt, row rows.Row) error {
			v, err := cast(row[0], types.Context{Zone: datetime.UTC})
			if err != nil {
				return err
			}
			b.bind(stmt, 1, v)
			stmt.BindInt64(2, row[1].Int())
			return runOnce(stmt)
		})
	})
	if err == nil {
		err = w.DropColumn(table, c.Name)
	}
	if err != nil {
		return err
	}
	return w.RenameColumn(table, fresh.Name, c.Name)
}

// eachValue visits a column's values that are not NULL, each with its row's identity.
// No query is running during a visit, which may therefore change the table.
func (w *writer) eachValue(table string, c store.Column, visit func([]rows.Row) error) error {
	scan := store.Table{Name: table, Columns: []store.Column{c}}.Scan()
	value, id := scan.Columns[0].Ref(), scan.Columns[1].Ref()
	for after := tree.Test(tree.OpGe, id, tree.Int8(math.MinInt64)); ; {
		q := scan.Filtered(after, tree.Not(tree.IsNull(value))).Sorted([]tree.SortKey{{Expr: id}}).Limited(tree.Int8(rows.ChunkSize), nil)
		chunk, err := store.Collect(w, q)
		if err != nil || len(chunk) == 0 {
			return err
		}
		if err := visit(chunk); err != nil {
			return err
		}
		after = tree.Test(tree.OpGt, id, tree.Const(types.Int8, chunk[len(chunk)-1][1]))
	}
}

func (w *writer) CreateIndex(table string, x store.Index) error {
	return w.CreateIndexOn(table, x, func(c store.IndexColumn) string { return keyTerm(render.Quote(c.Name), c.Type) })
}

// keyTerm is what an index holds of a value. A numeric without a fixed scale loses the zeros that end its fraction.
func keyTerm(value string, t types.Type) string {
	if !t.Equal(types.Numeric) {
		return value
	}
	return "(CASE WHEN instr(" + value + ", '.') THEN rtrim(rtrim(" + value + ", '0'), '.') ELSE " + value + " END)"
}
