package types

import (
	"bytes"
	"fmt"
	"slices"

	"tributary/dialect/pgerr"
)

func appendArray(dst []byte, element Type, v Value, c Context) []byte {
	dims := v.Dimensions()
	if len(dims) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(dims, func(d Dimension) bool { return d.Lower != 1 }) {
		for _, d := range dims {
			dst = fmt.Appendf(dst, "[%d:%d]", d.Lower, d.Lower+d.Length-1)
		}
		dst = append(dst, '=')
	}
	parts := v.parts()
	return appendList(dst, element, dims, &parts, c)
}

func appendList(dst []byte, element Type, dims []Dimension, parts *packedParts, c Context) []byte {
	dst = append(dst, '{')
	for i := range dims[0].Length {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(dims) > 1 {
			dst = appendList(dst, element, dims[1:], parts, c)
			continue
		}
		v, start := parts.next(), len(dst)
		if !v.valid {
			dst = append(dst, "NULL"...)
			continue
		}
		dst = AppendText(dst, element, v, c)
		if text := dst[start:]; needsQuotes(text, "{}") || bytes.EqualFold(text, []byte("null")) {
			dst = quoteTail(dst, start, '\\')
		}
	}
	return append(dst, '}')
}

func appendRecord(dst []byte, fields []Field, v Value, c Context) []byte {
	dst = append(dst, '(')
	for i, field := range v.All() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if start := len(dst); field.valid {
			if dst = AppendText(dst, fields[i].Type, field, c); needsQuotes(dst[start:], "()") {
				dst = quoteTail(dst, start, '"')
			}
		}
	}
	return append(dst, ')')
}

func needsQuotes(text []byte, brackets string) bool {
	return len(text) == 0 || slices.ContainsFunc(text, func(b byte) bool {
		return b == '"' || b == '\\' || b == ',' || b == brackets[0] || b == brackets[1] || isBlank(b)
	})
}

// quoteTail puts dst[start:] in double quotes, doubling its backslashes and writing escape before its quotes.
func quoteTail(dst []byte, start int, escape byte) []byte {
	// Each level of nested records doubles the escapes, so a short query could fill all memory.
	// Writing text returns no error; the statement's pgerr.Recover makes one of the panic.
	const maxEscapes = 1 << 22
	if bytes.Count(dst[start:], []byte(`"`))+bytes.Count(dst[start:], []byte(`\`)) > maxEscapes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "an element or field has too many characters that need escaping"))
	}
	end := len(dst)
	dst = append(dst, '"')
	for _, b := range dst[start:end] {
		switch b {
		case '"':
			dst = append(dst, escape)
		case '\\':
			dst = append(dst, b)
		}
		dst = append(dst, b)
	}
	return append(append(dst[:start], dst[end:]...), '"')
}
