package shell

import (
	"errors"
	"regexp"
	"strings"

	"tributary/gateway/command"
)

type kind int

const (
	none kind = iota
	sqlText
	commandText
	// local is for the shell itself.
	local
)

type statement struct {
	kind kind
	text string
}

// splitter gathers lines into statements.
type splitter struct {
	// open is the kind of the unfinished statement in pending.
	open    kind
	pending strings.Builder
	// scanned is where the search for the end of SQL goes on, and depth the parentheses that are open there.
	scanned, depth int
}

var (
	leave       = regexp.MustCompile(`(?i)^(exit|quit)\s*;?$`)
	dollarQuote = regexp.MustCompile(`^\$([\pL_][\pL\pN_]*)?\$`)
)

// add takes a line, and gives the statements that it completes.
func (s *splitter) add(line string, v vocabulary) (done []statement) {
	for {
		trimmed := strings.TrimSpace(line)
		if s.open == none {
			switch {
			case trimmed == "" || strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "--"):
				return done
			case trimmed[0] == '\\' || leave.MatchString(trimmed):
				return append(done, statement{local, strings.TrimRight(trimmed, "; \t")})
			case trimmed[0] == '<':
				s.open = commandText
			case v.startsSQL(trimmed):
				s.open = sqlText
			default:
				return append(done, statement{commandText, trimmed})
			}
			line = strings.TrimLeft(line, " \t")
		}
		s.pending.WriteString(line + "\n")
		text := s.pending.String()
		if s.open == commandText {
			// A wrapped command ends where it would in a script.
			if _, unclosed := command.Lines("<" + trimmed); unclosed == nil {
				*s = splitter{}
				return append(done, statement{commandText, strings.TrimSpace(text)})
			}
			return done
		}
		if !s.findEnd(text) {
			if skipComments(text) == "" {
				*s = splitter{}
			}
			return done
		}
		done, line = append(done, statement{sqlText, text[:s.scanned]}), text[s.scanned:len(text)-1]
		*s = splitter{}
	}
}

// end gives what is left when the input ends.
func (s *splitter) end() ([]statement, error) {
	defer func() { *s = splitter{} }()
	switch s.open {
	case commandText:
		return nil, errors.New("the input ends before the > that closes a command")
	case sqlText:
		return []statement{{sqlText, strings.TrimSuffix(s.pending.String(), "\n")}}, nil
	}
	return nil, nil
}

// findEnd advances to just after a semicolon outside quotes, comments and parentheses, if there is one.
func (s *splitter) findEnd(text string) bool {
	for s.scanned < len(text) {
		first, length := text[s.scanned], tokenLength(text[s.scanned:])
		if length < 0 {
			return false
		}
		switch s.scanned += length; {
		case first == '(':
			s.depth++
		case first == ')':
			s.depth--
		case first == ';' && s.depth <= 0:
			return true
		}
	}
	return false
}

// skipComments drops the space and the closed comments that SQL starts with.
func skipComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		if !strings.HasPrefix(text, "/*") && !strings.HasPrefix(text, "--") || tokenLength(text) < 0 {
			return text
		}
		text = text[tokenLength(text):]
	}
}

// tokenLength measures the string, comment, word or other byte that SQL starts with. It is -1 for one that is not closed.
func tokenLength(text string) int {
	through := func(from int, closer string) int {
		if at := strings.Index(text[from:], closer); at >= 0 {
			return from + at + len(closer)
		}
		return -1
	}
	switch c := text[0]; {
	case c == '\'' || c == '"':
		return through(1, text[:1])
	case strings.HasPrefix(text, "--"):
		return through(2, "\n")
	case strings.HasPrefix(text, "/*"):
		return commentLength(text)
	case strings.HasPrefix(text, "e'") || strings.HasPrefix(text, "E'"):
		return escapedLength(text)
	case c == '$':
		if tag := dollarQuote.FindString(text); tag != "" {
			return through(len(tag), tag)
		}
		return 1
	}
	length := 0
	for length < len(text) && inWord(text[length]) {
		length++
	}
	return max(length, 1)
}

func inWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func escapedLength(text string) int {
	for i := len("e'"); i < len(text); i++ {
		if text[i] == '\\' || strings.HasPrefix(text[i:], "''") {
			i++
		} else if text[i] == '\'' {
			return i + 1
		}
	}
	return -1
}
