package session

import (
	"context"
	"io"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// Client is the front door through which a session answers.
type Client interface {
	// Describe comes before the rows of each result of Query.
	Describe(shape Shape)
	Rows(shape Shape, chunk []rows.Row) error
	// Complete ends a statement. The tag is empty if there was none to run.
	Complete(tag string)
	Notice(severity Severity, notice *pgerr.Error)
	// CopyIn gives the data of a COPY FROM. Reading it fails once ctx has ended.
	CopyIn(ctx context.Context, binary bool, columns int) (io.Reader, error)
	// CopyOut takes the data of a COPY TO, a row to each write. It is closed only if all went well.
	CopyOut(binary bool, columns int) (io.WriteCloser, error)
}

// Severity is the level of a message that is no error.
type Severity string

// The levels of notices.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Shape describes a statement's result.
type Shape struct {
	// HasRows is true also of a query with no columns.
	HasRows bool
	Columns []types.Field
	// Origins has an element for each column, or none.
	Origins []plan.Origin
	Formats Formats
}

// Formats says which values are binary: none if it is empty, all alike if it has one element, else each by itself.
type Formats []bool

// Binary gives the format of the value at a position.
func (f Formats) Binary(i int) bool {
	if len(f) == 1 {
		return f[0]
	}
	return i < len(f) && f[i]
}

func textShape(names ...string) Shape {
	columns := make([]types.Field, len(names))
	for i, name := range names {
		columns[i] = types.Field{Name: name, Type: types.Text}
	}
	return Shape{HasRows: true, Columns: columns}
}
