package record

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tributary/dialect/pgerr"
)

const (
	firstBlock = 1 << 10
	fullBlock  = 128 << 10
	orderMark  = "\ufeff"
)

// window is the part of a body that is being read. It is a string, so that values are cut from it and not copied.
type window struct {
	source io.Reader
	block  []byte
	text   string
	// at is where in text the unread part begins.
	at int
	// ended says that nothing follows text.
	ended bool
	// start is where text begins in the body.
	start place
}

// place counts the lines before a point, and the characters before it on its own line.
type place struct{ lines, characters int }

func (p place) after(text string) place {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		return place{p.lines + strings.Count(text, "\n"), utf8.RuneCountInString(text[last+1:])}
	}
	return place{p.lines, p.characters + utf8.RuneCountInString(text)}
}

// locate gives the place of a point in text.
func (w *window) locate(at int) place { return w.start.after(w.text[:at]) }

// forget drops what has been read.
func (w *window) forget() { w.start, w.text, w.at = w.locate(w.at), w.text[w.at:], 0 }

// extend drops what has been read, and reads on.
func (w *window) extend() error {
	first := w.block == nil
	if w.forget(); len(w.text) > MaxBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "the record that begins on line %d is over %d bytes", w.start.lines+1, MaxBytes).
			WithHint("Send many rows as an array of objects, or as one object a line.")
	}
	size := max(firstBlock, min(4*len(w.block), fullBlock), min(len(w.text), MaxBytes+1-len(w.text)))
	if size > len(w.block) {
		w.block = make([]byte, size)
	}
	n := 0
	for n < size && !w.ended {
		got, err := w.source.Read(w.block[n:size])
		if n, w.ended = n+got, errors.Is(err, io.EOF); err != nil && !w.ended {
			return err
		}
	}
	w.text += string(w.block[:n])
	if first && (strings.HasPrefix(w.text, "\xff\xfe") || strings.HasPrefix(w.text, "\xfe\xff")) {
		whole := io.MultiReader(strings.NewReader(w.text), w.source)
		w.source, w.text, w.ended = transform.NewReader(whole, unicode.BOMOverride(transform.Nop)), "", false
	}
	return nil
}

// skipBlanks moves to the next thing that is written, and gives io.EOF if there is none.
// Files that were joined have byte order marks in the middle.
func (w *window) skipBlanks() error {
	for {
		for w.at < len(w.text) && isBlank(w.text[w.at]) {
			w.at++
		}
		switch rest := w.text[w.at:]; {
		case len(rest) < len(orderMark) && !w.ended:
			if err := w.extend(); err != nil {
				return err
			}
		case rest == "":
			return io.EOF
		case strings.HasPrefix(rest, orderMark):
			w.at += len(orderMark)
		default:
			return nil
		}
	}
}

// line is what is left of the present line, without its end.
func (w *window) line() (string, error) {
	for {
		rest := w.text[w.at:]
		if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
			return rest[:end], nil
		}
		if w.ended {
			return rest, nil
		}
		if err := w.extend(); err != nil {
			return "", err
		}
	}
}

func isBlank(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }
