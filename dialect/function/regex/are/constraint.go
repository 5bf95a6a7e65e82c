package are

import (
	"slices"
	"unicode/utf8"
)

// test is a constraint at one place in an automaton.
type test struct {
	*node
	inner *machine
	// ends marks where the matches of a look-behind end, in one generation of the subject.
	ends       []bool
	generation int
}

func (t *test) holds(s *subject, at int) bool {
	switch t.constraint {
	case textStart:
		return at == 0
	case textEnd:
		return at == len(s.text)
	case lineStart:
		return at == 0 || s.text[at-1] == '\n'
	case lineEnd:
		return at == len(s.text) || s.text[at] == '\n'
	case lookAhead:
		return t.inner.occurs(t.parts[0], at, false) != t.negated
	case lookBehind:
		return t.endsIn(s)[at] != t.negated
	}
	previous, _ := utf8.DecodeLastRuneInString(s.text[:at])
	following, _ := utf8.DecodeRuneInString(s.text[at:])
	before, after := at > 0 && s.word.has(previous), at < len(s.text) && s.word.has(following)
	switch t.constraint {
	case wordStart:
		return !before && after
	case wordEnd:
		return before && !after
	}
	return (before != after) == (t.constraint == wordEdge)
}

func (t *test) endsIn(s *subject) []bool {
	if t.generation != s.generation {
		t.generation, t.ends = s.generation, slices.Grow(t.ends[:0], len(s.text)+1)[:len(s.text)+1]
		clear(t.ends)
		t.inner.run(t.parts[0], 0, len(s.text), true, func(match Span) verdict {
			t.ends[match.End] = true
			return seekAll
		})
	}
	return t.ends
}
