package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/querylog"
	"tributary/gateway/session"
	"tributary/gateway/settings"
	"tributary/ledger"
)

const (
	// longestQuery is in seconds.
	longestQuery = 300
	mostWarnings = 16
)

var (
	rowBound  = bound{"max_rows", 200, 10_000}
	byteBound = bound{"max_bytes", 64 << 10, 1 << 20}
	timeBound = bound{"timeout_seconds", 30, longestQuery}
)

type query struct {
	SQL      string `json:"sql" jsonschema:"One SELECT, VALUES, TABLE, SHOW or EXPLAIN, in PostgreSQL's dialect."`
	Database string `json:"database,omitempty" jsonschema:"The database of the tables that the query names. The default, postgres, will do for uns() and the tributary.* views."`
	Rows     int    `json:"max_rows,omitempty" jsonschema:"The most rows to give: 200 by default, at most 10000."`
	Bytes    int    `json:"max_bytes,omitempty" jsonschema:"The most bytes of rows to give, as JSON: 65536 by default, at most 1048576."`
	Seconds  int    `json:"timeout_seconds,omitempty" jsonschema:"When to cancel the query: after 30 by default, at most 300."`
	Subset   bool   `json:"subset,omitempty" jsonschema:"Leave out sites that cannot be reached, and name them in a warning, instead of failing."`
}

type result struct {
	Truncated bool        `json:"truncated" jsonschema:"True if the query has more rows than are given."`
	Warnings  []string    `json:"warnings,omitempty" jsonschema:"What to know before trusting the rows: why they were cut, or which sites were left out."`
	Columns   []column    `json:"columns"`
	Rows      [][]*string `json:"rows" jsonschema:"Each value is null, or the text that PostgreSQL prints, so that no digit is lost."`
}

var errFull = errors.New("the result has no more room")

func (c caller) runSQL(ctx context.Context, q query) (out result, err error) {
	var rowsErr, bytesErr, timeErr error
	q.Rows, rowsErr = rowBound.of(q.Rows)
	q.Bytes, bytesErr = byteBound.of(q.Bytes)
	q.Seconds, timeErr = timeBound.of(q.Seconds)
	if err := cmp.Or(rowsErr, bytesErr, timeErr, types.CheckEncoding(q.SQL), types.CheckEncoding(q.Database)); err != nil {
		return out, err
	}
	q.Database = cmp.Or(q.Database, ledger.DefaultDatabase)

	entry := &querylog.Statement{User: c.user, Database: fmt.Sprintf("%.*s", longestLine, q.Database), Text: q.SQL, Started: c.gateway.Now()}
	c.gateway.Statements.Begin(entry)
	defer func() { c.gateway.Statements.End(entry, c.gateway.Now(), int64(len(out.Rows)), err) }()
	defer pgerr.Recover(&err)

	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(q.Seconds)*time.Second, pgerr.From(context.DeadlineExceeded).
		WithHint("The limit was %d s. Narrow the query, or raise timeout_seconds (at most %d).", q.Seconds, timeBound.most))
	defer cancel()
	if err = c.fill(ctx, q, &out); err == nil {
		return out, nil
	}
	if pgerr.Is(err, pgerr.QueryCanceled) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	failure := *pgerr.From(err)
	if failure.Position > 0 {
		failure.Position = utf8.RuneCountInString(q.SQL[:min(failure.Position-1, len(q.SQL))]) + 1
	}
	return out, &failure
}

func (c caller) fill(ctx context.Context, q query, out *result) error {
	if found := c.gateway.Commands.Find(q.SQL); found != nil {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "%q is a command, and only a query may run here", found.Title()).
			WithHint("The views of schema tributary show the network's state.")
	}
	answer, err := c.gateway.Ask(ctx, session.Single{User: c.user, Database: q.Database, Text: q.SQL, ReadOnly: true, OnlyQuery: true,
		Settings: map[string]string{settings.Subset: strconv.FormatBool(q.Subset)},
		Notice: func(severity session.Severity, notice *pgerr.Error) {
			if len(out.Warnings) < mostWarnings {
				out.Warnings = append(out.Warnings, spelled(severity, notice))
			}
		}})
	if err != nil {
		return err
	}
	out.Columns, out.Rows = []column{}, [][]*string{}
	for _, field := range answer.Columns {
		out.Columns = append(out.Columns, column{Name: field.Name, Type: field.Type.String()})
	}
	full, room := rowBound, q.Bytes
	err = rows.Each(answer.Rows, func(chunk []rows.Row) error {
		for _, row := range chunk {
			if len(out.Rows) == q.Rows {
				return errFull
			}
			var cells []*string
			if cells, room = texts(answer, row, room); room < 0 {
				full = byteBound
				return errFull
			}
			out.Rows = append(out.Rows, cells)
		}
		return nil
	})
	if !errors.Is(err, errFull) {
		return err
	}
	out.Truncated = true
	out.Warnings = append(out.Warnings, fmt.Sprintf("The result is incomplete: %s cut it after %s. Aggregate, filter or select less, or raise %[1]s (at most %[3]d).",
		full.name, english.Plural(len(out.Rows), "row", ""), full.most))
	return nil
}

// texts prints a row, and gives the room that its JSON leaves. If that is negative, the row is not whole.
func texts(answer *session.Answer, row rows.Row, room int) (cells []*string, left int) {
	cells, left = make([]*string, len(row)), room-len("[]")
	for i, value := range row {
		if value.IsNull() {
			left -= len("null,")
			continue
		}
		text := string(types.AppendText(nil, answer.Columns[i].Type, value, answer.Types))
		if len(text) > left {
			return nil, -1
		}
		// It is counted as the library will spell it, which takes six bytes for a <. Any string can be spelt.
		sent, _ := json.Marshal(text)
		cells[i], left = &text, left-len(sent)-len(",")
	}
	return cells, left
}
