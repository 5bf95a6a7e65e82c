package lookup

import (
	"strings"

	"tributary/dialect/pgerr"
)

const blanks = " \t\r\n"

// wordEnds are the characters that end any bare word.
const wordEnds = blanks + ";"

// Variables replaces the variables in a bare word that has a ! or a $. A value is never read as syntax.
// Where Variables is nil, such a word stands for itself.
type Variables func(word string) (string, error)

// scanner reads without a list of tokens, as what ends a word depends on where it stands.
type scanner struct {
	rest      string
	variables Variables
	depth     int
}

// skip passes blanks and comments, and reports whether anything follows.
func (s *scanner) skip() bool {
	for {
		trimmed := strings.TrimLeft(s.rest, blanks)
		comment := len(trimmed) < len(s.rest) && (strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "--"))
		if s.rest = trimmed; !comment {
			return s.rest != ""
		}
		s.until("\n")
	}
}

// more reports whether anything but the command's closing semicolon follows.
func (s *scanner) more() bool {
	s.skip()
	ahead := *s
	ahead.take(";")
	return ahead.skip()
}

func (s *scanner) take(prefix string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, prefix)
	return ok
}

// until takes what comes before any of the characters.
func (s *scanner) until(ends string) (taken string) {
	end := strings.IndexAny(s.rest, ends)
	if end < 0 {
		end = len(s.rest)
	}
	taken, s.rest = s.rest[:end], s.rest[end:]
	return taken
}

// keyword takes a whole word, in any case.
func (s *scanner) keyword(word string) bool {
	s.skip()
	ahead := *s
	if !strings.EqualFold(ahead.until(wordEnds+"([.=\"'"), word) {
		return false
	}
	*s = ahead
	return true
}

func (s *scanner) atQuote() bool {
	return strings.HasPrefix(s.rest, `"`) || strings.HasPrefix(s.rest, "'")
}

// quoted reads a string, within which its quote is doubled.
func (s *scanner) quoted() (string, error) {
	var parts []string
	quote := s.rest[:1]
	for s.take(quote) {
		if parts = append(parts, s.until(quote)); !s.take(quote) {
			return "", pgerr.New(pgerr.SyntaxError, "unterminated quoted string")
		}
	}
	return strings.Join(parts, quote), nil
}

func isVariable(word string) bool { return strings.ContainsAny(word, "!$") }

func (s *scanner) resolve(word string) (string, error) {
	if s.variables == nil || !isVariable(word) {
		return word, nil
	}
	return s.variables(word)
}

// value reads a quoted string, or a bare word, which also ends before any of the characters.
func (s *scanner) value(ends string) (string, error) {
	if s.skip(); s.atQuote() {
		return s.quoted()
	}
	word := s.until(wordEnds + ends)
	if word == "" {
		return "", s.expected("a value")
	}
	return s.resolve(word)
}

func (s *scanner) expected(what string) error {
	if !s.skip() {
		return pgerr.New(pgerr.SyntaxError, "expected %s at the end", what)
	}
	ahead := *s
	return pgerr.New(pgerr.SyntaxError, "expected %s at %.40q", what, ahead.until(blanks))
}

// whole reads all of a text with read.
func whole[T any](text string, variables Variables, read func(*scanner) (*T, error)) (*T, error) {
	s := &scanner{rest: text, variables: variables}
	compiled, err := read(s)
	if err == nil && s.more() {
		return nil, s.expected("the end")
	}
	return compiled, err
}
