package record

import (
	"errors"
	"io"
	"strings"

	"tributary/dialect/pgerr"
)

// Reader gives a body's records in turn.
type Reader struct {
	window
	scanner scanner
	record  Record
	state   state
}

type state uint8

const (
	atStart state = iota
	// inLines is a body that has shown itself to be JSON lines.
	inLines
	// inDocuments is between arrays, or objects that span lines.
	inDocuments
	atFirstElement
	afterElement
)

// NewReader reads from body, whose errors it passes on.
func NewReader(body io.Reader) *Reader { return &Reader{window: window{source: body}} }

// Next gives a record that is good until the next call, or io.EOF at the end.
// After any other error the body is broken, and none of its records should be stored.
func (r *Reader) Next() (*Record, error) {
	for {
		inArray := r.state >= atFirstElement
		if err := r.skipBlanks(); inArray && errors.Is(err, io.EOF) {
			return nil, r.broken(r.at, `"]"`)
		} else if err != nil {
			return nil, err
		}
		switch c := r.text[r.at]; {
		case c == '[' && !inArray && r.state != inLines:
			r.at, r.state = r.at+1, atFirstElement
		case !inArray:
			return r.outermost()
		case c == ']':
			r.at, r.state = r.at+1, inDocuments
		case r.state == atFirstElement:
			return r.element()
		case c == ',':
			r.at++
			return r.element()
		default:
			return nil, r.broken(r.at, `"," or "]"`)
		}
	}
}

// lookAhead is how much must follow the point where a scan stops, for it to be sure that the window's end was not the cause.
const lookAhead = 32

// scan reads the next value, and leaves the window at its start.
func (r *Reader) scan() (kind Kind, ok bool, err error) {
	for s := &r.scanner; ; {
		*s = scanner{text: r.text, at: r.at, members: s.members[:0]}
		s.peek()
		r.at = s.at
		if kind, _, ok = s.value(0); r.ended || s.at+lookAhead <= len(r.text) {
			return kind, ok, nil
		}
		if err := r.extend(); err != nil {
			return kind, false, err
		}
	}
}

func (r *Reader) element() (*Record, error) {
	kind, ok, err := r.scan()
	if err != nil {
		return nil, err
	}
	if r.state = afterElement; !ok {
		return nil, r.broken(r.scanner.at, r.scanner.expected)
	}
	return r.scanned(kind), nil
}

// outermost reads a record that is in no array.
func (r *Reader) outermost() (*Record, error) {
	kind, ok, err := r.scan()
	if err != nil {
		return nil, err
	}
	s := &r.scanner
	if !ok || !s.endsRecord() {
		return r.badLine()
	}
	if r.state == atStart {
		if r.state = inLines; strings.ContainsAny(r.text[r.at:s.at], "\r\n") {
			r.state = inDocuments
		}
	}
	return r.scanned(kind), nil
}

// endsRecord reports whether the line ends here, or another object begins.
func (s *scanner) endsRecord() bool {
	for at := s.at; at < len(s.text); at++ {
		switch s.text[at] {
		case ' ', '\t':
		case '\n', '\r', '{', orderMark[0]:
			return true
		default:
			s.at = at
			return s.expect("the end of the line")
		}
	}
	return true
}

func (r *Reader) scanned(kind Kind) *Record {
	s := &r.scanner
	record := r.give(r.text[r.at:s.at])
	switch {
	case kind != Object:
		record.Err = pgerr.New(pgerr.InvalidParameterValue, "a record must be a JSON object, and this is %s", kind)
	case s.flaw != nil:
		record.Err = pgerr.From(s.flaw)
	default:
		record.Members = s.members
	}
	return record
}

// give makes a record of the text that comes next.
func (r *Reader) give(text string) *Record {
	r.at += len(text)
	r.record = Record{Position: r.record.Position + 1, Text: text}
	return &r.record
}

// badLine refuses the line on which a broken record begins, if the body is JSON lines.
func (r *Reader) badLine() (*Record, error) {
	length, expected := r.scanner.at-r.at, r.scanner.expected
	r.forget()
	line, err := r.line()
	if err == nil && r.state == atStart && !r.ended {
		err = r.extend()
	}
	if err != nil {
		return nil, err
	}
	if r.state == atStart && beginsLines(line, r.text[len(line):]) {
		r.state = inLines
	}
	if r.state != inLines || strings.TrimSpace(line) == "{" {
		return nil, r.broken(length, expected)
	}
	if length > len(line) {
		length, expected = len(line), "the rest of the record"
	}
	fault := r.broken(length, expected)
	record := r.give(line)
	record.Err = fault
	return record, nil
}

// beginsLines tells a bad first line of JSON lines from the start of a broken object: it does not
// lead on to the next line, and a later one is a whole object.
func beginsLines(first, rest string) bool {
	if first = strings.TrimSpace(first); strings.HasPrefix(first, "{") && strings.ContainsAny(first[len(first)-1:], "{[") {
		return false
	}
	for line := range strings.Lines(rest) {
		if s := (scanner{text: line}); line[0] == '{' && s.object(1) && s.peek() == 0 {
			return true
		}
	}
	return false
}
