package record

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

const encodingHint = "JSON must be UTF-8, or UTF-16 with a byte order mark."

// nearMisses are what people and programs take for JSON, by how each begins.
var nearMisses = []struct {
	starts     []string
	name, hint string
}{
	{[]string{"NaN", "nan", "Inf", "inf"}, "NaN or an infinity", `JSON has no such number. Send null, or for a column of floats a string such as "NaN".`},
	{[]string{"True", "False", "None"}, "Python's True, False or None", "JSON has true, false and null. Use json.dumps."},
	{[]string{"//", "/*", "#"}, "a comment", "JSON has no comments."},
	{[]string{"```"}, "a Markdown fence", "Send only what is between the fences."},
	{[]string{"'", "“", "‘"}, "another kind of quote", `JSON's strings are in straight double quotes.`},
	{[]string{"\x00"}, "a zero byte", encodingHint},
}

// broken is the error for a break in the grammar.
func (r *Reader) broken(at int, expected string) *pgerr.Error {
	p := r.locate(at)
	found, hint := describe(r.text[:at], r.text[at:])
	err := pgerr.New(pgerr.InvalidTextRepresentation, "invalid JSON at line %d, column %d: expected %s, found %s", p.lines+1, p.characters+1, expected, found)
	err.Hint = hint
	return err
}

// describe names what stands at a break.
func describe(before, rest string) (found, hint string) {
	switch {
	case rest == "":
		return "the end", ""
	case rest[0] == '\r' || rest[0] == '\n':
		return "the end of the line", ""
	case (rest[0] == ']' || rest[0] == '}') && strings.HasSuffix(strings.TrimSpace(before), ","):
		return fmt.Sprintf("%q after a comma", rest[:1]), "JSON allows no trailing comma."
	}
	for _, miss := range nearMisses {
		for _, start := range miss.starts {
			if strings.HasPrefix(rest, start) {
				return miss.name, miss.hint
			}
		}
	}
	c, _ := utf8.DecodeRuneInString(rest)
	return fmt.Sprintf("%q", string(c)), ""
}
