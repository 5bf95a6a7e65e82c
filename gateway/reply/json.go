// Package reply spells typed rows for those who do not speak the wire protocol: as JSON, and as a table of text.
// Everything appends to the caller's buffer, so that a reply of any length streams.
package reply

import (
	"bytes"
	"encoding/json"
	"math"
	"unicode/utf8"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// Objects spells rows as JSON objects, each on one line. It is used by one goroutine at a time.
type Objects struct {
	fields  []types.Field
	context types.Context
	// keys are the quoted names with their punctuation.
	keys    [][]byte
	scratch []byte
}

// NewObjects spells rows with these fields. Fields of one name give a repeated key, as in row_to_json.
func NewObjects(fields []types.Field, c types.Context) *Objects {
	o := &Objects{fields: fields, context: c, keys: make([][]byte, len(fields))}
	for i, field := range fields {
		if i > 0 {
			o.keys[i] = []byte{','}
		}
		o.keys[i] = append(AppendString(o.keys[i], field.Name), ':')
	}
	return o
}

// AppendRow appends one object, with no separator.
func (o *Objects) AppendRow(dst []byte, row rows.Row) []byte {
	dst = append(dst, '{')
	for i, v := range row {
		dst = o.AppendValue(append(dst, o.keys[i]...), i, v)
	}
	return append(dst, '}')
}

// AppendValue appends one value of a column. NULL, booleans, finite numbers and JSON are themselves,
// and any other value is a string that holds what PostgreSQL prints.
func (o *Objects) AppendValue(dst []byte, column int, v types.Value) []byte {
	switch t := o.fields[column].Type; {
	case v.IsNull():
		return append(dst, "null"...)
	case t.IsInteger(), t.Is(types.KindNumeric), t.IsFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return types.AppendText(dst, t, v, o.context)
	case t.IsString():
		return AppendString(dst, v.Str())
	case t.Is(types.KindBool) && v.Bool():
		return append(dst, "true"...)
	case t.Is(types.KindBool):
		return append(dst, "false"...)
	case t.Is(types.KindJSON, types.KindJSONB):
		o.scratch = append(o.scratch[:0], v.Str()...)
		return appendOnOneLine(dst, o.scratch)
	default:
		o.scratch = types.AppendText(o.scratch[:0], t, v, o.context)
		return AppendString(dst, o.scratch)
	}
}

// appendOnOneLine appends JSON without its line breaks, which can only lie between tokens.
func appendOnOneLine(dst, text []byte) []byte {
	if bytes.ContainsAny(text, "\r\n") {
		if out := bytes.NewBuffer(dst); json.Compact(out, text) == nil {
			return out.Bytes()
		}
	}
	return append(dst, text...)
}

// AppendString appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString[Text string | []byte](dst []byte, text Text) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	from := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			continue
		}
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(string(text[i:min(i+utf8.UTFMax, len(text))])); size > 1 {
				i += size - 1
				continue
			}
		}
		dst, from = append(dst, text[from:i]...), i+1
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			dst = utf8.AppendRune(dst, utf8.RuneError)
		}
	}
	return append(append(dst, text[from:]...), '"')
}
