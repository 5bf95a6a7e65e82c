package text

import (
	"context"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// likeOperator is one of the four ways to match a pattern.
type likeOperator struct {
	symbol          string
	negated, folded bool
}

func likeEntries() []*function.Function {
	entries := function.AsInPostgres(characters.likeEscape(), octets.likeEscape())
	for _, op := range []likeOperator{{"~~", false, false}, {"!~~", true, false}, {"~~*", false, true}, {"!~~*", true, true}} {
		// A char(n) is matched with its padding.
		for _, t := range []types.Type{types.Text, types.Bpchar, types.Name} {
			f := op.entry(t, characters)
			if !op.folded || !t.Is(types.KindName) {
				f.DuckDB = op.inDuckDB
			}
			if !op.folded {
				function.AsInPostgres(f)
				f.SQLite = op.inSQLite
			}
			entries = append(entries, f)
		}
		if !op.folded {
			entries = append(entries, function.AsInPostgres(op.entry(types.Bytea, octets))...)
		}
	}
	return entries
}

func (op likeOperator) entry(subject types.Type, u unit) *function.Function {
	fold := strings.ToLower
	if subject.Is(types.KindName) {
		// A name has the collation "C", in which only ASCII letters have a case.
		fold = lowerASCII
	}
	return &function.Function{Name: op.symbol, Args: function.Of(subject, u.Type), Result: types.Bool,
		Eval: func(c *function.Call, a []types.Value) (types.Value, error) {
			s, pattern := a[0].Str(), a[1].Str()
			if op.folded {
				s, pattern = fold(s), fold(pattern)
			}
			matches, err := u.like(c.Context, s, pattern)
			if err != nil {
				return types.Null, err
			}
			return types.NewBool(matches != op.negated), nil
		}}
}

// like finds each part between two % as early as it can. A later place could only leave
// less for the rest, so it never goes back past a %, and takes at most len(s)·len(pattern) steps.
func (u unit) like(ctx context.Context, s, pattern string) (bool, error) {
	s, pattern, fits, err := u.likePart(s, pattern)
	for tries := 1; fits && s != "" && pattern != ""; {
		for ; pattern != "" && (pattern[0] == '%' || pattern[0] == '_'); pattern = pattern[1:] {
			if pattern[0] == '_' {
				if s == "" {
					return false, nil
				}
				s = u.from(s, 2)
			}
		}
		literal := strings.TrimPrefix(pattern, `\`)
		if pattern == "" {
			return true, nil
		} else if literal == "" {
			return false, danglingEscape()
		}
		for fits = false; !fits; tries++ {
			at := strings.IndexByte(s, literal[0])
			if at < 0 {
				return false, nil
			}
			if tries%1024 == 0 && ctx.Err() != nil {
				return false, pgerr.From(ctx.Err())
			}
			var rest, restOfPattern string
			if rest, restOfPattern, fits, err = u.likePart(s[at:], pattern); err != nil {
				return false, err
			}
			if s = s[at+1:]; fits {
				s, pattern = rest, restOfPattern
			}
		}
	}
	return fits && strings.Trim(pattern, "%") == "", err
}

// likePart matches the start of s with the pattern up to its first %. It also fits if s ends first.
func (u unit) likePart(s, pattern string) (rest, restOfPattern string, fits bool, err error) {
	for ; s != "" && pattern != "" && pattern[0] != '%'; pattern = pattern[1:] {
		if pattern[0] == '_' {
			s = u.from(s, 2)
			continue
		}
		if pattern = strings.TrimPrefix(pattern, `\`); pattern == "" {
			return "", "", false, danglingEscape()
		}
		if s[0] != pattern[0] {
			return "", "", false, nil
		}
		s = s[1:]
	}
	return s, pattern, s == "" || pattern != "", nil
}

func danglingEscape() error {
	return pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character")
}

// likeEscape rewrites a pattern that has another escape character, or none, to use the backslash.
func (u unit) likeEscape() *function.Function {
	return fallible("like_escape", function.Of(u.Type, u.Type), u.Type, func(a []types.Value) (string, error) {
		pattern, escape := a[0].Str(), a[1].Str()
		if u.count(escape) > 1 {
			return "", pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").
				WithHint("Escape string must be empty or one character.")
		}
		if escape == `\` {
			return pattern, nil
		}
		var rewritten strings.Builder
		for escaped := false; pattern != ""; pattern = u.from(pattern, 2) {
			switch c := pattern[:u.offset(pattern, 1)]; {
			case escaped:
				escaped = false
				rewritten.WriteString(c)
			case c == escape:
				escaped = true
				rewritten.WriteByte('\\')
			case c == `\`:
				rewritten.WriteString(`\\`)
			default:
				rewritten.WriteString(c)
			}
		}
		return rewritten.String(), nil
	})
}
