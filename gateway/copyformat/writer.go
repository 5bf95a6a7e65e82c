package copyformat

import (
	"encoding/binary"
	"slices"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// Writer makes the data of a COPY TO: the header, each row, and the trailer. The first and last may be empty.
type Writer struct {
	format plan.CopyFormat
	fields []types.Field
	values types.Context
	// special marks the bytes that must be escaped, or in CSV quoted.
	special [256]bool
	scratch []byte
}

// NewWriter writes rows with these fields.
func NewWriter(format plan.CopyFormat, fields []types.Field, c types.Context) *Writer {
	w := &Writer{format: format, fields: fields, values: c}
	special := []byte(controlCharacters + `\`)
	if format.Encoding == plan.CopyCSV {
		special = []byte{'\n', '\r', format.Quote}
	}
	for _, c := range append(special, format.Delimiter) {
		w.special[c] = true
	}
	return w
}

// AppendHeader appends what comes before the first row.
func (w *Writer) AppendHeader(dst []byte) []byte {
	if w.format.Encoding == plan.CopyBinary {
		const noFlagsOrExtension = 0
		return binary.BigEndian.AppendUint64(append(dst, binarySignature...), noFlagsOrExtension)
	}
	if !w.format.Header {
		return dst
	}
	for i, field := range w.fields {
		dst = w.appendDelimiter(dst, i)
		dst = w.protect(append(dst, field.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// AppendRow appends one row.
func (w *Writer) AppendRow(dst []byte, row rows.Row) []byte {
	if w.format.Encoding == plan.CopyBinary {
		return w.appendBinaryRow(dst, row)
	}
	for i, v := range row {
		if dst = w.appendDelimiter(dst, i); v.IsNull() {
			dst = append(dst, w.format.Null...)
		} else {
			dst = w.protect(types.AppendText(dst, w.fields[i].Type, v, w.values), len(dst), forced(w.format.ForceQuote, i))
		}
	}
	return append(dst, '\n')
}

// AppendTrailer appends what comes after the last row.
func (w *Writer) AppendTrailer(dst []byte) []byte {
	if w.format.Encoding == plan.CopyBinary {
		return appendInt16(dst, absent)
	}
	return dst
}

func (w *Writer) appendBinaryRow(dst []byte, row rows.Row) []byte {
	dst = appendInt16(dst, len(row))
	for i, v := range row {
		if dst = binary.BigEndian.AppendUint32(dst, absent&0xFFFFFFFF); !v.IsNull() {
			from := len(dst)
			dst = types.AppendBinary(dst, w.fields[i].Type, v)
			binary.BigEndian.PutUint32(dst[from-4:], uint32(len(dst)-from))
		}
	}
	return dst
}

func appendInt16(dst []byte, n int) []byte { return binary.BigEndian.AppendUint16(dst, uint16(n)) }

func (w *Writer) appendDelimiter(dst []byte, column int) []byte {
	if column == 0 {
		return dst
	}
	return append(dst, w.format.Delimiter)
}

// protect escapes or quotes the field dst[from:], if it would not be read back as it is.
func (w *Writer) protect(dst []byte, from int, forceQuote bool) []byte {
	field, csv := dst[from:], w.format.Encoding == plan.CopyCSV
	quote := csv && (forceQuote || string(field) == w.format.Null || len(w.fields) == 1 && string(field) == `\.`)
	if !quote && !slices.ContainsFunc(field, func(c byte) bool { return w.special[c] }) {
		return dst
	}
	w.scratch = append(w.scratch[:0], field...)
	if csv {
		return w.appendQuoted(dst[:from], w.scratch)
	}
	return w.appendEscaped(dst[:from], w.scratch)
}

func (w *Writer) appendQuoted(dst, field []byte) []byte {
	dst = append(dst, w.format.Quote)
	for _, c := range field {
		if c == w.format.Quote || c == w.format.Escape {
			dst = append(dst, w.format.Escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.format.Quote)
}

func (w *Writer) appendEscaped(dst, field []byte) []byte {
	for _, c := range field {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controlCharacters, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
