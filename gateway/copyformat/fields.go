package copyformat

import (
	"strings"

	"tributary/dialect/types"
)

// The control characters that the text format has an escape for, and the letter of each.
const (
	controlCharacters = "\b\f\n\r\t\v"
	controlLetters    = "bfnrtv"
)

// splitter cuts a line into fields, each a string or NULL.
type splitter struct {
	delimiter, quote, escape byte
	null                     string
	// A field that differs from how it is written is put together in scratch and kept in decoded.
	scratch []byte
	decoded arena
}

// fieldCutter reads the field that a line starts with, and says where it ends.
type fieldCutter func(line string) (field types.Value, end int, err error)

// plainEnd is the index of the first delimiter or of the byte that makes a field more than its own text.
func (s *splitter) plainEnd(line string, special byte) (end int, plain bool) {
	for i := range len(line) {
		if c := line[i]; c == s.delimiter || c == special {
			return i, c == s.delimiter
		}
	}
	return len(line), true
}

func (s *splitter) plainField(text string) types.Value {
	if text == s.null {
		return types.Null
	}
	return types.NewStr(text)
}

func (s *splitter) cutText(line string) (types.Value, int, error) {
	i, plain := s.plainEnd(line, '\\')
	if plain {
		return s.plainField(line[:i]), i, nil
	}
	s.scratch = append(s.scratch[:0], line[:i]...)
	written := i
	for i < len(line) && line[i] != s.delimiter {
		c, size := line[i], 1
		if c == '\\' {
			if i++; i == len(line) {
				break
			}
			c, size = unescape(line[i:])
		}
		s.scratch = append(s.scratch, c)
		i += size
		written = i
	}
	if line[:written] == s.null {
		return types.Null, i, nil
	}
	text := s.decoded.extend("", s.scratch)
	return types.NewStr(text), i, types.CheckEncoding(text)
}

// unescape reads what follows a backslash.
func unescape(s string) (c byte, size int) {
	if c, size = digits(s, 8, 3); size > 0 {
		return c, size
	}
	if c, size = digits(s[1:], 16, 2); s[0] == 'x' && size > 0 {
		return c, size + 1
	}
	if i := strings.IndexByte(controlLetters, s[0]); i >= 0 {
		return controlCharacters[i], 1
	}
	return s[0], 1
}

// digits reads at most limit digits, and keeps the low byte of their number.
func digits(s string, base, limit int) (c byte, size int) {
	for ; size < min(limit, len(s)); size++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s[size])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		c = c*byte(base) + byte(digit)
	}
	return c, size
}

func (s *splitter) cutCSV(line string) (types.Value, int, error) {
	i, plain := s.plainEnd(line, s.quote)
	if plain {
		return s.plainField(line[:i]), i, nil
	}
	s.scratch = append(s.scratch[:0], line[:i]...)
	quoted := false
	for ; i < len(line) && (quoted || line[i] != s.delimiter); i++ {
		switch c := line[i]; {
		case quoted && c == s.escape && i+1 < len(line) && (line[i+1] == s.escape || line[i+1] == s.quote):
			i++
			s.scratch = append(s.scratch, line[i])
		case c == s.quote:
			quoted = !quoted
		default:
			s.scratch = append(s.scratch, c)
		}
	}
	if quoted {
		return types.Null, 0, badFormat("unterminated CSV quoted field")
	}
	return types.NewStr(s.decoded.extend("", s.scratch)), i, nil
}
