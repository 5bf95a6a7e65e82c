package journal

import (
	"log/slog"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// Columns are those of Rows.
var Columns = []types.Field{
	{Name: "id", Type: types.Int8}, {Name: "count", Type: types.Int8}, {Name: "time", Type: types.Timestamptz},
	{Name: "type", Type: types.Text}, {Name: "text", Type: types.Text},
}

// Rows is a log as clients see it.
func Rows(log []Entry) []rows.Row {
	list := make([]rows.Row, len(log))
	for i, e := range log {
		list[i] = rows.Row{types.NewInt(e.ID), types.NewInt(e.Count), types.NewInt(e.Time.UnixMicro()), types.NewStr(typeOf(e.Level)), types.NewStr(e.Text)}
	}
	return list
}

func typeOf(level slog.Level) string {
	switch {
	case level >= slog.LevelError:
		return "error"
	case level >= slog.LevelWarn:
		return "warning"
	}
	return "event"
}
