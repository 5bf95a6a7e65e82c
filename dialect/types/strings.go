package types

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
)

func isBlank(b byte) bool { return b == ' ' || b-'\t' <= '\r'-'\t' }

func skipBlanks(s string) string {
	for s != "" && isBlank(s[0]) {
		s = s[1:]
	}
	return s
}

func trimBlanks(s string) string {
	for s != "" && isBlank(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return skipBlanks(s)
}

func unpadded(s string) string { return strings.TrimRight(s, " ") }

// CheckEncoding refuses what PostgreSQL's text cannot hold: NUL, and bytes that are not UTF-8.
func CheckEncoding(s string) error {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		s = s[size:]
	}
	announced := 1
	if s[0] >= 0xc0 && s[0] < 0xf8 {
		announced = max(int(s[0]>>4)-0xb, 2)
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": % #x`, s[:min(announced, len(s))])
}

func clipName(s string) string { return identifier.Clip(s, identifier.MaxBytes) }

// newChar holds a "char" as the code point with that byte's number, so that it
// is valid text and sorts as the byte does. The zero byte is the empty string.
func newChar(b byte) Value {
	if b == 0 {
		return NewStr("")
	}
	return NewStr(string(rune(b)))
}

func (v Value) char() byte {
	for _, r := range v.s {
		return byte(r)
	}
	return 0
}

func parseChar(text string, _ Context) (Value, error) {
	if len(text) == 4 && text[0] == '\\' {
		if n, err := strconv.ParseUint(text[1:], 8, 16); err == nil {
			return newChar(byte(n)), nil
		}
	}
	if text == "" {
		return newChar(0), nil
	}
	return newChar(text[0]), nil
}

func appendChar(dst []byte, v Value) []byte {
	if b := v.char(); b >= utf8.RuneSelf {
		return fmt.Appendf(dst, `\%o`, b)
	}
	return append(dst, v.s...)
}

func parseBytea(text string, _ Context) (Value, error) {
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		data, err := DecodeHex(digits)
		return NewStr(data), err
	}
	data, err := DecodeEscapes(text)
	return NewStr(data), err
}

// DecodeHex reads pairs of hexadecimal digits, with any white space between the pairs.
func DecodeHex(digits string) (string, error) {
	data := make([]byte, 0, len(digits)/2)
	var pair byte
	half := false
	for _, r := range digits {
		n, ok := hexDigit(r)
		switch {
		case ok && half:
			data, half = append(data, pair<<4|n), false
		case ok:
			pair, half = n, true
		case half || !strings.ContainsRune(" \t\n\r", r):
			return "", pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
		}
	}
	if half {
		return "", pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return string(data), nil
}

func hexDigit(r rune) (byte, bool) {
	if r >= '0' && r <= '9' {
		return byte(r - '0'), true
	}
	return byte(r|0x20) - 'a' + 10, r|0x20 >= 'a' && r|0x20 <= 'f'
}

// DecodeEscapes reads bytea's escape format, in which a backslash is doubled or starts three octal digits.
func DecodeEscapes(text string) (string, error) {
	var data strings.Builder
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		data.WriteString(plain)
		if !escaped {
			return data.String(), nil
		}
		if strings.HasPrefix(rest, `\`) {
			data.WriteByte('\\')
			text = rest[1:]
			continue
		}
		n, err := strconv.ParseUint(rest[:min(3, len(rest))], 8, 8)
		if err != nil || len(rest) < 3 {
			return "", pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		data.WriteByte(byte(n))
		text = rest[3:]
	}
}

// parseUUID allows braces, and a hyphen after any four digits.
func parseUUID(text string, _ Context) (Value, error) {
	var id [16]byte
	s, braced := strings.CutPrefix(text, "{")
	for i := 0; i < len(id); i += 2 {
		if i > 0 {
			s = strings.TrimPrefix(s, "-")
		}
		if len(s) < 4 {
			return Null, invalidSyntax(UUID, text)
		}
		if _, err := hex.Decode(id[i:], []byte(s[:4])); err != nil {
			return Null, invalidSyntax(UUID, text)
		}
		s = s[4:]
	}
	if braced && s != "}" || !braced && s != "" {
		return Null, invalidSyntax(UUID, text)
	}
	return NewStr(string(id[:])), nil
}

func appendUUID(dst []byte, id string) []byte {
	for _, length := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, []byte(id[:length])), '-'), id[length:]
	}
	return hex.AppendEncode(dst, []byte(id))
}
