package sqlite

import (
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
)

// rangeBook lists the ranges. They hold only while versionBook has the schema's version: another
// program that changes the schema may have removed our triggers, or changed rows without firing them.
const rangeBook, versionBook = "_tributary_ranges", "_tributary_schema"

var rangeBooks = []string{
	"CREATE TABLE IF NOT EXISTS " + rangeBook + " (id INTEGER PRIMARY KEY, name TEXT, first INTEGER, last INTEGER, note TEXT)",
	"CREATE INDEX IF NOT EXISTS " + rangeBook + "_idx ON " + rangeBook + " (name, last, first)",
	"CREATE TABLE IF NOT EXISTS " + versionBook + " (id INTEGER PRIMARY KEY, version INTEGER)",
}

var rowColumn = render.Quote(store.RowColumn)

// argument is the value of a parameter in our own SQL.
type argument = render.Param

func number(n int64) argument { return argument{Type: types.Int8, Value: types.NewInt(n)} }
func text(s string) argument  { return argument{Type: types.Text, Value: types.NewStr(s)} }

// ask runs a statement of our own, whose result is small and has these types.
func (s *session) ask(sql string, result []types.Type, args ...argument) (found []rows.Row, err error) {
	columns := make([]store.Column, len(result))
	for i, t := range result {
		columns[i].Type = t
	}
	d := newDecoder(rangeBook, columns)
	err = s.each(sql, []rows.Row{nil}, func(stmt *driver.Stmt, _ rows.Row) error {
		for i, arg := range args {
			newBinder(arg.Type).bind(stmt, i+1, arg.Value)
		}
		for {
			if more, err := stmt.Step(); err != nil || !more {
				return err
			}
			found = append(found, make(rows.Row, len(columns)))
			if err := d.read(stmt, found[len(found)-1]); err != nil {
				return err
			}
		}
	})
	return found, err
}

var (
	oneNumber    = []types.Type{types.Int8}
	threeNumbers = []types.Type{types.Int8, types.Int8, types.Int8}
	oneText      = []types.Type{types.Text}
)

func (s *session) schemaVersion() (int64, error) { return s.askNumber("PRAGMA schema_version") }

// vouchesFor reports whether we were the last to change the schema. A missing book says that we were not.
func (s *session) vouchesFor(version int64) bool {
	found, err := s.ask("SELECT version FROM "+versionBook, oneNumber)
	return err == nil && len(found) == 1 && found[0][0].Int() == version
}

// rangesFrom lists a table's ranges that end at or after an identity.
func (s *session) rangesFrom(table string, from int64) ([]store.Range, error) {
	found, err := s.ask("SELECT id, first, last FROM "+rangeBook+" WHERE name = ? AND last >= ? ORDER BY last", threeNumbers, text(table), number(from))
	ranges := make([]store.Range, len(found))
	for i, row := range found {
		ranges[i] = store.Range{ID: row[0].Int(), Span: store.Span{First: row[1].Int(), Last: row[2].Int()}}
	}
	return ranges, err
}

// Ranges implements store.RangeReader.
func (s *snapshot) Ranges(table string) ([]store.Range, error) {
	s.vouching.Do(func() {
		version, err := s.schemaVersion()
		s.vouched = err == nil && s.vouchesFor(version)
	})
	if !s.vouched {
		return nil, nil
	}
	return s.rangesFrom(table, store.Everything.First)
}

// Note implements store.RangeReader.
func (s *snapshot) Note(id int64) (string, error) {
	found, err := s.ask("SELECT note FROM "+rangeBook+" WHERE id = ?", oneText, number(id))
	if len(found) == 0 {
		return "", err
	}
	return found[0][0].Str(), err
}

// Survey implements store.RangeReader.
func (s *snapshot) Survey(table string, within store.Span, limit int64) (store.Span, int64, error) {
	found, err := s.ask("SELECT min(r), max(r), count(*) FROM (SELECT "+rowColumn+" AS r FROM "+render.Quote(table)+" NOT INDEXED WHERE "+
		rowColumn+" BETWEEN ? AND ? ORDER BY 1 LIMIT ?)", threeNumbers, number(within.First), number(within.Last), number(limit))
	if err != nil {
		return store.Span{}, 0, err
	}
	return store.Span{First: found[0][0].Int(), Last: found[0][1].Int()}, found[0][2].Int(), nil
}
