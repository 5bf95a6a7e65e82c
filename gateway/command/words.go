package command

import (
	"strings"
)

const blanks = " \t\r\n"

// word is bare, or was in quotes.
type word struct {
	text   string
	quoted bool
}

// is reports whether the word is a keyword.
func (w word) is(keyword string) bool { return !w.quoted && strings.EqualFold(w.text, keyword) }

// name reads the word as SQL would: in lower case unless it is quoted.
func (w word) name() string {
	if w.quoted {
		return w.text
	}
	return strings.Map(func(r rune) rune {
		if r >= 'A' && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, w.text)
}

// skipBlanks drops leading space and comments. SQL's are among them, as clients send those along.
func skipBlanks(text string) string {
	for {
		text = strings.TrimLeft(text, blanks)
		if !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "--") {
			return text
		}
		_, text, _ = strings.Cut(text, "\n")
	}
}

func cutBare(text string) (bare, rest string) {
	if end := strings.IndexAny(text, blanks+";"); end >= 0 {
		return text[:end], text[end:]
	}
	return text, ""
}

// cutName gives what follows a command's name, if the text starts with it.
func cutName(text, name string) (rest string, ok bool) {
	for keyword := range strings.FieldsSeq(name) {
		var bare string
		if bare, text = cutBare(skipBlanks(text)); !strings.EqualFold(bare, keyword) {
			return "", false
		}
	}
	return text, true
}

// splitWords reads to the end of the text, where a semicolon may stand.
func splitWords(text string) ([]word, error) {
	var words []word
	for text = skipBlanks(text); text != ""; text = skipBlanks(text) {
		var w word
		switch first := text[:1]; first {
		case ";":
			if skipBlanks(text[1:]) != "" {
				return nil, syntaxError("a command must be sent by itself")
			}
			return words, nil
		case `"`, "'":
			if w.text, text, w.quoted = strings.Cut(text[1:], first); !w.quoted {
				return nil, syntaxError("unterminated quoted string")
			}
		default:
			w.text, text = cutBare(text)
		}
		words = append(words, w)
	}
	return words, nil
}
