package reply

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/rivo/uniseg"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

const (
	// The first page, which fixes the widths, ends at whichever of these comes first.
	pageRows, pageBytes = 1000, 1 << 20
	// widestColumn keeps one huge value from padding every other row to its width.
	widestColumn = 200
	tabWidth     = 8
)

// Table spells rows as aligned text, much as psql does, with numbers to the right and NULL blank.
// It holds back the first page to measure it. A later value that is wider pushes its line out, and is never cut.
type Table struct {
	fields  []types.Field
	context types.Context
	widths  []int
	// page holds the header and the first rows, until started.
	page      [][][]byte
	pageBytes int
	started   bool
	// These are reused from row to row.
	printed, visible [][]byte
}

// NewTable spells rows with these fields.
func NewTable(fields []types.Field, c types.Context) *Table {
	n := len(fields)
	t := &Table{fields: fields, context: c, widths: make([]int, n), printed: make([][]byte, n), visible: make([][]byte, n)}
	for i, field := range fields {
		t.printed[i] = []byte(field.Name)
	}
	t.hold(t.printed)
	return t
}

// AppendRow takes one row, and appends the lines that are ready, if any.
func (t *Table) AppendRow(dst []byte, row rows.Row) []byte {
	for i, v := range row {
		if t.printed[i] = t.printed[i][:0]; !v.IsNull() {
			t.printed[i] = types.AppendText(t.printed[i], t.fields[i].Type, v, t.context)
		}
	}
	return t.AppendCells(dst, t.printed)
}

// AppendCells is AppendRow for values that are text already. It does not keep them.
func (t *Table) AppendCells(dst []byte, cells [][]byte) []byte {
	if t.started {
		return t.appendLines(dst, cells, false)
	}
	if t.hold(cells); len(t.page) > pageRows || t.pageBytes > pageBytes {
		return t.AppendEnd(dst)
	}
	return dst
}

// AppendEnd appends what was held back. A table of no rows is its header.
func (t *Table) AppendEnd(dst []byte) []byte {
	if t.started || len(t.fields) == 0 {
		return dst
	}
	dst = t.appendLines(dst, t.page[0], true)
	for i, width := range t.widths {
		if i > 0 {
			dst = append(dst, '+')
		}
		dst = appendRepeated(dst, '-', width+2)
	}
	dst = append(dst, '\n')
	for _, cells := range t.page[1:] {
		dst = t.appendLines(dst, cells, false)
	}
	t.page, t.started = nil, true
	return dst
}

func (t *Table) hold(cells [][]byte) {
	if len(cells) == 0 {
		return
	}
	kept := make([][]byte, len(cells))
	for i, cell := range cells {
		kept[i] = bytes.Clone(cell)
		t.pageBytes += len(cell)
		for line := range bytes.SplitSeq(Visible(cell), newline) {
			t.widths[i] = max(t.widths[i], min(width(line), widestColumn))
		}
	}
	t.page = append(t.page, kept)
}

// appendLines appends one row, on as many lines as its tallest value has.
func (t *Table) appendLines(dst []byte, cells [][]byte, header bool) []byte {
	for i, cell := range cells {
		t.visible[i] = Visible(cell)
	}
	for more := len(cells) > 0; more; {
		more = false
		from := len(dst)
		for i, rest := range t.visible {
			line, rest, continued := bytes.Cut(rest, newline)
			t.visible[i], more = rest, more || continued
			if i > 0 {
				dst = append(dst, '|')
			}
			before, spare := 0, max(t.widths[i]-width(line), 0)
			if kind := t.fields[i].Type; header {
				before = spare / 2
			} else if kind.IsInteger() || kind.IsFloat() || kind.Is(types.KindNumeric, types.KindOID) {
				before = spare
			}
			dst = append(appendRepeated(dst, ' ', 1+before), line...)
			if dst = appendRepeated(dst, ' ', spare-before+1); continued {
				dst[len(dst)-1] = '+'
			}
		}
		dst = append(dst[:from+len(bytes.TrimRight(dst[from:], " "))], '\n')
	}
	return dst
}

var newline = []byte{'\n'}

func appendRepeated(dst []byte, c byte, count int) []byte {
	for range count {
		dst = append(dst, c)
	}
	return dst
}

func plain(text []byte) bool {
	for _, c := range text {
		if c < ' ' || c > '~' {
			return false
		}
	}
	return true
}

// width is how many cells of a terminal a line fills.
func width(line []byte) int {
	if plain(line) {
		return len(line)
	}
	return uniseg.StringWidth(string(line))
}

// Visible turns tabs into spaces and spells out control characters other than the newline, so that data
// cannot drive a terminal. The result may be text itself.
func Visible(text []byte) []byte {
	if plain(text) {
		return text
	}
	out := make([]byte, 0, len(text))
	lastStop := 0
	for _, r := range string(text) {
		switch {
		case r == '\n':
			out = append(out, '\n')
			lastStop = len(out)
		case r == '\t':
			out = appendRepeated(out, ' ', tabWidth-width(out[lastStop:])%tabWidth)
			lastStop = len(out)
		case r == '\r':
			out = append(out, `\r`...)
		case unicode.IsControl(r):
			out = fmt.Appendf(out, `\x%02X`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return out
}
