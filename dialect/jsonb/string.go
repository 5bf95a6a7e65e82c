package jsonb

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"tributary/dialect/pgerr"
)

func (l *lexer) scanString() error {
	l.token, l.end = stringToken, l.start+1
	var decoded []byte
	copied := l.end
	for l.end < len(l.input) {
		switch c := l.input[l.end]; {
		case c == '"':
			if l.text = l.input[copied:l.end]; decoded != nil {
				l.text = string(append(decoded, l.text...))
			}
			l.end++
			return nil
		case c < ' ':
			return l.syntaxError("Character with value 0x%02x must be escaped.", c)
		case c == '\\':
			plain := l.input[copied:l.end]
			r, err := l.scanCharacterEscape()
			if err != nil {
				return err
			}
			if l.decode {
				decoded, copied = utf8.AppendRune(append(decoded, plain...), r), l.end
			}
		default:
			l.end++
		}
	}
	return l.invalidToken()
}

// scanCharacterEscape reads one escape, or the two of a surrogate pair.
func (l *lexer) scanCharacterEscape() (rune, error) {
	const loneSurrogate = "Unicode low surrogate must follow a high surrogate."
	r, err := l.scanEscape()
	switch {
	case err != nil || !l.decode:
		return r, err
	case r == 0:
		return 0, l.locate(pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	case !utf16.IsSurrogate(r):
		return r, nil
	case !isHighSurrogate(r):
		return 0, l.syntaxError(loneSurrogate)
	case !strings.HasPrefix(l.input[l.end:], `\u`):
		if l.takeCharacter() == `\` {
			l.takeCharacter()
		}
		return 0, l.syntaxError(loneSurrogate)
	}
	low, err := l.scanEscape()
	switch {
	case err != nil:
		return 0, err
	case isHighSurrogate(low):
		return 0, l.syntaxError("Unicode high surrogate must not follow a high surrogate.")
	case !utf16.IsSurrogate(low):
		return 0, l.syntaxError(loneSurrogate)
	}
	return utf16.DecodeRune(r, low), nil
}

func isHighSurrogate(r rune) bool { return 0xD800 <= r && r < 0xDC00 }

func (l *lexer) scanEscape() (rune, error) {
	l.end++
	letter := l.takeCharacter()
	if letter == "" {
		return 0, l.invalidToken()
	}
	if short := strings.Index(escapeLetters, letter); short >= 0 {
		return rune(escapedCharacters[short]), nil
	}
	if letter != "u" {
		return 0, l.syntaxError(`Escape sequence "\%s" is invalid.`, letter)
	}
	var r rune
	for range 4 {
		digit := l.takeCharacter()
		if digit == "" {
			return 0, l.invalidToken()
		}
		n, err := strconv.ParseUint(digit, 16, 4)
		if err != nil {
			return 0, l.syntaxError(`"\u" must be followed by four hexadecimal digits.`)
		}
		r = r<<4 | rune(n)
	}
	return r, nil
}

// takeCharacter adds the next character to the token, and gives "" at the end of the input.
func (l *lexer) takeCharacter() string {
	_, size := utf8.DecodeRuneInString(l.input[l.end:])
	l.end += size
	return l.input[l.end-size : l.end]
}

// CheckEscapes finds in a valid json the \u escapes that stand for no character of a text.
func CheckEscapes(text string) error {
	if !strings.Contains(text, `\u`) {
		return nil
	}
	for l := (lexer{input: text, decode: true}); ; {
		if err := l.next(); err != nil || l.token == endToken {
			return err
		}
	}
}
