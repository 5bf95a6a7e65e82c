// Package source reads a file's records: CSV, JSON, JSON lines or Parquet, perhaps in gzip.
// It finds the table in the file, and leaves the meaning of its cells to package column.
//
// A file can be read any number of times, one record in memory at a time.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

// Options settle what a file leaves open. The zero value detects everything.
type Options struct {
	// Format is "csv", "json" or "parquet".
	Format    string
	Encoding  string
	Delimiter string
	// Header is the line that has the names. Columns gives them for a file that has none.
	Header  int64
	Columns []string
	// Skip lists lines of a CSV file to leave out.
	Skip []int64
	// AllRows takes every row below the header as data, even one that is short or looks like a footer.
	AllRows    bool
	KeepSpaces bool
}

// Kind is how much the file says of a cell's type.
type Kind uint8

// The kinds of cell.
const (
	Null Kind = iota
	// Loose is a cell of a CSV file, which may stand for anything.
	Loose
	String
	// Number, Bool and Nested are JSON text.
	Number
	Bool
	Nested
)

// Cell is one value. Column indexes File.Columns.
type Cell struct {
	Column int
	Kind   Kind
	Text   string
}

// AppendJSON appends the cell as a JSON value.
func (c Cell) AppendJSON(dst []byte) []byte {
	switch c.Kind {
	case Null:
		return append(dst, "null"...)
	case Loose, String:
		return jsonb.AppendString(dst, c.Text)
	}
	return append(dst, c.Text...)
}

// JSON is the cell as a JSON value.
func (c Cell) JSON() string { return string(c.AppendJSON(nil)) }

// Column has a type only if the file declares one.
type Column struct {
	Name string
	Type types.Type
	// Unnamed says that the header is blank here, so that Name is made up.
	Unnamed bool
}

// Visit is given each record with its place in the file. It must not keep the slice.
type Visit func(at Place, cells []Cell) error

// Place is a line, or in a file without lines a row. Both count from 1.
type Place struct {
	Number int64
	Row    bool
}

func (p Place) String() string {
	if p.Row {
		return fmt.Sprint("row ", p.Number)
	}
	return fmt.Sprint("line ", p.Number)
}

// File is an open file. Columns and Notes are complete once Each has read it through.
type File struct {
	Columns []Column
	// Notes say what was detected.
	Notes []string
	// Delimiter is 0 unless the file is CSV of several columns.
	Delimiter rune
	// Keyed says that the names are JSON keys, and no header.
	Keyed bool
	Each  func(Visit) error

	content *content
}

const (
	maxColumns = 1600
	// maxRecord bounds memory, also when a quote is never closed.
	maxRecord = 16 << 20
	headSize  = 1 << 20
)

// Open reads enough of a file to know its form. The path "-" stands for stdin.
func Open(path string, stdin io.Reader, o Options) (_ *File, err error) {
	f := new(File)
	if f.content, err = openContent(path, stdin); err != nil {
		return nil, err
	}
	if err := f.recognise(path, o); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close frees the file.
func (f *File) Close() error { return f.content.file.Close() }

func (f *File) recognise(path string, o Options) error {
	if f.content.startsWith("\x1f\x8b") {
		f.note("gzip")
		if err := f.content.unzip(); err != nil {
			return err
		}
	}
	switch {
	case o.Format == "parquet" || o.Format == "" && f.content.startsWith("PAR1\x15"):
		return f.openParquet()
	case f.content.startsWith("PK\x03\x04", "\xd0\xcf\x11\xe0"):
		return errors.New("this is a workbook or a zip archive: save the sheet as CSV, or unpack the archive")
	}
	text, err := f.decode(o.Encoding)
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(text(), headSize))
	if err != nil {
		return err
	}
	start := bytes.TrimSpace(head)
	if len(start) == 0 && len(head) < headSize {
		return errors.New("the file is empty")
	}
	if !bytes.Contains(head, []byte("\n")) {
		decoded := text
		text, head = func() io.Reader { return returnsAsNewlines{decoded()} }, bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	}
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	switch {
	case o.Format == "" && extension == ".parquet":
		return f.openParquet()
	case o.Format == "json", o.Format == "" && (slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension) || jsonStart.Match(start)):
		f.openJSON(text, bytes.HasPrefix(start, []byte("[")))
		return nil
	}
	return f.openCSV(text, head, o)
}

func (f *File) note(format string, args ...any) {
	const most = 12
	if note := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, note) && len(f.Notes) < most {
		f.Notes = append(f.Notes, note)
	}
}
