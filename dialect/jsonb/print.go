package jsonb

import (
	"strconv"
	"strings"
)

// The characters that have a two-character escape, and the letter of each. A slash is only read so.
const (
	escapedCharacters = "\"\\\b\f\n\r\t/"
	escapeLetters     = `"\bfnrt/`
)

// String prints v as a document.
func (v Value) String() string { return string(v.Append(nil)) }

// Append prints v as a document.
func (v Value) Append(dst []byte) []byte {
	switch v.Kind {
	case String:
		return AppendString(dst, v.Text)
	case Number:
		return append(dst, v.Text...)
	case Bool:
		return strconv.AppendBool(dst, v.Bool)
	case Array:
		dst = append(dst, '[')
		for i, element := range v.Elements {
			dst = element.Append(appendComma(dst, i))
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for i, m := range v.Members {
			dst = AppendString(appendComma(dst, i), m.Key)
			dst = m.Value.Append(append(dst, ": "...))
		}
		return append(dst, '}')
	}
	return append(dst, "null"...)
}

func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ", "...)
}

// AppendString prints s as a JSON string, escaping only what must be escaped.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	copied := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, copied = append(dst, s[copied:i]...), i+1
		if short := strings.IndexByte(escapedCharacters, c); short >= 0 {
			dst = append(dst, '\\', escapeLetters[short])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, s[copied:]...), '"')
}
