package json

import (
	"bytes"
	"strconv"
	"strings"

	"tributary/dialect/jsonb"
	"tributary/dialect/types"
)

// The separators between the items of an array or a record.
const (
	compact  = ","
	lineFeed = ",\n "
)

// appendValue prints a SQL value as to_json does.
func appendValue(dst []byte, t types.Type, v types.Value, c types.Context) []byte {
	switch {
	case v.IsNull():
		return append(dst, "null"...)
	case isStructured(t):
		return appendStructured(dst, t, v, compact, c)
	case t.Is(types.KindJSON, types.KindJSONB):
		return append(dst, v.Str()...)
	case t.Is(types.KindBool):
		return strconv.AppendBool(dst, v.Bool())
	case t.IsInteger(), t.Is(types.KindNumeric):
		return types.AppendText(dst, t, v, c)
	}
	text := scalarText(t, v, c)
	// NaN and the infinities are no JSON numbers.
	if t.IsFloat() && !strings.ContainsAny(text, "NI") {
		return append(dst, text...)
	}
	return jsonb.AppendString(dst, text)
}

func isStructured(t types.Type) bool { return t.Array || t.Kind == types.KindRecord }

// appendStructured prints an array or a record. Only its outermost items have this separator.
func appendStructured(dst []byte, t types.Type, v types.Value, separator string, c types.Context) []byte {
	if t.Array {
		return appendArray(dst, t.Element(), v.Dimensions(), v.Elements(), separator, c)
	}
	dst = append(dst, '{')
	for i, field := range v.All() {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = appendValue(append(jsonb.AppendString(dst, t.Fields[i].Name), ':'), t.Fields[i].Type, field, c)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, element types.Type, dims []types.Dimension, elements []types.Value, separator string, c types.Context) []byte {
	dst = append(dst, '[')
	for at := 0; at < len(elements); {
		if at > 0 {
			dst = append(dst, separator...)
		}
		next := at + len(elements)/int(dims[0].Length)
		if len(dims) == 1 {
			dst = appendValue(dst, element, elements[at], c)
		} else {
			dst = appendArray(dst, element, dims[1:], elements[at:next], compact, c)
		}
		at = next
	}
	return append(dst, ']')
}

// scalarText is a value's usual text, but for booleans, and timestamps, which follow ISO 8601.
func scalarText(t types.Type, v types.Value, c types.Context) string {
	switch t.Kind {
	case types.KindBool:
		return strconv.FormatBool(v.Bool())
	case types.KindTimestamp, types.KindTimestamptz:
		text, before := bytes.CutSuffix(types.AppendText(nil, t, v, c), []byte(" BC"))
		if gap := bytes.IndexByte(text, ' '); gap >= 0 {
			text[gap] = 'T'
		}
		if sign := text[len(text)-len("+00")]; sign == '+' || sign == '-' {
			text = append(text, ":00"...)
		}
		if before {
			text = append(text, " BC"...)
		}
		return string(text)
	}
	return types.Format(t, v, c)
}

// appendMember prints a key that is not NULL, and its value.
func appendMember(dst []byte, t []types.Type, pair []types.Value, c types.Context) ([]byte, error) {
	if isStructured(t[0]) || t[0].Is(types.KindJSON, types.KindJSONB) {
		return nil, invalid("key value must be scalar, not array, composite, or json")
	}
	dst = append(jsonb.AppendString(dst, scalarText(t[0], pair[0], c)), " : "...)
	return bounded(appendValue(dst, t[1], pair[1], c))
}

func bounded(text []byte) ([]byte, error) {
	if len(text) > maxLength {
		return nil, errTooLong
	}
	return text, nil
}

// appendComma separates the items of what a function builds.
func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ", "...)
}
