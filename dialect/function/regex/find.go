package regex

import (
	"cmp"
	"iter"
	"slices"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/function/regex/are"
	"tributary/dialect/types"
)

var (
	text, integer = types.Text, types.Int4
	threeTexts    = function.Of(text, text, text)
	nothing       = are.Span{Start: -1}
)

func findEntries() []*function.Function {
	return slices.Concat(
		overloads(function.Function{Name: "substring", Args: threeTexts, Result: text, Eval: substring}, 2),
		overloads(function.Function{Name: "regexp_match", Args: threeTexts, Result: types.ArrayOf(text), Eval: regexpMatch}, 2),
		overloads(function.Function{Name: "regexp_matches", Args: threeTexts, Result: types.ArrayOf(text), Rows: regexpMatches}, 2),
		overloads(function.Function{Name: "regexp_count", Args: function.Of(text, text, integer, text), Result: integer, Eval: regexpCount}, 2),
		overloads(function.Function{Name: "regexp_substr", Args: function.Of(text, text, integer, integer, text, integer), Result: text, Eval: regexpSubstr}, 2),
		overloads(function.Function{Name: "regexp_instr", Args: function.Of(text, text, integer, integer, integer, text, integer), Result: integer, Eval: regexpInstr}, 2),
	)
}

// nth gives one group, or with 0 the whole, of the nth match from a character on.
func (s *search) nth(start, n, group int64) are.Span {
	for match := range s.matches(start) {
		if n--; n > 0 {
			continue
		}
		if group == 0 {
			return match
		}
		if groups := s.captured(match); group <= int64(len(groups)) {
			return groups[group-1]
		}
		break
	}
	return nothing
}

func substring(c *function.Call, a []types.Value) (_ types.Value, err error) {
	pattern := a[1].Str()
	if len(a) == 3 {
		if pattern, err = translateSimilar(pattern, a[2].Str()); err != nil {
			return types.Null, err
		}
	}
	s, err := newSearch(c, a[0].Str(), pattern, are.Options{})
	if err != nil {
		return types.Null, err
	}
	return s.value(s.nth(1, 1, 1)), s.Err()
}

func (s *search) array(match are.Span) types.Value {
	groups := s.captured(match)
	elements := make([]types.Value, len(groups))
	for i, group := range groups {
		elements[i] = s.value(group)
	}
	return types.NewArray(elements)
}

func regexpMatch(c *function.Call, a []types.Value) (types.Value, error) {
	s, err := searchOnce(c, "regexp_match", a, 2)
	if err != nil {
		return types.Null, err
	}
	if match, found := s.Find(0); found {
		return s.array(match), s.Err()
	}
	return types.Null, s.Err()
}

func regexpMatches(c *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	f, err := flagsAt(a, 2)
	if err != nil {
		return failure(err)
	}
	s, err := newSearch(c, a[0].Str(), a[1].Str(), f.Options)
	if err != nil {
		return failure(err)
	}
	return s.rows(c, func(yield func(types.Value) bool) {
		for match := range s.matches(1) {
			if !yield(s.array(match)) || !f.global {
				return
			}
		}
	})
}

func failure(err error) iter.Seq2[[]types.Value, error] {
	return func(yield func([]types.Value, error) bool) { yield(nil, err) }
}

// rows takes the search from its call until the set has been read, as another set may be begun meanwhile.
func (s *search) rows(c *function.Call, values iter.Seq[types.Value]) iter.Seq2[[]types.Value, error] {
	c.Memo = nil
	return func(yield func([]types.Value, error) bool) {
		defer func() { c.Memo = s }()
		for v := range values {
			if s.Err() != nil {
				break
			}
			if !yield([]types.Value{v}, nil) {
				return
			}
		}
		if s.Err() != nil {
			yield(nil, s.Err())
		}
	}
}

func regexpCount(c *function.Call, a []types.Value) (types.Value, error) {
	start, err := integerAt(a, 2, "start", 1)
	if err != nil {
		return types.Null, err
	}
	s, err := searchOnce(c, "regexp_count", a, 3)
	if err != nil {
		return types.Null, err
	}
	var count int64
	for range s.matches(start) {
		count++
	}
	return types.NewInt(count), s.Err()
}

// locate finds the span that regexp_substr or regexp_instr is asked for. The group follows the flags.
func locate(c *function.Call, name string, a []types.Value, flagsPosition int, badOption error) (*search, are.Span, error) {
	start, badStart := integerAt(a, 2, "start", 1)
	n, badN := integerAt(a, 3, "n", 1)
	group, badGroup := integerAt(a, flagsPosition+1, "subexpr", 0)
	if err := cmp.Or(badStart, badN, badOption, badGroup); err != nil {
		return nil, nothing, err
	}
	s, err := searchOnce(c, name, a, flagsPosition)
	if err != nil {
		return nil, nothing, err
	}
	return s, s.nth(start, n, group), s.Err()
}

func regexpSubstr(c *function.Call, a []types.Value) (types.Value, error) {
	s, span, err := locate(c, "regexp_substr", a, 4, nil)
	if err != nil {
		return types.Null, err
	}
	return s.value(span), nil
}

func regexpInstr(c *function.Call, a []types.Value) (types.Value, error) {
	atEnd, err := integerAt(a, 4, "endoption", 0)
	if atEnd > 1 {
		err = invalidValue("endoption", atEnd)
	}
	s, span, err := locate(c, "regexp_instr", a, 5, err)
	if err != nil || span.Start < 0 {
		return types.NewInt(0), err
	}
	at := span.Start
	if atEnd == 1 {
		at = span.End
	}
	return types.NewInt(int64(utf8.RuneCountInString(s.text[:at])) + 1), nil
}
