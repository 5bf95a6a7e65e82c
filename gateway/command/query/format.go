package query

import (
	"errors"
	"fmt"
	"io"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/reply"
	"tributary/gateway/session"
)

// format is how an answer is spelt.
type format string

const (
	asTable      format = "table"
	asJSON       format = "json"
	asJSONList   format = "json:list"
	asJSONOutput format = "json:output"
)

// largestCell bounds an answer that is one value.
const largestCell = 16 << 20

// statistics tell of an answer that has been read to its end.
type statistics struct {
	count   int64
	elapsed time.Duration
	nodes   int
}

func (s statistics) clock() string {
	seconds := int(s.elapsed.Seconds())
	return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

func (s statistics) String() string {
	return fmt.Sprintf(`"Statistics":[{"Count":%d,"Time":"%s","Nodes":%d}]`, s.count, s.clock(), s.nodes)
}

// counted passes an answer's rows on, and follows them with what end makes of their statistics.
func counted(answer *session.Answer, began time.Time, each func([]rows.Row) []rows.Row, end func(statistics) []rows.Row) rows.Reader {
	var count int64
	source, ended := answer.Rows, false
	return rows.Func(func() ([]rows.Row, error) {
		if ended {
			return nil, io.EOF
		}
		chunk, err := source.Next()
		if ended = errors.Is(err, io.EOF); ended {
			return end(statistics{count, time.Since(began), len(answer.Clusters)}), nil
		} else if err != nil {
			return nil, err
		}
		count += int64(len(chunk))
		return each(chunk), nil
	}, source.Close)
}

func textRow(text []byte) []rows.Row { return []rows.Row{{types.NewStr(string(text))}} }

// spelt streams an answer as pieces of text, one to a row, which make the document when put end to end.
func spelt(answer *session.Answer, f format, stat bool, began time.Time) rows.Reader {
	objects, table := reply.NewObjects(answer.Columns, answer.Types), reply.NewTable(answer.Columns, answer.Types)
	text := []byte(map[format]string{asJSON: `{"Query":[`, asJSONList: "["}[f])
	flush := func() []rows.Row {
		piece := textRow(text)
		text = text[:0]
		return piece
	}
	separator := ""
	return counted(answer, began, func(chunk []rows.Row) []rows.Row {
		for _, row := range chunk {
			switch f {
			case asTable:
				text = table.AppendRow(text, row)
			case asJSONOutput:
				text = append(objects.AppendRow(text, row), '\n')
			default:
				text, separator = objects.AppendRow(append(text, separator...), row), ","
			}
		}
		return flush()
	}, func(s statistics) []rows.Row {
		switch {
		case f == asJSON && stat:
			text = fmt.Appendf(text, "],%s}", s)
		case f == asJSON:
			text = append(text, "]}"...)
		case f == asJSONList:
			text = append(text, ']')
		case f == asTable && stat:
			text = fmt.Appendf(table.AppendEnd(text), "\n{%s}\n", s)
		case f == asTable:
			text = table.AppendEnd(text)
		}
		return flush()
	})
}

// objectRows makes a row of JSON of each row.
func objectRows(answer *session.Answer) func([]rows.Row) []rows.Row {
	objects := reply.NewObjects(answer.Columns, answer.Types)
	var text []byte
	return func(chunk []rows.Row) []rows.Row {
		lines := rows.NewChunk(len(chunk), 1)
		for i, row := range chunk {
			text = objects.AppendRow(text[:0], row)
			lines[i][0] = types.NewStr(string(text))
		}
		return lines
	}
}

// oneCell joins pieces of text into one value.
func oneCell(pieces rows.Reader) (rows.Reader, error) {
	var text []byte
	err := rows.Each(pieces, func(chunk []rows.Row) error {
		for _, piece := range chunk {
			if text = append(text, piece[0].Str()...); len(text) > largestCell {
				return pgerr.New(pgerr.ProgramLimitExceeded, "the answer is larger than the %d MiB that one JSON value may take", largestCell>>20).
					WithHint("Use format = json:output or format = table, or ask over REST.")
			}
		}
		return nil
	})
	return rows.Of(textRow(text)...), err
}
