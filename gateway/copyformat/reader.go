// Package copyformat reads and writes COPY's text, CSV and binary formats, in UTF-8.
//
// It accepts and refuses what PostgreSQL 15 does, with the same errors and CONTEXT.
// Reading is the hot path of a load, so strings are cut from blocks of the input and
// not copied: whoever keeps a value for long keeps its block too.
package copyformat

import (
	"errors"
	"fmt"
	"io"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/ceiling"
	"tributary/planner/plan"
)

// maxRowSize is the most bytes that one row may take in the input.
const maxRowSize = ceiling.CopyRowBytes

// A chunk ends early at either of these, so that wide rows do not make it huge.
const (
	chunkValues = 32 << 10
	chunkBytes  = 4 << 20
)

// decoder is one format.
type decoder interface {
	// begin reads what comes before the first row.
	begin() error
	// decode fills a row of NULLs, or gives io.EOF.
	decode(row rows.Row) error
}

// Reader is a rows.Reader of the data of a COPY FROM. It gives io.EOF only after its input
// has, even if the data has an end marker, and passes on the input's other errors.
type Reader struct {
	source  *source
	decoder decoder
	lines   lineIndex
	begun   bool
	count   int64
	err     error
}

// source is what a Reader shares with its decoder.
type source struct {
	input
	table  string
	fields []types.Field
	values types.Context
	// line is the number of the line being read. In binary it is that of the row.
	line int64
}

// NewReader reads rows with these fields. The table's name is for errors.
func NewReader(from io.Reader, format plan.CopyFormat, table string, fields []types.Field, c types.Context) *Reader {
	s := &source{input: input{from: from}, table: table, fields: fields, values: c}
	if format.Encoding == plan.CopyBinary {
		return &Reader{source: s, decoder: &binaryDecoder{source: s}}
	}
	return &Reader{source: s, decoder: newTextDecoder(s, format)}
}

// Next gives the next rows. Those that come before a bad one are given before its error,
// so that a constraint that one of them breaks can be reported first.
func (r *Reader) Next() ([]rows.Row, error) {
	if !r.begun && r.err == nil {
		r.begun, r.err = true, r.decoder.begin()
	}
	if r.err != nil {
		return nil, r.err
	}
	width := len(r.source.fields)
	chunk := rows.NewChunk(min(rows.ChunkSize, chunkValues/max(width, 1)+1), width)
	n, limit := 0, r.source.taken+chunkBytes
	for ; n < len(chunk) && r.source.taken < limit; n++ {
		if r.err = r.decoder.decode(chunk[n]); r.err != nil {
			break
		}
		r.count++
		r.lines.note(r.count, r.source.line)
	}
	if n == 0 {
		return nil, r.err
	}
	return chunk[:n], nil
}

// Close ends the rows. It leaves the input as it is.
func (r *Reader) Close() {
	if r.err == nil {
		r.err = errors.New("the COPY's reader is closed")
	}
}

// Line is the line that PostgreSQL names for a row that has been read, counting rows from 1.
// For a CSV row of several lines that is its last. Any goroutine may call it, also after Close.
func (r *Reader) Line(row int64) int64 { return r.lines.lineOf(row) }

// Locate gives an error that names a refused row the CONTEXT of that row's line.
// Any other error, or nil, it gives as it is.
func (r *Reader) Locate(err error) error {
	if e, ok := errors.AsType[*pgerr.Error](err); ok && e.Row > 0 {
		return r.source.locateAt(r.Line(e.Row), e, "")
	}
	return err
}

// locate adds the current line, and then what follows, to an error's CONTEXT.
func (s *source) locate(err error, follows string) error { return s.locateAt(s.line, err, follows) }

func (s *source) locateAt(line int64, err error, follows string) error {
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok {
		return err
	}
	located := *e
	if located.Where != "" {
		located.Where += "\n"
	}
	located.Where += fmt.Sprintf("COPY %s, line %d%s", s.table, line, follows)
	return &located
}

// showing is how a CONTEXT quotes a line or a field.
func showing(data string) string {
	const shown = 100
	if len(data) <= shown {
		return `: "` + data + `"`
	}
	return `: "` + identifier.Clip(data, shown) + `..."`
}

func badFormat(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}

func rowTooLong() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "row of COPY data is longer than the maximum of %d bytes", maxRowSize)
}
