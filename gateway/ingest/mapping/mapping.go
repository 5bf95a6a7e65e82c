// Package mapping turns messages into records for tables, as a topic's columns or a mapping policy say.
// It stores nothing and converts no value, which the ingest path does by the column's type.
// A mapping is compiled once, and any number of goroutines may then apply it.
package mapping

import (
	"fmt"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/ledger/lookup"
	"tributary/ledger/uns"
)

// Spec is a mapping as it is written.
type Spec struct {
	// Database and Table are each a name, or a text that starts with the word bring.
	Database string `json:"dbms,omitempty"`
	Table    string `json:"table,omitempty"`
	// Dynamic gives each topic a table of its own, in place of Table.
	Dynamic bool `json:"dynamic,omitempty"`
	// Readings is the key that holds a message's rows. Without it the message is the row.
	Readings string `json:"readings,omitempty"`
	// Columns are the row's own fields if there are none.
	Columns []Column `json:"columns,omitempty"`
}

// Mapping is a compiled Spec.
type Mapping struct {
	database, table name
	dynamic         bool
	readings        *lookup.Bring
	readingsKey     string
	columns         []column
	types           []types.Field
	broken          error
	// path is set in the copy of a dynamic mapping that is made for one topic.
	path uns.Path
}

// Broken is a mapping that refuses every message, in the place of one that cannot be compiled.
func Broken(err error) *Mapping { return &Mapping{broken: err} }

// Compile checks a mapping.
func Compile(s Spec) (*Mapping, error) {
	m := &Mapping{readingsKey: s.Readings, dynamic: s.Dynamic}
	var err error
	if m.database, err = compileName("dbms", s.Database); err != nil {
		return nil, err
	}
	if !s.Dynamic {
		if m.table, err = compileName("table", s.Table); err != nil {
			return nil, err
		}
	}
	if s.Readings != "" {
		if m.readings, err = compileKey(s.Readings); err != nil {
			return nil, err
		}
	}
	named := map[string]bool{}
	for _, written := range s.Columns {
		c, err := compileColumn(written)
		if err != nil {
			return nil, within(err, "column", written.Name)
		}
		if named[c.name] {
			return nil, pgerr.New(pgerr.DuplicateColumn, "column %q is mapped more than once", c.name)
		}
		named[c.name] = true
		m.columns = append(m.columns, c)
		if c.typed {
			m.types = append(m.types, types.Field{Name: c.name, Type: c.kind})
		}
	}
	return m, nil
}

// name is that of a database or a table: fixed, or brought from each message.
type name struct {
	what, text string
	bring      *lookup.Bring
}

func compileName(what, text string) (n name, err error) {
	n = name{what: what, text: text}
	switch {
	case text == "":
		err = invalid("the mapping names no %s", what)
	case IsBring(text):
		n.bring, err = compileBring(text)
	}
	return n, err
}

func (n name) of(message, reading lookup.Value) (string, error) {
	if n.bring == nil {
		return n.text, nil
	}
	v := n.bring.Value(message)
	if v.IsNull() {
		v = n.bring.Value(reading)
	}
	if v.Text() == "" || isObject(v) || isList(v) {
		return "", pgerr.New(pgerr.DataException, "the message has no name for its %s at %q", n.what, n.text)
	}
	return v.Text(), nil
}

func (n name) fixed() string {
	if n.bring != nil {
		return ""
	}
	return n.text
}

// IsBring reports whether a text is a bring expression, as opposed to a name or a constant.
func IsBring(text string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "bring")
	return found && strings.IndexAny(rest, " \t\r\n[.") == 0
}

// compileBring takes a text with or without the word bring.
func compileBring(text string) (*lookup.Bring, error) {
	if !IsBring(text) {
		text = "bring " + text
	}
	b, err := lookup.ParseBring(text, nil)
	if err == nil && b.Format() != lookup.Text {
		return nil, invalid("a mapping brings one value, and cannot use bring.%s", b.Format())
	}
	return b, err
}

// compileKey takes a key, or a path in brackets.
func compileKey(key string) (*lookup.Bring, error) {
	if !IsBring(key) && !strings.HasPrefix(key, "[") {
		key = "[" + key + "]"
	}
	return compileBring(key)
}

func isObject(v lookup.Value) bool { return !v.IsString() && v.JSON()[0] == '{' }
func isList(v lookup.Value) bool   { return !v.IsString() && v.JSON()[0] == '[' }

func invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// within says where in a mapping an error lies.
func within(err error, what, name string) error {
	e := *pgerr.From(err)
	e.Message, e.Position = fmt.Sprintf("%s %q: %s", what, name, e.Message), 0
	return &e
}
