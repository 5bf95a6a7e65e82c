// Package regex is the family of operators and functions that take a regular expression,
// in PostgreSQL's syntax or that of SIMILAR TO. A call keeps the last pattern that it compiled.
//
// None has a PostgreSQL form, as classes and case depend on a store's own locale.
package regex

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/function/regex/are"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

const (
	// maxLength is the most bytes of a result that can be far longer than its arguments.
	maxLength = 256 << 20
	// maxElements keeps the memory of an array of short strings near maxLength.
	maxElements = maxLength / 32
)

// Entries lists the family.
func Entries() []*function.Function {
	return slices.Concat(operatorEntries(), similarEntries(), findEntries(), replaceEntries(), splitEntries())
}

// overloads gives f once for each length of its arguments, from the least.
func overloads(f function.Function, least int) (entries []*function.Function) {
	for n := least; n <= len(f.Args); n++ {
		shorter := f
		shorter.Args = f.Args[:n]
		entries = append(entries, &shorter)
	}
	return entries
}

// flags are a function's letters.
type flags struct {
	are.Options
	global bool
}

// flagsAt reads an optional argument.
func flagsAt(a []types.Value, position int) (f flags, err error) {
	if position >= len(a) {
		return f, nil
	}
	for _, letter := range a[position].Str() {
		if letter == 'g' {
			f.global = true
		} else if !f.Set(letter) {
			return f, pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
		}
	}
	return f, nil
}

// integerAt reads an optional argument, which defaults to its least value.
func integerAt(a []types.Value, position int, name string, least int64) (int64, error) {
	if position >= len(a) {
		return least, nil
	}
	n := a[position].Int()
	if n < least {
		return 0, invalidValue(name, n)
	}
	return n, nil
}

func invalidValue(name string, n int64) error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": %d`, name, n)
}

// search is a compiled pattern and the text to find it in.
type search struct {
	*are.Regexp
	pattern, text string
	options       are.Options
}

func newSearch(c *function.Call, text, pattern string, o are.Options) (*search, error) {
	s, _ := c.Memo.(*search)
	if s == nil || s.pattern != pattern || s.options != o {
		compiled, err := are.Compile(pattern, o)
		if err != nil {
			return nil, err
		}
		s = &search{Regexp: compiled, pattern: strings.Clone(pattern), options: o}
		c.Memo = s
	}
	s.text = text
	s.Reset(c.Context, text)
	return s, nil
}

// searchOnce begins a search of a[0] for a[1], for a function that does not take the flag g.
func searchOnce(c *function.Call, name string, a []types.Value, flagsPosition int) (*search, error) {
	f, err := flagsAt(a, flagsPosition)
	if err != nil {
		return nil, err
	}
	if f.global {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `%s() does not support the "global" option`, name)
	}
	return newSearch(c, a[0].Str(), a[1].Str(), f.Options)
}

// matches gives the matches from a character on, counted from 1.
func (s *search) matches(start int64) iter.Seq[are.Span] {
	return func(yield func(are.Span) bool) {
		at := 0
		for ; start > 1 && at <= len(s.text); start-- {
			at = s.after(at)
		}
		for at <= len(s.text) {
			match, found := s.Find(at)
			if !found || !yield(match) {
				return
			}
			if at = match.End; match.Start == at {
				at = s.after(at)
			}
		}
	}
}

func (s *search) after(at int) int {
	_, size := utf8.DecodeRuneInString(s.text[at:])
	return at + max(size, 1)
}

func (s *search) value(span are.Span) types.Value {
	if span.Start < 0 {
		return types.Null
	}
	return types.NewStr(s.text[span.Start:span.End])
}

// captured gives what the groups took of a match, or the match itself if there are none.
func (s *search) captured(match are.Span) []are.Span {
	return s.Submatches(match)[min(1, s.Groups()):]
}
