package console

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/session"
	"tributary/planner/plan"
)

const (
	// mostRows bounds each result. One more is asked for, to learn whether it is cut.
	mostRows  = 10_000
	rowsAsked = mostRows + 1
	// mostBytes bounds the columns and rows of all results together, as JSON.
	mostBytes   = 4 << 20
	mostNotices = 100
	// longestLine bounds each line of a message, which may quote a value of any length.
	longestLine = 2000
)

// answer is a session's client. It holds only the results of statements that ran to their end.
type answer struct {
	Results []result `json:"results"`
	Notices []notice `json:"notices"`
	// MoreNotices counts those that were left out.
	MoreNotices int          `json:"moreNotices"`
	Error       *pgerr.Error `json:"error"`

	types   func() types.Context
	current result
	room    int
}

type result struct {
	Tag string `json:"tag"`
	// Columns is nil for a statement that gives no rows.
	Columns json.RawMessage `json:"columns"`
	// Rows are arrays of null or the text that PostgreSQL prints, as a JavaScript number would lose digits.
	Rows []json.RawMessage `json:"rows"`
	// Cut is "rows" or "bytes" if that bound left rows out.
	Cut string `json:"cut,omitempty"`
	// Fetches is set by EXPLAIN ANALYZE, and counts from 0.
	Fetches map[int][]plan.Report `json:"fetches,omitempty"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type notice struct {
	Severity session.Severity `json:"severity"`
	*pgerr.Error
}

func newAnswer() *answer { return &answer{Results: []result{}, Notices: []notice{}, room: mostBytes} }

// take charges JSON to the answer's room, and cuts the result if there is too little.
func (a *answer) take(size int) bool {
	if size > a.room {
		a.current.Cut = "bytes"
		return false
	}
	a.room -= size
	return true
}

func (a *answer) Describe(shape session.Shape) {
	columns := make([]column, len(shape.Columns))
	for i, field := range shape.Columns {
		columns[i] = column{field.Name, field.Type.String()}
	}
	spelt, _ := json.Marshal(columns) // any string can be spelt
	if a.take(len(spelt)) {
		a.current.Columns, a.current.Rows = spelt, []json.RawMessage{}
	}
}

// Rows drops what does not fit. To fail would roll back a write that was asked for.
func (a *answer) Rows(shape session.Shape, chunk []rows.Row) error {
	printing := a.types()
	for _, row := range chunk {
		if len(a.current.Rows) == mostRows {
			a.current.Cut = "rows"
		}
		if a.current.Cut != "" {
			break
		}
		a.addRow(shape, row, printing)
	}
	return nil
}

func (a *answer) addRow(shape session.Shape, row rows.Row, printing types.Context) {
	cells, size := make([]*string, len(row)), 0
	for i, value := range row {
		if value.IsNull() {
			continue
		}
		text := types.Format(shape.Columns[i].Type, value, printing)
		if cells[i], size = &text, size+len(text); size > a.room {
			a.current.Cut = "bytes"
			return
		}
	}
	spelt, _ := json.Marshal(cells) // any string can be spelt
	if a.take(len(spelt)) {
		a.current.Rows = append(a.current.Rows, spelt)
	}
}

func (a *answer) analyzed(analysis *plan.Analysis) { a.current.Fetches = analysis.Fetches }

func (a *answer) Complete(tag string) {
	a.current.Tag = tag
	a.Results, a.current = append(a.Results, a.current), result{}
}

func (a *answer) Notice(severity session.Severity, message *pgerr.Error) {
	if len(a.Notices) >= mostNotices {
		a.MoreNotices++
		return
	}
	a.Notices = append(a.Notices, notice{severity, brief(message)})
}

// warn adds a warning of the console's own, which no number of notices keeps out.
func (a *answer) warn(message *pgerr.Error) {
	a.Notices = append(a.Notices, notice{session.Warning, message})
}

var errCopy = pgerr.New(pgerr.FeatureNotSupported, "COPY cannot run in the console").WithHint(`Use psql's \copy, or tributary load.`)

func (*answer) CopyIn(context.Context, bool, int) (io.Reader, error) { return nil, errCopy }

func (*answer) CopyOut(bool, int) (io.WriteCloser, error) { return nil, errCopy }

func brief(whole *pgerr.Error) *pgerr.Error {
	e := *whole
	for _, line := range []*string{&e.Message, &e.Detail, &e.Hint, &e.Where} {
		if len(*line) > longestLine {
			*line = strings.ToValidUTF8((*line)[:longestLine], "") + " …"
		}
	}
	return &e
}
