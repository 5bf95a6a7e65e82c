// Package format is the family that writes and reads times and numbers by a picture: to_char,
// to_date, to_timestamp and to_number, in the C locale. A call keeps the last picture that it parsed.
package format

import (
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

// Entries lists the family.
func Entries() []*function.Function {
	entry := func(name string, from, to types.Type, eval function.Eval) *function.Function {
		return &function.Function{Name: name, Args: function.Of(from, types.Text), Result: to, Eval: eval}
	}
	entries := []*function.Function{
		entry("to_date", types.Text, types.Date, toDate),
		entry("to_timestamp", types.Text, types.Timestamptz, toTimestamp),
		entry("to_number", types.Text, types.Numeric, toNumber),
	}
	for _, t := range []types.Type{types.Timestamp, types.Timestamptz, types.Interval} {
		entries = append(entries, entry("to_char", t, types.Text, timeToChar))
	}
	for _, t := range []types.Type{types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		entries = append(entries, entry("to_char", t, types.Text, numberToChar))
	}
	return entries
}

// memo is a call's parsed picture, and room for its result.
type memo[P any] struct {
	text    string
	picture P
	buffer  []byte
}

func remember[P any](c *function.Call, text string, parse func(string) (P, error)) (*memo[P], error) {
	if m, ok := c.Memo.(*memo[P]); ok && m.text == text {
		return m, nil
	}
	picture, err := parse(text)
	if err != nil {
		return nil, err
	}
	m := &memo[P]{text: strings.Clone(text), picture: picture}
	c.Memo = m
	return m, nil
}

// cutLiteral takes from a picture one character, or a quoted run of them, that stands for itself.
func cutLiteral(picture string) (literal, rest string, quoted bool) {
	if rest, quoted = strings.CutPrefix(picture, `"`); !quoted {
		if strings.HasPrefix(picture, `\"`) {
			picture = picture[1:]
		}
		rest = skip(picture, 1)
		return picture[:len(picture)-len(rest)], rest, false
	}
	var b strings.Builder
	for ; rest != "" && rest[0] != '"'; rest = rest[1:] {
		if rest[0] == '\\' && len(rest) > 1 {
			rest = rest[1:]
		}
		b.WriteByte(rest[0])
	}
	return b.String(), skip(rest, 1), true
}

// skip drops up to n characters.
func skip(s string, n int) string {
	for ; n > 0; n-- {
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return s
}

// cutAny takes the first of some words with which s begins.
func cutAny(s string, words ...string) (word, rest string) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(s, word); ok {
			return word, rest
		}
	}
	return "", s
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func startsWithDigit(s string) bool { return s != "" && isDigit(s[0]) }

// ordinal is the suffix of a number that ends in a digit, in the case of the pattern TH or th.
func ordinal(number []byte, pattern string) string {
	suffixes, last := "thstndrd", len(number)-1
	if pattern == "TH" {
		suffixes = "THSTNDRD"
	}
	if digit := number[last] - '0'; digit <= 3 && (last == 0 || number[last-1] != '1') {
		return suffixes[2*digit:][:2]
	}
	return suffixes[:2]
}

// roman writes a number from 1 to 3999, and hashes for any other.
func roman(n int64) string {
	if n < 1 || n > 3999 {
		return strings.Repeat("#", romanWidth)
	}
	return [...]string{"", "M", "MM", "MMM"}[n/1000] +
		[...]string{"", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"}[n/100%10] +
		[...]string{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"}[n/10%10] +
		[...]string{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"}[n%10]
}

const romanWidth = 15
