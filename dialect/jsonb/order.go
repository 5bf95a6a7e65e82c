package jsonb

import (
	"bytes"
	"encoding/binary"
	"strings"
)

// The first byte of a key. PostgreSQL sorts an empty array before everything, but only at the top.
const (
	emptyArrayTag byte = iota
	firstKindTag
	malformedTag = firstKindTag + byte(Object) + 1
)

// Compare orders two documents as PostgreSQL does, with strings by code point.
func Compare(a, b string) int {
	if a == b {
		return 0
	}
	return bytes.Compare(AppendKey(nil, a), AppendKey(nil, b))
}

// AppendKey appends bytes that order and equal as Compare does. No key is a prefix of another.
// Text that is not JSON sorts last.
func AppendKey(dst []byte, doc string) []byte {
	v, err := Parse(doc)
	switch {
	case err != nil:
		return append(appendCount(append(dst, malformedTag), len(doc)), doc...)
	case v.Kind == Array && len(v.Elements) == 0:
		return append(dst, emptyArrayTag)
	}
	return v.appendKey(dst)
}

func (v Value) appendKey(dst []byte) []byte {
	dst = append(dst, firstKindTag+byte(v.Kind))
	switch v.Kind {
	case String:
		dst = appendTerminated(dst, v.Text)
	case Number:
		dst = appendNumberKey(dst, v.Text)
	case Bool:
		if v.Bool {
			return append(dst, 1)
		}
		return append(dst, 0)
	case Array:
		dst = appendCount(dst, len(v.Elements))
		for _, element := range v.Elements {
			dst = element.appendKey(dst)
		}
	case Object:
		dst = appendCount(dst, len(v.Members))
		for _, m := range v.Members {
			dst = m.Value.appendKey(appendTerminated(dst, m.Key))
		}
	}
	return dst
}

// appendNumberKey writes the sign, the count of digits before the point, and the digits
// without the fraction's trailing zeros. A negative number has the last two inverted.
func appendNumberKey(dst []byte, number string) []byte {
	magnitude, negative := strings.CutPrefix(number, "-")
	whole, fraction, _ := strings.Cut(magnitude, ".")
	from := len(dst)
	dst = append(appendCount(append(dst, 0x80), len(whole)), whole...)
	dst = appendTerminated(dst, strings.TrimRight(fraction, "0"))
	if negative {
		for i := from; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }

// appendTerminated relies on jsonb having no NUL character.
func appendTerminated(dst []byte, s string) []byte { return append(append(dst, s...), 0) }
