// Package record splits a body into its JSON records, in bounded memory. A body is an object, an array
// of objects, or objects one after another as in JSON lines. It is UTF-8, or UTF-16 with a byte order mark.
//
// A fault whose end is certain spoils one record: a bad line of JSON lines, an element that is no object,
// a string that PostgreSQL cannot hold. Any other fails the body.
package record

import (
	"errors"
	"io"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

// MaxBytes bounds one record.
const MaxBytes = ceiling.RecordBytes

// Record is one object, or what stood in its place. Its strings may be kept, though each holds on to a block of the body.
type Record struct {
	// Position counts the body's records from 1.
	Position int64
	// Text is the record as it was written. It may span lines.
	Text string
	// Members are in the order written, repeats included. The next record reuses the slice.
	Members []Member
	// Err says why this is no usable object. There are no members then.
	Err *pgerr.Error
}

// Member is a key and its value.
type Member struct {
	Key  string
	Kind Kind
	// Text is a string's content, and the JSON of any other value.
	Text string
}

// Kind is a kind of JSON value.
type Kind uint8

// An Integer is a number written with neither point nor exponent, and a Float is any other.
const (
	Null Kind = iota
	Bool
	Integer
	Float
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a number", "a string", "an array", "an object"}[k]
}

// Each passes every record of a body to visit, and stops at the first error.
func Each(body io.Reader, visit func(*Record) error) error {
	for r := NewReader(body); ; {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
}
