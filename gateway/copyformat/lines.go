package copyformat

import (
	"unicode/utf8"

	"tributary/dialect/types"
)

// The first line's ending is required of every later one.
const (
	unknownEnding = ""
	lf            = "\n"
	cr            = "\r"
	crlf          = "\r\n"
)

// lineScanner cuts text or CSV into lines, of which each is one row.
type lineScanner struct {
	*source
	csv           bool
	quote, escape byte
	// notable marks the bytes that scan must look at.
	notable [256]bool
	ending  string
	// ended says that the data is over, at its marker or the end of the input.
	ended bool
}

func newLineScanner(s *source, csv bool, quote, escape byte) lineScanner {
	l := lineScanner{source: s, csv: csv, quote: quote, escape: escape}
	for i := range l.notable {
		c := byte(i)
		l.notable[c] = c == 0 || c >= utf8.RuneSelf || c == '\n' || c == '\r' || c == '\\' || csv && (c == quote || c == escape)
	}
	return l
}

// nextLine gives a line without its ending. It is valid UTF-8.
func (l *lineScanner) nextLine() (string, error) {
	l.line++
	length, ending, err := l.scan()
	if err == nil && length > maxRowSize {
		err = rowTooLong()
	}
	if err != nil || l.ended {
		if err = l.failureOr(err); err != nil {
			return "", l.locate(err, "")
		}
	}
	return l.take(length + ending)[:length], nil
}

// scan measures the line at the start of the window, and its ending.
func (l *lineScanner) scan() (length, ending int, err error) {
	quoted := false
	for i := 0; ; {
		window := l.window
		for i < len(window) && !l.notable[window[i]] {
			i++
		}
		if i > maxRowSize {
			return i, 0, nil
		}
		if i == len(window) {
			if l.ended = !l.has(i + 1); l.ended {
				return i, 0, nil
			}
			continue
		}
		c := window[i]
		if c == '\\' && (!l.csv || i == 0) && l.at(i+1) == '.' {
			if l.ended, err = l.isEndMarker(i + 2); l.ended || err != nil {
				return i, 0, err
			}
		}
		switch {
		case c == 0 || c >= utf8.RuneSelf:
			size, err := l.characterSize(i)
			if err != nil {
				return 0, 0, err
			}
			i += size - 1
		case !l.csv && c == '\\':
			if next := l.at(i + 1); next != 0 && next < utf8.RuneSelf {
				i++
			}
		case l.csv && c == l.quote:
			quoted = !quoted
		case quoted && c == l.escape:
			if next := l.at(i + 1); next == l.quote || next == l.escape {
				i++
			}
		case c != '\n' && c != '\r':
		case !quoted:
			ending, err = l.endingAt(i)
			return i, ending, err
		case (c == '\n') == (l.ending == lf):
			// PostgreSQL counts quoted carriage returns as lines until it knows that lines end in LF.
			l.line++
		}
		i++
	}
}

func (l *lineScanner) characterSize(i int) (int, error) {
	for !utf8.FullRuneInString(l.window[i:]) {
		if !l.has(len(l.window) + 1) {
			break
		}
	}
	r, size := utf8.DecodeRuneInString(l.window[i:])
	if r != 0 && (r != utf8.RuneError || size > 1) {
		return size, nil
	}
	l.has(i + utf8.UTFMax)
	return 0, types.CheckEncoding(l.window[i:])
}

// endingAt measures the line ending at i.
func (l *lineScanner) endingAt(i int) (int, error) {
	found := lf
	if l.window[i] == '\r' {
		if found = cr; l.ending != cr && l.at(i+1) == '\n' {
			found = crlf
		}
	}
	if l.ending == unknownEnding {
		l.ending = found
	}
	if l.ending == found {
		return len(found), nil
	}
	name, escape := "carriage return", `\r`
	if found == lf {
		name, escape = "newline", `\n`
	}
	if l.csv {
		return 0, badFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return 0, badFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escape, name)
}

// isEndMarker looks at what follows a \. from i on. In CSV, one that does not end its line is data.
func (l *lineScanner) isEndMarker(i int) (bool, error) {
	const wrongEnding = "end-of-copy marker does not match previous newline style"
	c := l.at(i)
	if l.ending == crlf && c == '\r' {
		c = l.at(i + 1)
	} else if l.ending == crlf && c == '\n' {
		return false, l.unlessCSV(badFormat(wrongEnding))
	}
	switch {
	case c != '\n' && c != '\r':
		return false, l.unlessCSV(badFormat("end-of-copy marker corrupt"))
	case l.ending != unknownEnding && c != l.ending[len(l.ending)-1]:
		return false, badFormat(wrongEnding)
	}
	return true, nil
}

func (l *lineScanner) unlessCSV(err error) error {
	if l.csv {
		return nil
	}
	return err
}
