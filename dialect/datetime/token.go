package datetime

import "strings"

// tokenKind is what a piece of text looks like, which is not yet what it means.
type tokenKind uint8

const (
	numberToken tokenKind = iota // 2004, 040506.789
	clockToken                   // 04:05:06
	joinedToken                  // 2004-01-02, jan-02-2004, europe/paris, 040506-08
	signedToken                  // +05:30, -1.5
	wordToken                    // january, -infinity
)

type token struct {
	kind tokenKind
	text string
}

const maxTokens = 25

// tokenize splits text into lower-case tokens. Like PostgreSQL it refuses text
// whose tokens, with a byte more for each, need more than so much room.
func tokenize(text string, room int) (tokens []token, ok bool) {
	tokens = make([]token, 0, 8)
	for _, rest := span(lower(text), isSpace); rest != ""; _, rest = span(rest, isSpace) {
		if len(tokens) == maxTokens {
			return nil, false
		}
		var t token
		switch c := rest[0]; {
		case isDigit(c):
			t, rest = digitsToken(rest)
		case isLetter(c):
			t, rest = lettersToken(rest)
		case c == '.':
			_, after := span(rest[1:], isDigit)
			t, rest = upTo(numberToken, rest, after)
		case c == '+' || c == '-':
			if t, rest = signToken(rest); len(t.text) == 1 {
				return nil, false
			}
		case ' ' < c && c <= '~':
			rest = rest[1:]
			continue
		default:
			return nil, false
		}
		if room -= len(t.text) + 1; room < 0 {
			return nil, false
		}
		tokens = append(tokens, t)
	}
	return tokens, true
}

func upTo(kind tokenKind, s, rest string) (token, string) {
	return token{kind, s[:len(s)-len(rest)]}, rest
}

func or(class func(byte) bool, others string) func(byte) bool {
	return func(c byte) bool { return class(c) || strings.IndexByte(others, c) >= 0 }
}

func digitsToken(s string) (token, string) {
	_, rest := span(s, isDigit)
	switch first(rest) {
	case ':':
		_, rest = span(rest, or(isDigit, ":."))
		return upTo(clockToken, s, rest)
	case '-', '/', '.':
		separator := rest[:1]
		if !isDigit(first(rest[1:])) {
			_, rest = span(rest, or(isAlphanumeric, separator))
		} else if _, rest = span(rest[1:], isDigit); strings.HasPrefix(rest, separator) {
			_, rest = span(rest, or(isDigit, separator))
		} else if separator == "." {
			break
		}
		return upTo(joinedToken, s, rest)
	}
	return upTo(numberToken, s, rest)
}

func lettersToken(s string) (token, string) {
	word, rest := span(s, isLetter)
	// A keyword may touch a number, as in j2451187, but other letters start a zone such as utc+3.
	if c := first(rest); c == '-' || c == '/' || c == '.' || (c == '+' || isDigit(c)) && keywords[word].kind == unknownWord {
		_, rest = span(rest, or(isAlphanumeric, "+-/_.:"))
		return upTo(joinedToken, s, rest)
	}
	return token{wordToken, word}, rest
}

func signToken(s string) (token, string) {
	_, rest := span(s[1:], isSpace)
	kind, class := wordToken, isLetter
	if isDigit(first(rest)) {
		kind, class = signedToken, or(isDigit, ":.-")
	}
	text, rest := span(rest, class)
	return token{kind, s[:1] + text}, rest
}
