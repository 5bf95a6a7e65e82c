package jsonb

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

// token is a punctuation mark itself, or one of these.
type token byte

const (
	endToken token = iota
	stringToken
	numberToken
	trueToken
	falseToken
	nullToken
)

// lexer holds the current token, which is input[start:end].
type lexer struct {
	input      string
	start, end int
	token      token
	// decode asks for text, a string token's characters. Only then must an escape stand for a character.
	decode bool
	text   string
}

func (l *lexer) lexeme() string { return l.input[l.start:l.end] }

// at is the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.input) {
		return l.input[i]
	}
	return 0
}

func (l *lexer) next() error {
	l.start = skipSpace(l.input, l.end)
	l.end = l.start
	if l.start == len(l.input) {
		l.token = endToken
		return nil
	}
	switch c := l.input[l.start]; {
	case c == '"':
		return l.scanString()
	case c == '{' || c == '}' || c == '[' || c == ']' || c == ',' || c == ':':
		l.token, l.end = token(c), l.start+1
		return nil
	case c == '-' || isDigit(c):
		return l.scanNumber()
	}
	l.end = max(l.skipWord(l.start), l.start+1)
	switch l.lexeme() {
	case "true":
		l.token = trueToken
	case "false":
		l.token = falseToken
	case "null":
		l.token = nullToken
	default:
		return l.invalidToken()
	}
	return nil
}

func (l *lexer) scanNumber() error {
	i, valid := l.start, true
	digits := func() {
		from := i
		for isDigit(l.at(i)) {
			i++
		}
		valid = valid && i > from
	}
	if l.at(i) == '-' {
		i++
	}
	if l.at(i) == '0' {
		i++
	} else {
		digits()
	}
	if l.at(i) == '.' {
		i++
		digits()
	}
	if l.at(i)|0x20 == 'e' {
		if i++; l.at(i) == '+' || l.at(i) == '-' {
			i++
		}
		digits()
	}
	l.token, l.end = numberToken, l.skipWord(i)
	if !valid || l.end > i {
		return l.invalidToken()
	}
	return nil
}

func (l *lexer) skipWord(i int) int {
	for c := l.at(i); isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf; c = l.at(i) {
		i++
	}
	return i
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func skipSpace(s string, i int) int {
	for i < len(s) && isSpace(s[i]) {
		i++
	}
	return i
}

func (l *lexer) invalidToken() error { return l.syntaxError(`Token "%s" is invalid.`, l.lexeme()) }

// expected reports that the current token is not what the grammar allows.
func (l *lexer) expected(what string) error {
	if l.token == endToken {
		return l.syntaxError("The input string ended unexpectedly.")
	}
	return l.syntaxError(`Expected %s, but found "%s".`, what, l.lexeme())
}

func (l *lexer) syntaxError(detail string, args ...any) error {
	return l.locate(pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...))
}

// locate gives err the part of the line that leads up to the end of the current token.
func (l *lexer) locate(err *pgerr.Error) error {
	const shown = 50
	before := l.input[:l.start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	from := max(lineStart, l.end-shown+1)
	for from < l.end && !utf8.RuneStart(l.input[from]) {
		from++
	}
	excerpt := l.input[lineStart:l.end]
	if from-lineStart > len("...") {
		excerpt = "..." + l.input[from:l.end]
	}
	if c := l.at(l.end); l.end < len(l.input) && c != '\n' && c != '\r' {
		excerpt += "..."
	}
	err.Where = "JSON data, line " + strconv.Itoa(strings.Count(before, "\n")+1) + ": " + excerpt
	return err
}
