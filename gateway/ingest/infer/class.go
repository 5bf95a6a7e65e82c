package infer

import (
	"errors"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/ingest/record"
)

// classes is a set of the sorts of value that a key has had.
type classes uint16

const (
	booleans classes = 1 << iota
	// integers fit both a bigint and a double precision, bigIntegers only the first, and hugeIntegers only a numeric.
	integers
	bigIntegers
	hugeIntegers
	fractions
	dateTimes
	texts
	nested
	// given marks a key whose type was declared.
	given
)

// columnType is the first type that holds all the values unchanged.
func (c classes) columnType() types.Type {
	switch {
	case c == booleans:
		return types.Bool
	case c&^(integers|bigIntegers) == 0:
		return types.Int8
	case c&^(integers|fractions) == 0:
		return types.Float8
	case c&^(integers|bigIntegers|hugeIntegers) == 0:
		return types.Decimal(types.MaxPrecision, 0)
	case c == dateTimes:
		return types.Timestamp
	case c&nested != 0:
		return types.JSONB
	}
	return types.Text
}

// classify sorts the value of a key that has no column yet, or says why it can have none. A null is of no class.
func (c *Converter) classify(m record.Member) (class classes, err error) {
	declared, isDeclared := c.declared[m.Key]
	switch {
	case m.Kind == record.Null && !isDeclared:
	case len(m.Key) > maxKey:
		err = pgerr.New(pgerr.NameTooLong, "a key has at most %d bytes", maxKey)
	case isDeclared:
		if class = given; m.Kind != record.Null {
			_, err = readerOf(declared, c.env.Types())(m.Kind, m.Text)
		}
		if errors.Is(err, errFraction) {
			err = inexact(declared, m.Text)
		}
	case m.Kind == record.Bool:
		class = booleans
	case m.Kind == record.Integer:
		class = integerClass(m.Text)
	case m.Kind == record.Float:
		// Only an exponent or a great many digits lead out of range.
		if class = fractions; len(m.Text) > 300 || strings.IndexByte(m.Text, 'e') >= 0 || strings.IndexByte(m.Text, 'E') >= 0 {
			_, err = types.Parse(types.Float8, m.Text, types.Context{})
		}
	case m.Kind != record.String:
		class = nested
		_, err = types.Parse(types.JSONB, m.Text, types.Context{})
	case isDateTime(m.Text):
		class = dateTimes
	default:
		class = texts
	}
	if err != nil {
		return 0, about("key", m.Key, err)
	}
	return class, nil
}

func integerClass(digits string) classes {
	switch n, err := strconv.ParseInt(digits, 10, 64); {
	case err == nil && FitsDouble(n):
		return integers
	case err == nil:
		return bigIntegers
	case len(strings.TrimPrefix(digits, "-")) <= types.MaxPrecision:
		return hugeIntegers
	}
	return texts
}
