// Package json is the family of operators, functions and aggregates on json and jsonb.
//
// Both types are held as text. Reading cuts a part out of that text without parsing the rest,
// which is also how a json keeps its spelling. A jsonb is built as a json and then normalized.
// Where both types have a function, one body serves them through a flavor.
package json

import (
	"slices"

	"tributary/dialect/function"
	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// maxLength is the most bytes of a result that can be far longer than its arguments.
const maxLength = 256 << 20

var errTooLong = pgerr.New(pgerr.ProgramLimitExceeded, "the size of a JSON value exceeds the maximum of %d bytes", maxLength)

var texts = types.ArrayOf(types.Text)

// Entries lists the family.
func Entries() []*function.Function {
	entries := slices.Concat(printers(), function.AsInPostgres(slices.Concat(predicates(), editors())...))
	for _, f := range []flavor{{Type: types.JSON}, {Type: types.JSONB, binary: true}} {
		entries = slices.Concat(entries, function.AsInPostgres(slices.Concat(f.accessors(), f.inspectors())...),
			f.sets(), f.builders(), f.records(), f.aggregates())
	}
	return entries
}

// flavor is json or jsonb.
type flavor struct {
	types.Type
	binary bool
}

// named is the flavor's function with this suffix.
func (f flavor) named(suffix string) string { return string(f.Kind) + "_" + suffix }

// open readies a value for package jsonb to read, strings included.
func (f flavor) open(v types.Value) (string, error) {
	if f.binary {
		return v.Str(), nil
	}
	return jsonb.Trim(v.Str()), jsonb.CheckEscapes(v.Str())
}

// finish makes a value of the JSON text that was built, unless that failed.
func (f flavor) finish(built []byte, err error) (types.Value, error) {
	text := string(built)
	if err == nil && f.binary {
		text, err = jsonb.Normalize(text)
	}
	if err != nil {
		return types.Null, err
	}
	return types.NewStr(text), nil
}

// output is one of the two ways in which a function gives a part of a value.
type output struct {
	types.Type
	// suffix ends a function's name, and arrow an operator's.
	suffix, arrow string
	value         func(part string) types.Value
}

func (f flavor) outputs() []output {
	return []output{{f.Type, "", ">", types.NewStr}, {types.Text, "_text", ">>", asText}}
}

func asText(part string) types.Value {
	if jsonb.KindOf(part) == jsonb.Null {
		return types.Null
	}
	return types.NewStr(jsonb.Unquote(part))
}

func isScalar(doc string) bool { return jsonb.KindOf(doc) < jsonb.Array }

func invalid(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

var errSubscripts = pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts")
