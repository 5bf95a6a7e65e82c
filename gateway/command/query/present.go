package query

import (
	"slices"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/session"
)

// presenter makes a command's reply of an answer, and closes it.
type presenter func(answer *session.Answer, began time.Time) (rows.Reader, error)

var media = map[format]command.Media{asTable: command.PlainText, asJSON: command.JSON, asJSONList: command.JSON, asJSONOutput: command.JSONLines}

// presentation chooses the form of the reply by the format and the door.
func (s *statement) presentation(shape session.Shape) (command.Call, presenter) {
	bare := command.Call{Columns: command.TextColumns("result"), Media: media[s.format]}
	pieces := func(answer *session.Answer, began time.Time) rows.Reader {
		if s.format == asJSONList || s.format == asJSONOutput {
			answer.Rows = s.withNotice(answer, began, slices.Clip)
		}
		return spelt(answer, s.format, s.stat, began)
	}
	switch {
	case !shape.HasRows:
		bare.Media = command.PlainText
		return bare, func(answer *session.Answer, _ time.Time) (rows.Reader, error) {
			answer.Rows.Close()
			return rows.Of(command.TextRow(answer.Tag)), nil
		}
	case s.caller.Door == command.Text:
		return bare, func(answer *session.Answer, began time.Time) (rows.Reader, error) { return pieces(answer, began), nil }
	case s.format == asJSONOutput:
		return command.Call{Columns: bare.Columns}, func(answer *session.Answer, began time.Time) (rows.Reader, error) {
			return s.withNotice(answer, began, objectRows(answer)), nil
		}
	case s.format != asTable:
		return bare, func(answer *session.Answer, began time.Time) (rows.Reader, error) {
			return oneCell(pieces(answer, began))
		}
	}
	return s.typed(shape)
}

// typed is a result set. The caller's session would print a timestamptz in its own zone, so under timezone that is text.
func (s *statement) typed(shape session.Shape) (command.Call, presenter) {
	columns := slices.Clone(shape.Columns)
	var zoned []int
	for i, c := range columns {
		if c.Type.Kind == types.KindTimestamptz && s.single.Settings[timeZone] != "" {
			columns[i].Type, zoned = types.Text, append(zoned, i)
		}
	}
	return command.Call{Columns: columns}, func(answer *session.Answer, began time.Time) (rows.Reader, error) {
		return s.withNotice(answer, began, func(chunk []rows.Row) []rows.Row {
			if len(zoned) == 0 {
				return chunk
			}
			printed := rows.NewChunk(len(chunk), len(columns))
			for i, row := range chunk {
				copy(printed[i], row)
				for _, at := range zoned {
					if !row[at].IsNull() {
						printed[i][at] = types.NewStr(types.Format(answer.Columns[at].Type, row[at], answer.Types))
					}
				}
			}
			return printed
		}), nil
	}
}

// withNotice is for a reply that has no place for statistics.
func (s *statement) withNotice(answer *session.Answer, began time.Time, each func([]rows.Row) []rows.Row) rows.Reader {
	return counted(answer, began, each, func(all statistics) []rows.Row {
		if s.stat {
			s.caller.Notify("{%s}", all)
		}
		return nil
	})
}
