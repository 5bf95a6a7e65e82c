package command

import (
	"regexp"
	"strings"
)

// A password that no = introduces is SQL's, or a slip in a command. Statements that are refused are logged too,
// so these know no more grammar than it takes to leave other uses of the word alone.
var (
	passwordWord = regexp.MustCompile(`(?i)(?:^|[\s/])(?:pas+wo?r?d|identified\s+by)\b`)
	// After mayTakePassword a quoted text counts as one, and after takesPassword a bare word does too.
	mayTakePassword = regexp.MustCompile(`(?i)\b(?:user|role|group|dbms|client)\b`)
	takesPassword   = regexp.MustCompile(`(?i)\b(?:(?:create|alter)\s+(?:user|role|group)|connect\s+dbms|msg\s+client)\b`)
	quoteStart      = regexp.MustCompile(`^(?i:[en]?'|u&'|"|\$\w*\$)`)
	quotedPart      = regexp.MustCompile(`(?s)".+"`)
)

func maskedAfterKeyword(text string) string {
	quotedFrom, bareFrom := startOf(mayTakePassword, text), startOf(takesPassword, text)
	var out strings.Builder
	copied := 0
	for at := quotedFrom; ; {
		word := passwordWord.FindStringIndex(text[at:])
		if word == nil {
			return out.String() + text[copied:]
		}
		rest := afterComments(text[at+word[1]:])
		at = len(text) - len(rest)
		if length := passwordLength(rest, at > bareFrom); length > 0 {
			out.WriteString(text[copied:at] + Mask)
			at += length
			copied = at
		}
	}
}

// startOf gives the length of a text that has no match.
func startOf(pattern *regexp.Regexp, text string) int {
	if found := pattern.FindStringIndex(text); found != nil {
		return found[0]
	}
	return len(text)
}

// afterComments skips blanks and SQL's comments.
func afterComments(text string) string {
	for depth := 0; ; {
		switch text = strings.TrimLeft(text, blanks); {
		case strings.HasPrefix(text, "/*"):
			text, depth = text[2:], depth+1
		case depth > 0 && strings.HasPrefix(text, "*/"):
			text, depth = text[2:], depth-1
		case depth > 0 && text != "":
			text = text[1:]
		case strings.HasPrefix(text, "--"):
			_, text, _ = strings.Cut(text, "\n")
		default:
			return text
		}
	}
}

// passwordLength is that of the password at the start of a text, or 0. One whose end is in doubt takes all that is left.
func passwordLength(text string, mayBeBare bool) int {
	const ends = blanks + ";"
	opening := quoteStart.FindString(text)
	if opening == "" {
		length := strings.IndexAny(text, ends)
		if length < 0 {
			length = len(text)
		}
		if word := text[:length]; !mayBeBare || strings.HasPrefix(word, "=") || strings.EqualFold(word, "null") || onlyVariable.MatchString(word) {
			return 0
		}
		return length
	}
	closing, escapes := opening, strings.EqualFold(opening, "e'")
	if opening[0] != '$' {
		closing = opening[len(opening)-1:]
	}
	for rest := text[len(opening):]; rest != ""; {
		after, closes := strings.CutPrefix(rest, closing)
		switch {
		case escapes && rest[0] == '\\':
			rest = rest[min(2, len(rest)):]
		case !closes:
			rest = rest[1:]
		case after == "" || strings.IndexByte(ends, after[0]) >= 0 || strings.HasPrefix(after, closing):
			// A doubled quote, and one on a later line, go on with the same text.
			var goesOn bool
			if rest, goesOn = strings.CutPrefix(afterComments(after), closing); !goesOn {
				return len(text) - len(after)
			}
		default:
			return len(text)
		}
	}
	return len(text)
}

// MaskedError is the message of a statement's error, without what it quotes of that statement's passwords.
func MaskedError(statement, message string) string {
	if masked := Masked(statement); masked != statement {
		message = quotedPart.ReplaceAllStringFunc(message, func(quoted string) string {
			parts := strings.Split(quoted, `"`)
			for i, part := range parts {
				if strings.Contains(statement, part) && !strings.Contains(masked, part) {
					parts[i] = Mask
				}
			}
			return strings.Join(parts, `"`)
		})
	}
	return Masked(message)
}
