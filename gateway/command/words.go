package command

import (
	"strings"

	"tributary/dialect/pgerr"
)

const blanks = " \t\r\n"

// Form is how a value was written.
type Form int

// The forms of a value.
const (
	Bare Form = iota
	// Quoted stood in single or double quotes, within which that quote is doubled.
	Quoted
	// Object is JSON, from a { or a [ to its partner.
	Object
	// Group stood in parentheses. Its text is as written: read it with Args.Within.
	Group
)

// Value is a word, with its variables replaced and without its quotes or parentheses.
type Value struct {
	Text string
	Form Form
}

// Name reads the value as SQL would: in lower case unless it is quoted.
func (v Value) Name() string {
	if v.Form == Quoted {
		return v.Text
	}
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, v.Text)
}

// skipBlanks drops leading space and comments. SQL's are among them, as clients send those along.
func skipBlanks(text string) string {
	for {
		text = strings.TrimLeft(text, blanks)
		switch {
		case strings.HasPrefix(text, "#"), strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*") && strings.Contains(text[2:], "*/"):
			_, text, _ = strings.Cut(text[2:], "*/")
		default:
			return text
		}
	}
}

// isEnd reports whether only a semicolon, if that, is left of a text.
func isEnd(text string) bool { return skipBlanks(strings.TrimPrefix(skipBlanks(text), ";")) == "" }

func cutBare(text, stops string) (bare, rest string) {
	if end := strings.IndexAny(text, blanks+";"+stops); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// cutKeywords gives what follows some keywords, if the text starts with them.
func cutKeywords(text, keywords string) (rest string, ok bool) {
	for keyword := range strings.FieldsSeq(keywords) {
		var bare string
		if bare, text = cutBare(skipBlanks(text), `=([{"'`); !strings.EqualFold(bare, keyword) {
			return "", false
		}
	}
	return text, true
}

// cutWord takes the word that a text starts with, as it is written. A bare one also ends before any of stops.
func cutWord(text, stops string) (word Value, rest string, err error) {
	switch text[0] {
	case '"', '\'':
		end := quotedEnd(text, false)
		if end < 0 {
			return word, "", syntaxError("unterminated quoted string")
		}
		quote := text[:1]
		return Value{strings.ReplaceAll(text[1:end-1], quote+quote, quote), Quoted}, text[end:], nil
	case '{', '[', '(':
		end := bracketsEnd(text)
		if end < 0 {
			return word, "", syntaxError("a %c is never closed", text[0])
		}
		if text[0] == '(' {
			return Value{text[1 : end-1], Group}, text[end:], nil
		}
		// What goes straight on after a bracket is no JSON, but such as [::1]:5432 or [a][b].
		if more, _ := cutBare(text[end:], stops); text[0] == '{' || more == "" {
			return Value{text[:end], Object}, text[end:], nil
		}
	}
	word.Text, rest = cutBare(text, stops)
	return word, rest, nil
}

// quotedEnd is the length of the quoted string that a text starts with, or -1.
func quotedEnd(text string, inJSON bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case inJSON && text[i] == '\\':
			i++
		case text[i] != text[0]:
		case !inJSON && i+1 < len(text) && text[i+1] == text[0]:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// bracketsEnd is the length of the bracketed text that a text starts with, or -1.
func bracketsEnd(text string) int {
	var open []byte
	for i := 0; i < len(text); i++ {
		inJSON := len(open) > 0 && open[len(open)-1] != '('
		switch c := text[i]; {
		case c == '"' || c == '\'' && !isNameByte(text[i-1]):
			length := quotedEnd(text[i:], inJSON)
			if length < 0 {
				return -1
			}
			i += length - 1
		case c == '(' || c == '[' || c == '{':
			open = append(open, c)
		case c == ')' || c == ']' || c == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func isNameByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// nameLength is that of the variable's name that a text starts with, or 0.
func nameLength(text string) int {
	n := 0
	for n < len(text) && isNameByte(text[n]) {
		n++
	}
	if n > 0 && text[0] >= '0' && text[0] <= '9' {
		return 0
	}
	return n
}

// IsName reports whether a variable could have that name: letters, digits and _, and no digit first.
func IsName(text string) bool { return text != "" && nameLength(text) == len(text) }

// unwrapped takes off the < and > round a command.
func unwrapped(text string) string {
	start := skipBlanks(text)
	if end := strings.LastIndexByte(start, '>'); strings.HasPrefix(start, "<") && end > 0 && isEnd(start[end+1:]) {
		return start[1:end]
	}
	return text
}

func syntaxError(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...)
}
