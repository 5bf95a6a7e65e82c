package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

func unicodeEntries() []*function.Function {
	return []*function.Function{
		fallible("unistr", function.Of(types.Text), types.Text, unistr),
		{Name: "normalize", Args: twoTexts, Defaults: []string{"NFC"}, Result: types.Text,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) { return stringOr(normalize(a)) }},
		{Name: "is_normalized", Args: twoTexts, Defaults: []string{"NFC"}, Result: types.Bool,
			Eval: func(_ *function.Call, a []types.Value) (types.Value, error) {
				normal, err := normalize(a)
				return types.NewBool(normal == a[0].Str()), err
			}},
	}
}

var normalForms = map[string]norm.Form{"nfc": norm.NFC, "nfd": norm.NFD, "nfkc": norm.NFKC, "nfkd": norm.NFKD}

func normalize(a []types.Value) (string, error) {
	form, ok := normalForms[lowerASCII(a[1].Str())]
	if !ok {
		return "", invalidParameter("invalid normalization form: %s", a[1].Str())
	}
	normal := form.String(a[0].Str())
	// The library breaks up a long run of marks with a joiner, which PostgreSQL does not.
	if strings.Count(normal, norm.GraphemeJoiner) != strings.Count(a[0].Str(), norm.GraphemeJoiner) {
		return "", pgerr.Unsupported("normalizing more than 30 combining marks in a row")
	}
	return normal, nil
}

func unistr(a []types.Value) (string, error) {
	var b strings.Builder
	for rest := a[0].Str(); ; {
		plain, escape, found := strings.Cut(rest, `\`)
		if b.WriteString(plain); !found {
			return b.String(), nil
		}
		if rest, found = strings.CutPrefix(escape, `\`); found {
			b.WriteByte('\\')
			continue
		}
		r, after, err := cutCodePoint(escape)
		if err == nil && utf16.IsSurrogate(r) {
			r, after, err = completePair(r, after)
		}
		if err != nil {
			return "", err
		}
		b.WriteRune(r)
		rest = after
	}
}

// cutCodePoint reads what follows a backslash.
func cutCodePoint(s string) (r rune, rest string, err error) {
	digits := 4
	switch s[:min(1, len(s))] {
	case "u":
		s = s[1:]
	case "+":
		s, digits = s[1:], 6
	case "U":
		s, digits = s[1:], 8
	}
	code, err := strconv.ParseUint(s[:min(digits, len(s))], 16, 32)
	switch {
	case err != nil || len(s) < digits:
		return 0, "", pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
			WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	case code == 0 || code > unicode.MaxRune:
		return 0, "", invalidParameter("invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}

func completePair(first rune, s string) (r rune, rest string, err error) {
	const firstLowSurrogate = 0xdc00
	var second rune
	if escape, ok := strings.CutPrefix(s, `\`); ok && first < firstLowSurrogate && !strings.HasPrefix(escape, `\`) {
		second, rest, err = cutCodePoint(escape)
	}
	if r = utf16.DecodeRune(first, second); err == nil && r == utf8.RuneError {
		err = pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")
	}
	return r, rest, err
}
