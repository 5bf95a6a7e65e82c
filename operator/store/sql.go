package store

import (
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/render"
)

// ErrClosed is what a store, a snapshot or a stream gives once it is closed.
var ErrClosed = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "the database or its snapshot has been closed")

// List writes each of items, with commas between.
func List[T any](items []T, write func(T) string) string {
	terms := make([]string, len(items))
	for i, item := range items {
		terms[i] = write(item)
	}
	return strings.Join(terms, ", ")
}

// Names writes the names of columns as a list.
func Names(columns []Column) string {
	return List(columns, func(c Column) string { return render.Quote(c.Name) })
}

// Unreadable is the error for a value that another program stored and that its column's type does not have.
func Unreadable(table string, c Column, cause string) *pgerr.Error {
	where := "computed from"
	if c.Name != "" {
		where = "in column " + render.Quote(c.Name) + " of"
	}
	e := pgerr.New(pgerr.DataException, "a value %s table %s cannot be read as %s", where, render.Quote(table), c.Type)
	e.Table, e.Column, e.Detail = table, c.Name, cause
	e.Hint = "Another program wrote it. Correct or delete it in the store."
	return e
}

// Standard is the part of a Writer whose SQL is the same in every store.
type Standard struct {
	Dialect render.Dialect
	Exec    func(sql string) error
}

// Alter runs ALTER TABLE.
func (s Standard) Alter(table, action string) error {
	return s.Exec("ALTER TABLE " + s.Dialect.Table(table) + " " + action)
}

// RenameTable implements Writer.
func (s Standard) RenameTable(from, to string) error {
	return s.Alter(from, "RENAME TO "+render.Quote(to))
}

// DropTable implements Writer.
func (s Standard) DropTable(name string) error {
	return s.Exec("DROP TABLE IF EXISTS " + s.Dialect.Table(name))
}

// RenameColumn implements Writer.
func (s Standard) RenameColumn(table, from, to string) error {
	return s.Alter(table, "RENAME COLUMN "+render.Quote(from)+" TO "+render.Quote(to))
}

// DropColumn implements Writer.
func (s Standard) DropColumn(table, name string) error {
	return s.Alter(table, "DROP COLUMN "+render.Quote(name))
}

// CreateIndex implements Writer.
func (s Standard) CreateIndex(table string, x Index) error {
	return s.CreateIndexOn(table, x, func(c IndexColumn) string { return render.Quote(c.Name) })
}

// CreateIndexOn is CreateIndex for a store that says what is indexed for each column.
func (s Standard) CreateIndexOn(table string, x Index, term func(IndexColumn) string) error {
	create := "CREATE INDEX "
	if x.Unique {
		create = "CREATE UNIQUE INDEX "
	}
	columns := List(x.Columns, func(c IndexColumn) string {
		if c.Descending {
			return term(c) + " DESC"
		}
		return term(c)
	})
	return s.Exec(create + render.Quote(x.Name) + " ON " + s.Dialect.Table(table) + " (" + columns + ")")
}

// DropIndex implements Writer.
func (s Standard) DropIndex(name string) error {
	return s.Exec("DROP INDEX IF EXISTS " + s.Dialect.Table(name))
}
