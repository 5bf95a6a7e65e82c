package record

import (
	"fmt"
	"strings"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// scanner reads one value. Its methods report whether the grammar held; if not, at is where it broke.
type scanner struct {
	text string
	at   int
	// expected is what should have stood at the break.
	expected string
	// members are those of the outermost object.
	members []Member
	// flaw is a fault that leaves the grammar whole.
	flaw error
}

func (s *scanner) expect(what string) bool {
	s.expected = what
	return false
}

// peek skips blanks, and gives 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; !isBlank(c) {
			return c
		}
	}
	return 0
}

func (s *scanner) take(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) value(depth int) (kind Kind, text string, ok bool) {
	c := s.peek()
	start := s.at
	switch {
	case c == '"':
		text, ok = s.string()
		return String, text, ok
	case c == '-' || c-'0' <= 9:
		kind, ok = s.number()
	case depth > jsonb.MaxDepth:
		s.expect(fmt.Sprintf("at most %d levels of nesting", jsonb.MaxDepth))
	case c == '{':
		kind, ok = Object, s.object(depth)
	case c == '[':
		kind, ok = Array, s.array(depth)
	case c == 't':
		kind, ok = Bool, s.word("true")
	case c == 'f':
		kind, ok = Bool, s.word("false")
	default:
		kind, ok = Null, s.word("null")
	}
	return kind, s.text[start:s.at], ok
}

func (s *scanner) object(depth int) bool {
	if s.at++; s.take('}') {
		return true
	}
	for {
		if s.peek() != '"' {
			return s.expect("a key in double quotes")
		}
		key, ok := s.string()
		if !ok {
			return false
		}
		if !s.take(':') {
			return s.expect(`":"`)
		}
		kind, text, ok := s.value(depth + 1)
		if !ok {
			return false
		}
		if depth == 0 {
			s.members = append(s.members, Member{key, kind, text})
		}
		if !s.take(',') {
			return s.take('}') || s.expect(`"," or "}"`)
		}
	}
}

func (s *scanner) array(depth int) bool {
	if s.at++; s.take(']') {
		return true
	}
	for {
		if _, _, ok := s.value(depth + 1); !ok {
			return false
		}
		if !s.take(',') {
			return s.take(']') || s.expect(`"," or "]"`)
		}
	}
}

func (s *scanner) word(word string) bool {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return s.expect("a value")
	}
	s.at += len(word)
	return true
}

func (s *scanner) number() (Kind, bool) {
	s.skip('-', '-')
	if !s.skip('0', '0') && !s.digits() {
		return Integer, false
	}
	kind := Integer
	if s.skip('.', '.') {
		if kind = Float; !s.digits() {
			return kind, false
		}
	}
	if s.skip('e', 'E') {
		s.skip('+', '-')
		return Float, s.digits()
	}
	return kind, true
}

// skip passes over one of two characters.
func (s *scanner) skip(a, b byte) bool {
	if s.at == len(s.text) || s.text[s.at] != a && s.text[s.at] != b {
		return false
	}
	s.at++
	return true
}

func (s *scanner) digits() bool {
	text, at := s.text, s.at
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	found := at > s.at
	s.at = at
	return found || s.expect("a digit")
}

func (s *scanner) string() (string, bool) {
	text, start := s.text, s.at
	var bits byte
	escaped := false
	for s.at = start + 1; s.at < len(text); s.at++ {
		at := s.at
		for ; at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' '; at++ {
			bits |= text[at]
		}
		switch s.at = at; {
		case s.skip('"', '"'):
			if bits < 0x80 && !escaped {
				return text[start+1 : at], true
			}
			return s.content(text[start:s.at], escaped), true
		case at+1 < len(text) && text[at] == '\\' && text[at+1] >= ' ':
			s.at, escaped = at+1, true
		default:
			return "", s.expect("the string's closing quote")
		}
	}
	return "", s.expect("the string's closing quote")
}

// content reads a string that is not plain ASCII.
func (s *scanner) content(quoted string, escaped bool) string {
	err := types.CheckEncoding(quoted)
	if err != nil {
		err = pgerr.From(err).WithHint(encodingHint)
	} else if escaped {
		if quoted, err = jsonb.Normalize(quoted); err == nil {
			return jsonb.Unquote(quoted)
		}
	}
	if err != nil {
		s.flaw = err
		return ""
	}
	return quoted[1 : len(quoted)-1]
}
