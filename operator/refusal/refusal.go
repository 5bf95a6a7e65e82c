// Package refusal lists the records of a request that were not stored, each with its position and
// the reason. A list may be of any length, crosses the network as rows, and has a short form for a receipt.
package refusal

import (
	"errors"
	"io"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/spool"
)

// longestText bounds each part of a reason, which may quote a value.
const longestText = 1024

// width is the number of values in a refusal's row.
const width = 8

// List is refusals in the order of their positions. One goroutine uses it at a time. A nil one is empty.
type List struct {
	spool   *spool.Spool
	pending []rows.Row
}

// New makes a list that overflows into dir.
func New(dir string) *List { return &List{spool: spool.New(dir)} }

// Add appends a refusal.
func (l *List) Add(position int64, e *pgerr.Error) error {
	row := append(make(rows.Row, 0, width), types.NewInt(position))
	for _, text := range []string{string(e.Code), e.Message, e.Detail, e.Hint, e.Table, e.Column, e.Constraint} {
		if len(text) > longestText {
			text = text[:longestText] + "..."
		}
		row = append(row, types.NewStr(strings.ToValidUTF8(text, "\uFFFD")))
	}
	return l.add(row)
}

func errorOf(row rows.Row) *pgerr.Error {
	return &pgerr.Error{Code: pgerr.Code(row[1].Str()), Message: row[2].Str(), Detail: row[3].Str(), Hint: row[4].Str(),
		Table: row[5].Str(), Column: row[6].Str(), Constraint: row[7].Str()}
}

func (l *List) add(row rows.Row) error {
	if l.pending = append(l.pending, row); len(l.pending) < rows.ChunkSize {
		return nil
	}
	return l.flush()
}

func (l *List) flush() error {
	if len(l.pending) == 0 {
		return nil
	}
	chunk := l.pending
	l.pending = nil
	return l.spool.Append(chunk)
}

// Take appends the rows of another list's Open, and closes their reader.
func (l *List) Take(r rows.Reader) error {
	return rows.Each(r, func(chunk []rows.Row) error {
		for _, row := range chunk {
			if len(row) != width {
				return pgerr.New(pgerr.ProtocolViolation, "a refusal has %d values, not %d", len(row), width)
			}
			if err := l.add(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// Len counts the refusals.
func (l *List) Len() int64 {
	if l == nil {
		return 0
	}
	return l.spool.Len() + int64(len(l.pending))
}

// Open streams the list as rows.
func (l *List) Open() (rows.Reader, error) {
	if l == nil {
		return rows.Of(), nil
	}
	if err := l.flush(); err != nil {
		return nil, err
	}
	return l.spool.Open()
}

// Each visits the refusals in order.
func (l *List) Each(visit func(position int64, e *pgerr.Error) error) error {
	return Merge(visit, l)
}

// Close frees the list. It may be called twice.
func (l *List) Close() {
	if l != nil {
		l.spool.Close()
	}
}

// Merge visits the refusals of several lists in the order of their positions.
func Merge(visit func(position int64, e *pgerr.Error) error, lists ...*List) error {
	readers, heads := make([]rows.Reader, len(lists)), make([][]rows.Row, len(lists))
	for i, l := range lists {
		var err error
		if readers[i], err = l.Open(); err != nil {
			return err
		}
		defer readers[i].Close()
	}
	for {
		least := -1
		for i, r := range readers {
			if r != nil && len(heads[i]) == 0 {
				var err error
				if heads[i], err = r.Next(); errors.Is(err, io.EOF) {
					readers[i] = nil
				} else if err != nil {
					return err
				}
			}
			if len(heads[i]) > 0 && (least < 0 || heads[i][0][0].Int() < heads[least][0][0].Int()) {
				least = i
			}
		}
		if least < 0 {
			return nil
		}
		row := heads[least][0]
		heads[least] = heads[least][1:]
		if err := visit(row[0].Int(), errorOf(row)); err != nil {
			return err
		}
	}
}
