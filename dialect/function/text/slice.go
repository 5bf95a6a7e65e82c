package text

import (
	"math"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// sliceEntries measure strings and cut them by position.
func sliceEntries() []*function.Function {
	entries := []*function.Function{
		withForms(measure("octet_length", types.Text, octets.count), "CAST(strlen($1) AS INTEGER)", ""),
		withForms(measure("octet_length", types.Bpchar, octets.count), "CAST(strlen($1) AS INTEGER)", ""),
		withForms(measure("octet_length", types.Bytea, octets.count), "CAST(octet_length($1) AS INTEGER)", ""),
		withForms(measure("length", types.Bytea, octets.count), "CAST(octet_length($1) AS INTEGER)", ""),
		end("left", left), end("right", right),
	}
	for _, name := range []string{"length", "char_length", "character_length"} {
		entries = append(entries,
			withForms(measure(name, types.Text, characters.count), "CAST(length($1) AS INTEGER)", "length($1)"),
			withForms(measure(name, types.Bpchar, func(s string) int64 { return characters.count(strings.TrimRight(s, " ")) }),
				"CAST(length(rtrim($1, ' ')) AS INTEGER)", ""))
	}
	for _, u := range []unit{characters, octets} {
		entries = append(entries, u.substrings("substr")...)
		entries = append(entries, u.substrings("substring")...)
		entries = append(entries,
			&function.Function{Name: "bit_length", Args: function.Of(u.Type), Result: types.Int4, Eval: bitLength},
			fallible("overlay", function.Of(u.Type, u.Type, types.Int4), u.Type, u.overlay),
			fallible("overlay", function.Of(u.Type, u.Type, types.Int4, types.Int4), u.Type, u.overlay))
	}
	return entries
}

func measure(name string, t types.Type, size func(string) int64) *function.Function {
	return safe(name, function.Of(t), types.Int4, func(a []types.Value) types.Value { return types.NewInt(size(a[0].Str())) })
}

func bitLength(_ *function.Call, a []types.Value) (types.Value, error) {
	bits := 8 * octets.count(a[0].Str())
	if bits > math.MaxInt32 {
		return types.Null, integerOutOfRange()
	}
	return types.NewInt(bits), nil
}

func end(name string, cut func(s string, n int64) string) *function.Function {
	f := safe(name, function.Of(types.Text, types.Int4), types.Text, func(a []types.Value) types.Value {
		return types.NewStr(cut(a[0].Str(), a[1].Int()))
	})
	f.DuckDB = when(`"`+name+`"($1, $2)`, func(args []*tree.Expr) bool { return isAtLeast(args[1], -math.MaxInt32) })
	return f
}

func left(s string, n int64) string {
	if n < 0 {
		n += characters.count(s)
	}
	return s[:characters.offset(s, n)]
}

func right(s string, n int64) string {
	// PostgreSQL negates in 32 bits, so that the least integer drops nothing.
	dropped := int64(-int32(n))
	if n >= 0 {
		dropped += characters.count(s)
	}
	return s[characters.offset(s, dropped):]
}

func (u unit) substrings(name string) []*function.Function {
	rest := safe(name, function.Of(u.Type, types.Int4), u.Type, func(a []types.Value) types.Value {
		return types.NewStr(u.from(a[0].Str(), a[1].Int()))
	})
	part := fallible(name, function.Of(u.Type, types.Int4, types.Int4), u.Type, func(a []types.Value) (string, error) {
		start, count := a[1].Int(), a[2].Int()
		if count < 0 {
			return "", negativeLength()
		}
		s := u.from(a[0].Str(), start)
		return s[:u.offset(s, start+count-max(start, 1))], nil
	})
	if !u.bytes {
		// DuckDB counts a negative start from the end, and a negative length backwards.
		rest.DuckDB = function.Always("substr($1, CASE WHEN $2 < 1 THEN 1 ELSE $2 END)")
		part.DuckDB = when("substr($1, $2, $3)", func(args []*tree.Expr) bool { return isAtLeast(args[1], 1) && isAtLeast(args[2], 0) })
	}
	return []*function.Function{rest, part}
}

// from is s from a position on. The first is 1.
func (u unit) from(s string, start int64) string { return s[u.offset(s, start-1):] }

func (u unit) overlay(a []types.Value) (string, error) {
	s, placed, start := a[0].Str(), a[1].Str(), a[2].Int()
	resume := start + u.count(placed)
	if len(a) == 4 {
		resume = start + a[3].Int()
	}
	switch {
	case start < 1:
		return "", negativeLength()
	case resume > math.MaxInt32:
		return "", integerOutOfRange()
	}
	return join(s[:u.offset(s, start-1)], placed, u.from(s, resume))
}

func negativeLength() error {
	return pgerr.New(pgerr.SubstringError, "negative substring length not allowed")
}

func integerOutOfRange() error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "integer out of range")
}
