package regex

import (
	"cmp"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/function/regex/are"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func replaceEntries() []*function.Function {
	return append(
		overloads(function.Function{Name: "regexp_replace", Args: function.Of(text, text, text, integer, integer, text), Result: text, Eval: replaceFrom}, 3),
		&function.Function{Name: "regexp_replace", Args: function.Of(text, text, text, text), Result: text, Eval: replaceWithFlags})
}

func replaceWithFlags(c *function.Call, a []types.Value) (types.Value, error) {
	f, err := flagsAt(a, 3)
	if err != nil {
		return types.Null, err
	}
	if f.global {
		return replace(c, a, f, 1, 0)
	}
	return replace(c, a, f, 1, 1)
}

func replaceFrom(c *function.Call, a []types.Value) (types.Value, error) {
	start, badStart := integerAt(a, 3, "start", 1)
	n, badN := integerAt(a, 4, "n", 0)
	f, badFlags := flagsAt(a, 5)
	if err := cmp.Or(badStart, badN, badFlags); err != nil {
		return types.Null, err
	}
	if len(a) < 5 {
		n = 1
	}
	return replace(c, a, f, start, n)
}

// replace changes the nth match, or with 0 all of them.
func replace(c *function.Call, a []types.Value, f flags, start, n int64) (types.Value, error) {
	s, err := newSearch(c, a[0].Str(), a[1].Str(), f.Options)
	if err != nil {
		return types.Null, err
	}
	var b strings.Builder
	copied := 0
	for match := range s.matches(start) {
		if n--; n > 0 {
			continue
		}
		b.WriteString(s.text[copied:match.Start])
		if s.expand(&b, a[2].Str(), match); b.Len() > maxLength {
			return types.Null, pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")
		}
		if copied = match.End; n == 0 {
			break
		}
	}
	if b.Len() == 0 {
		return types.NewStr(s.text[copied:]), s.Err()
	}
	b.WriteString(s.text[copied:])
	return types.NewStr(b.String()), s.Err()
}

// expand writes a replacement, in which \1 to \9 stand for groups and \& for the match.
func (s *search) expand(b *strings.Builder, replacement string, match are.Span) {
	var groups []are.Span
	for b.Len() <= maxLength {
		plain, rest, _ := strings.Cut(replacement, `\`)
		if rest == "" {
			b.WriteString(replacement)
			return
		}
		b.WriteString(plain)
		switch replacement = rest[1:]; {
		case rest[0] == '&':
			b.WriteString(s.value(match).Str())
		case '1' <= rest[0] && rest[0] <= '9':
			if groups == nil {
				groups = s.Submatches(match)
			}
			if group := int(rest[0] - '0'); group < len(groups) {
				b.WriteString(s.value(groups[group]).Str())
			}
		case rest[0] == '\\':
			b.WriteByte('\\')
		default:
			b.WriteByte('\\')
			replacement = rest
		}
	}
}
