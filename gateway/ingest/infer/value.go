package infer

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/ingest/record"
)

// reader makes a value of one type of a JSON value that is not null.
type reader func(kind record.Kind, text string) (types.Value, error)

// errFraction is an integer reader's answer to a number that a double precision would hold.
var errFraction = pgerr.New(pgerr.InvalidTextRepresentation, "the number is not whole")

// readerOf reads a string as PostgreSQL reads text, and any other value if the type holds it unchanged.
func readerOf(t types.Type, c types.Context) reader {
	parse := types.Parser(t)
	plain := func(text string) (types.Value, error) { return parse(text, c) }
	switch {
	case t.Array:
		return arrayReader(t, plain, readerOf(t.Element(), c))
	case t.Is(types.KindText):
		return func(_ record.Kind, text string) (types.Value, error) { return types.NewStr(text), nil }
	case t.IsString():
		return func(_ record.Kind, text string) (types.Value, error) { return plain(text) }
	case t.Is(types.KindJSON, types.KindJSONB):
		return func(kind record.Kind, text string) (types.Value, error) {
			if kind == record.String {
				text = string(jsonb.AppendString(nil, text))
			}
			return plain(text)
		}
	case t.IsInteger():
		return integerReader(t, plain)
	case t.IsFloat():
		return floatReader(t, plain)
	case t.Is(types.KindNumeric):
		return numericReader(t, plain)
	case isMoment(t) || t.Is(types.KindDate):
		return momentReader(t, c)
	}
	return func(kind record.Kind, text string) (types.Value, error) {
		if kind == record.String || t.Is(types.KindBool) && (kind == record.Bool || text == "0" || text == "1") {
			return plain(text)
		}
		return types.Null, mismatch(t, kind)
	}
}

type textReader func(text string) (types.Value, error)

func mismatch(t types.Type, kind record.Kind) error {
	return pgerr.New(pgerr.DatatypeMismatch, "type %s cannot hold %s", t, kind)
}

func inexact(t types.Type, text string) error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "type %s cannot hold %s exactly", t, text)
}

func integerReader(t types.Type, plain textReader) reader {
	return func(kind record.Kind, text string) (types.Value, error) {
		if kind == record.Integer || kind == record.String {
			return plain(text)
		}
		if kind != record.Float {
			return types.Null, mismatch(t, kind)
		}
		v, err := types.Parse(types.Float8, text, types.Context{})
		if err != nil {
			return v, err
		}
		// 21.0 and 1e3 are whole.
		if f := v.Float(); f == math.Trunc(f) && math.Abs(f) <= 1<<63 && len(text) < 64 {
			if exact, ok := new(big.Rat).SetString(text); ok && exact.IsInt() {
				return plain(exact.RatString())
			}
		}
		return types.Null, errFraction
	}
}

// floatReader takes the nearest value to a fraction, as every reader of JSON does, but an integer only as it is.
func floatReader(t types.Type, plain textReader) reader {
	const alwaysExact = 7
	bits := 8 * int(t.Length())
	return func(kind record.Kind, text string) (types.Value, error) {
		switch kind {
		case record.String:
			return plain(text)
		case record.Integer, record.Float:
			f, err := strconv.ParseFloat(text, bits)
			if err != nil || f == 0 && len(text) > len("-0.0") {
				return plain(text)
			}
			if kind == record.Integer && len(text) > alwaysExact && !spells(text, f) {
				return types.Null, inexact(t, text)
			}
			return types.NewFloat(f), nil
		}
		return types.Null, mismatch(t, kind)
	}
}

// spells reports whether an integer's digits are exactly f.
func spells(digits string, f float64) bool {
	return math.Abs(f) < 1<<24 || strconv.FormatFloat(f, 'f', 0, 64) == digits
}

// FitsDouble reports whether a double precision holds n exactly.
func FitsDouble(n int64) bool {
	f := float64(n)
	return f < 1<<63 && int64(f) == n
}

func numericReader(t types.Type, plain textReader) reader {
	return func(kind record.Kind, text string) (types.Value, error) {
		if kind != record.Integer && kind != record.Float && kind != record.String {
			return types.Null, mismatch(t, kind)
		}
		v, err := plain(text)
		if err != nil {
			return v, err
		}
		if given, err := types.Parse(types.Numeric, text, types.Context{}); err != nil || types.Compare(types.Numeric, given, v) != 0 {
			return types.Null, inexact(t, text)
		}
		return v, nil
	}
}

// arrayReader takes a JSON array of scalars, or PostgreSQL's text of an array.
func arrayReader(t types.Type, plain textReader, element reader) reader {
	return func(kind record.Kind, text string) (types.Value, error) {
		if kind == record.String {
			return plain(text)
		}
		if kind != record.Array {
			return types.Null, mismatch(t, kind)
		}
		doc, err := jsonb.Normalize(text)
		if err != nil {
			return types.Null, err
		}
		var elements []types.Value
		for part := range jsonb.Elements(doc) {
			v := types.Null
			if kind, text := classifyPart(part); kind != record.Null {
				if v, err = element(kind, text); errors.Is(err, errFraction) {
					return types.Null, inexact(t, text)
				} else if err != nil {
					return types.Null, err
				}
			}
			elements = append(elements, v)
		}
		return types.NewArray(elements), nil
	}
}

// classifyPart reads a part of a jsonb document as a record's member is read.
func classifyPart(part string) (record.Kind, string) {
	switch part[0] {
	case 'n':
		return record.Null, part
	case 't', 'f':
		return record.Bool, part
	case '"':
		return record.String, jsonb.Unquote(part)
	case '[':
		return record.Array, part
	case '{':
		return record.Object, part
	}
	if strings.Contains(part, ".") {
		return record.Float, part
	}
	return record.Integer, part
}
