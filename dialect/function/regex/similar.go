package regex

import (
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func similarEntries() []*function.Function {
	twoTexts := threeTexts[:2]
	return append(
		overloads(function.Function{Name: "similar_to_escape", Args: twoTexts, Result: text, Eval: similarEscape}, 1),
		&function.Function{Name: "similar_escape", Args: twoTexts, Result: text, SeesNull: true, Eval: similarEscape})
}

func similarEscape(_ *function.Call, a []types.Value) (types.Value, error) {
	if a[0].IsNull() {
		return types.Null, nil
	}
	escape := `\`
	if len(a) == 2 && !a[1].IsNull() {
		escape = a[1].Str()
	}
	pattern, err := translateSimilar(a[0].Str(), escape)
	return types.NewStr(pattern), err
}

var (
	similarSymbols = map[rune]string{'%': ".*", '_': ".", '(': "(?:", '\\': `\\`, '.': `\.`, '^': `\^`, '$': `\$`}
	// separators make the part before the first escaped quote take little, and capture up to the second.
	separators = []string{"){1,1}?(", "){1,1}(?:"}
)

// translateSimilar turns a pattern of SIMILAR TO into a regular expression.
func translateSimilar(pattern, escape string) (string, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return "", pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").WithHint("Escape string must be empty or one character.")
	}
	var b strings.Builder
	var within brackets
	escaped, quotes := false, 0
	b.WriteString("^(?:")
	for _, r := range pattern {
		switch {
		case escaped && r == '"' && within.depth == 0:
			if quotes == len(separators) {
				return "", pgerr.New(pgerr.InvalidUseOfEscapeCharacter, "SQL regular expression may not contain more than two escape-double-quote separators")
			}
			b.WriteString(separators[quotes])
			escaped, quotes = false, quotes+1
		case escaped:
			b.WriteString(`\` + string(r))
			escaped, within.opening = false, 0
		case string(r) == escape:
			escaped = true
		case similarSymbols[r] != "" && (within.depth == 0 || r == '\\'):
			b.WriteString(similarSymbols[r])
			within.opening = 0
		default:
			b.WriteRune(r)
			within.read(r)
		}
	}
	return b.String() + ")$", nil
}

// brackets follows the nesting of a bracket expression, in which the symbols of SIMILAR TO are plain.
type brackets struct {
	depth int
	// opening counts down over "[" and "[^", just after which a "]" is an ordinary character.
	opening int
}

func (b *brackets) read(r rune) {
	switch {
	case r == '[' && b.depth == 0:
		b.depth, b.opening = 1, 2
	case r == '[':
		b.depth, b.opening = b.depth+1, 0
	case r == ']' && b.depth > 0 && b.opening == 0:
		b.depth--
	case r == '^' && b.opening > 0:
		b.opening--
	default:
		b.opening = 0
	}
}
