package command

import (
	"context"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// Table is a call whose reply is rows that fit in memory.
func Table(columns []types.Field, run func(ctx context.Context) ([]rows.Row, error)) Call {
	return Call{Columns: columns, Run: func(ctx context.Context) (rows.Reader, error) {
		reply, err := run(ctx)
		if err != nil {
			return nil, err
		}
		return rows.Of(reply...), nil
	}}
}

// Cell is a call whose reply is one bare value, in a column of that name.
func Cell(column string, media Media, run func(ctx context.Context) (string, error)) Call {
	call := Table(TextColumns(column), func(ctx context.Context) ([]rows.Row, error) {
		value, err := run(ctx)
		return []rows.Row{TextRow(value)}, err
	})
	call.Media = media
	return call
}

// Act is a call that changes something, and replies with a line that says what it did.
func Act(run func(ctx context.Context) (string, error)) Call {
	return Cell("result", PlainText, run).Changing()
}

// Changing is the call, marked as having an effect.
func (c Call) Changing() Call {
	c.Changes = true
	return c
}

// TextColumns are columns of type text.
func TextColumns(names ...string) []types.Field { return columnsOf(types.Text, names) }

// CountColumns are columns of bigints.
func CountColumns(names ...string) []types.Field { return columnsOf(types.Int8, names) }

func columnsOf(t types.Type, names []string) []types.Field {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: t}
	}
	return columns
}

// TextRow is a row of texts.
func TextRow(cells ...string) rows.Row {
	row := make(rows.Row, len(cells))
	for i, cell := range cells {
		row[i] = types.NewStr(cell)
	}
	return row
}
