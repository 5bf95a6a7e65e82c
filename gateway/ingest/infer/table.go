// Package infer relates JSON records to a table: which column a key feeds, what a value
// becomes there, and what the table lacks. It never changes a value to make it fit.
package infer

import (
	"slices"
	"strings"
	"unicode"

	"tributary/dialect/identifier"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/internal/ceiling"
)

// maxColumns is how wide arriving data may make a table. A PostgreSQL store's page holds a row of so many numbers.
const maxColumns = ceiling.InferredColumns

// The columns that a new table starts with.
const (
	rowID           = "row_id"
	insertTimestamp = "insert_timestamp"
	tsdName         = "tsd_name"
	tsdID           = "tsd_id"
	timestamp       = "timestamp"
)

// reserved are the names that mean something else in any table.
var reserved = []string{rowID, insertTimestamp, tsdName, tsdID, "_cluster", "_node", "ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}

// Name makes a name of any text: in lower case, with _ for all but letters and digits.
func Name(text string) string {
	name := strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) {
			return unicode.ToLower(c)
		}
		return '_'
	}, text)
	if name == "" {
		return "_"
	}
	return identifier.Clip(name, identifier.MaxBytes)
}

// NewTable is a table with the fixed columns only and no generation yet. taken says which names its index may not have.
func NewTable(database, name string, taken func(string) bool) *schema.Table {
	t := &schema.Table{Database: database, Name: name}
	for _, c := range []schema.Column{
		{Name: rowID, Type: types.Int8, NotNull: true, Serial: schema.SerialType},
		{Name: insertTimestamp, Type: types.Timestamp},
		{Name: tsdName, Type: types.Type{Kind: types.KindBpchar, Sized: true, Size: 3}},
		{Name: tsdID, Type: types.Int8},
		{Name: timestamp, Type: types.Timestamp},
	} {
		c.ID = t.NewColumnID(c.Name)
		t.Columns = append(t.Columns, c)
	}
	const suffix = "_timestamp_idx"
	t.Indexes = []schema.Index{{
		Name:    schema.FreeName(identifier.Clip(name, identifier.MaxBytes-len(suffix))+suffix, func(index string) bool { return index == name || taken(index) }),
		Columns: []schema.IndexColumn{{ID: t.Columns[t.Named(timestamp)].ID}},
	}}
	return t
}

// addColumn adds the column for a key. Its ID follows from the key, so sites that meet the same key at once agree.
func addColumn(t *schema.Table, key string, of types.Type) {
	name := schema.FreeName(Name(key), func(name string) bool { return t.Named(name) >= 0 || slices.Contains(reserved, name) })
	t.Columns = append(t.Columns, schema.Column{ID: t.NewColumnID(key), Name: name, Type: of, Key: &key})
}

func isMoment(t types.Type) bool { return t.Is(types.KindTimestamp, types.KindTimestamptz) }

// numbered reports whether the operator fills the column where a row leaves it NULL.
func numbered(c schema.Column) bool {
	return c.Serial != "" || c.Name == tsdName && c.Type.IsString() || c.Name == tsdID && c.Type.IsInteger()
}

// isSystem reports whether a column tells of a row's storing, so that no key may feed it.
func isSystem(c schema.Column) bool {
	return c.Name == insertTimestamp && isMoment(c.Type) || numbered(c) && slices.Contains(reserved, c.Name)
}
