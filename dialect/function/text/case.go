package text

import (
	"strings"
	"unicode"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// caseEntries have no PostgreSQL forms, as a store's locale is its own.
func caseEntries() []*function.Function {
	return []*function.Function{
		withForms(mapping("lower", types.Text, types.Text, strings.ToLower), "lower($1)", ""),
		// DuckDB has a capital for ß, so a NUL, which no text holds, stands in for it meanwhile.
		withForms(mapping("upper", types.Text, types.Text, strings.ToUpper), "replace(upper(replace($1, 'ß', chr(0))), chr(0), 'ß')", ""),
		mapping("initcap", types.Text, types.Text, initcap),
	}
}

func initcap(s string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		if inWord {
			r = unicode.ToLower(r)
		} else {
			r = unicode.ToUpper(r)
		}
		inWord = unicode.In(r, unicode.Letter, unicode.Nd, unicode.Nl, unicode.Other_Alphabetic)
		return r
	}, s)
}

func lowerASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r | 0x20
		}
		return r
	}, s)
}
