package store

import (
	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// OwnPrefix begins the name of every table that is bookkeeping.
const OwnPrefix = "_tributary_"

// ForeignReader reads what other programs have made in a database. Their tables have no RowColumn.
type ForeignReader interface {
	// Relations names the database's tables and views, be they ours or not.
	Relations() ([]string, error)
	// Describe gives nil if there is no such table or view.
	Describe(table string) (*Description, error)
	// QueryForeign is Query for such a table. If the store is Lax, q must do no more than read columns.
	QueryForeign(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error)
}

// Description is a table as the store defines it.
type Description struct {
	Columns []DescribedColumn
	// Keys are those that hold for all rows and for values as we compare them.
	Keys []Key
}

// DescribedColumn is a column under the name by which SQL finds it.
type DescribedColumn struct {
	Name string
	// Declared is the store's name for the type. Type is ours, if Known.
	Declared string
	Type     types.Type
	Known    bool
	NotNull  bool
}

// Key is a unique key.
type Key struct {
	Columns []string
	Primary bool
}

// KeysOf gathers rows of an index's name, whether it is the primary key, and one of its columns, which come index by index.
func KeysOf(listed []rows.Row) (keys []Key) {
	for i, row := range listed {
		if i == 0 || row[0].Str() != listed[i-1][0].Str() {
			keys = append(keys, Key{Primary: row[1].Bool()})
		}
		last := &keys[len(keys)-1]
		last.Columns = append(last.Columns, row[2].Str())
	}
	return keys
}

// Texts gives the first value of each row.
func Texts(found []rows.Row) []string {
	texts := make([]string, len(found))
	for i, row := range found {
		texts[i] = row[0].Str()
	}
	return texts
}
