package parse

import (
	"strings"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

// What planning holds at its peak, for each token of a statement and for each byte.
const tokenCost, byteCost = 1000, 12

// Cost estimates the memory that planning a text takes. It refuses one that is too long to parse.
func Cost(text string) (bytes int64, err error) {
	if len(text) > ceiling.StatementBytes {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "statement is too long").
			WithDetail("A statement may have %d bytes.", ceiling.StatementBytes).WithHint("Pass long values as parameters, or use COPY.")
	}
	tokens := countTokens(text)
	if tokens > ceiling.StatementTokens {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "statement is too long").
			WithDetail("A statement may have %d words, values and signs.", ceiling.StatementTokens).WithHint("Send it in parts, pass a list as an array, or use COPY.")
	}
	return int64(tokens)*tokenCost + int64(len(text))*byteCost, nil
}

// countTokens is near to the count of PostgreSQL's scanner, which takes memory for each.
func countTokens(text string) (count int) {
	// escapes says that the last string took backslashes, as one that continues it on a new line does.
	escapes := false
	for i := 0; i < len(text); count++ {
		c, rest := text[i], text[i:]
		switch {
		case c <= ' ':
			i, count = i+1, count-1
			continue
		case strings.HasPrefix(rest, "--"):
			i += span(rest, func(c byte) bool { return c != '\n' && c != '\r' })
			continue
		case c == '\'':
			i += quotedLength(rest, escapes)
			continue
		case c|' ' == 'e' && strings.HasPrefix(rest[1:], "'"):
			i, escapes = i+1+quotedLength(rest[1:], true), true
			continue
		case c == '"':
			i += quotedLength(rest, false)
		case strings.HasPrefix(rest, "/*"):
			i += commentLength(rest)
		case c == '$':
			i += dollarLength(rest)
		case isDigit(c):
			i += span(rest, isDigit)
			if fraction, ok := strings.CutPrefix(text[i:], "."); ok {
				i += 1 + span(fraction, isDigit)
			}
		default:
			i += max(1, span(rest, func(c byte) bool { return isWord(c) || c == '$' }))
		}
		escapes = false
	}
	return count
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return 'a' <= c|' ' && c|' ' <= 'z' || c == '_' || c >= 0x80 || isDigit(c) }

func span(text string, within func(byte) bool) (n int) {
	for n < len(text) && within(text[n]) {
		n++
	}
	return n
}

func quotedLength(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		switch {
		case escapes && text[i] == '\\', text[i] == text[0] && strings.HasPrefix(text[i+1:], text[:1]):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return len(text)
}

func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if i, depth = i+1, depth-1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// dollarLength is that of a parameter, of a dollar-quoted string, or of a lone sign.
func dollarLength(text string) int {
	if digits := span(text[1:], isDigit); digits > 0 {
		return 1 + digits
	}
	end := 1 + span(text[1:], isWord)
	if !strings.HasPrefix(text[end:], "$") {
		return 1
	}
	_, after, _ := strings.Cut(text[end+1:], text[:end+1])
	return len(text) - len(after)
}
