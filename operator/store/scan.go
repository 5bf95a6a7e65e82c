package store

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Whole lists the columns of a whole row.
func (t Table) Whole() []Column {
	return append(slices.Clip(t.Columns), Column{Name: RowColumn, Type: types.Int8})
}

// Scan is the tree that reads t's whole rows.
func (t Table) Scan() *tree.Rel {
	scan := &tree.Rel{Op: tree.Scan, Table: &tree.TableRef{Name: t.Name}}
	for i, c := range t.Whole() {
		scan.Columns = append(scan.Columns, tree.Column{ID: tree.ColumnID(i + 1), Name: c.Name, Type: c.Type})
		scan.Attrs = append(scan.Attrs, tree.Attr{ID: tree.AttrID(c.Name)})
	}
	return scan
}

// Collect runs a query whose result is small, in UTC.
func Collect(r Reader, q *tree.Rel) ([]rows.Row, error) {
	stream, _, err := r.Query(q, datetime.UTC)
	if err != nil {
		return nil, err
	}
	return rows.Collect(stream)
}
