package views

import (
	"context"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/querylog"
	"tributary/internal/journal"
)

func (n Node) errors() computed.Gathered {
	return computed.Gathered{Name: "errors", Columns: journal.Columns, Own: func(context.Context, computed.Asker) (rows.Reader, error) {
		return rows.Of(journal.Rows(n.Journal.Errors())...), nil
	}}
}

func (n Node) rejectedRows() computed.Gathered {
	return computed.Gathered{Name: "rejected_rows", Columns: rejected.Columns, Public: true, Own: func(ctx context.Context, a computed.Asker) (rows.Reader, error) {
		return n.Rejected.Rows(ctx, a.Sees), nil
	}}
}

func (n Node) queries() computed.Gathered {
	type statement = querylog.Statement
	all := columns[statement]{
		{"id", types.Int8, func(s statement) types.Value { return types.NewInt(s.ID) }},
		{"pid", types.Int4, func(s statement) types.Value { return nullIf(s.ProcessID == 0, types.NewInt(int64(s.ProcessID))) }},
		{"user_name", types.Text, func(s statement) types.Value { return text(s.User.Name) }},
		{"database", types.Text, func(s statement) types.Value { return text(s.Database) }},
		{"started", types.Timestamptz, func(s statement) types.Value { return moment(s.Started) }},
		{"duration", types.Interval, func(s statement) types.Value {
			if s.Ended.IsZero() {
				s.Ended = n.Gateway.Now()
			}
			return types.NewInterval(datetime.Interval{Micros: s.Ended.Sub(s.Started).Microseconds()})
		}},
		{"state", types.Text, func(s statement) types.Value { return text(stateOf(s)) }},
		{"rows", types.Int8, func(s statement) types.Value {
			return nullIf(stateOf(s) != "done" || s.Rows == querylog.Uncounted, types.NewInt(s.Rows))
		}},
		{"query", types.Text, func(s statement) types.Value { return types.NewStr(s.Text) }},
		{"error_code", types.Text, func(s statement) types.Value { return text(s.Code) }},
		{"error", types.Text, func(s statement) types.Value { return text(s.Error) }},
	}
	return computed.Gathered{Name: "queries", Columns: all.fields(), Public: true, Own: func(_ context.Context, a computed.Asker) (rows.Reader, error) {
		return all.rows(slices.DeleteFunc(n.Gateway.Statements.List(), func(s statement) bool { return !a.Sees(s.User) })), nil
	}}
}

func stateOf(s querylog.Statement) string {
	switch {
	case s.Ended.IsZero():
		return "running"
	case s.Code != "":
		return "failed"
	}
	return "done"
}
