// Package text is the family of operators and functions on strings and bytea.
//
// Text is valid UTF-8, and case is mapped as in a PostgreSQL database whose locale is C.UTF-8.
// Where a function has a text and a bytea signature, one body serves both through a unit.
package text

import (
	"slices"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// maxLength is the most bytes of a result that can be far longer than its arguments.
const maxLength = 256 << 20

// Entries lists the family.
func Entries() []*function.Function {
	return slices.Concat(
		caseEntries(), concatEntries(), likeEntries(), formatEntries(), splitEntries(), repeatEntries(), charsetEntries(), unicodeEntries(),
		function.AsInPostgres(slices.Concat(sliceEntries(), searchEntries(), trimEntries(), encodeEntries(), codeEntries(), bitEntries())...),
	)
}

// unit is what the positions in a string type count.
type unit struct {
	types.Type
	bytes bool
}

var (
	characters = unit{Type: types.Text}
	octets     = unit{Type: types.Bytea, bytes: true}
)

func (u unit) count(s string) int64 {
	if u.bytes {
		return int64(len(s))
	}
	return int64(utf8.RuneCountInString(s))
}

// offset is how many bytes the first n units of s take. It takes any n.
func (u unit) offset(s string, n int64) int {
	switch {
	case n <= 0:
		return 0
	case n >= int64(len(s)):
		return len(s)
	case u.bytes:
		return int(n)
	}
	for i := range s {
		if n--; n < 0 {
			return i
		}
	}
	return len(s)
}

// safe is an entry that cannot fail.
func safe(name string, args []types.Type, result types.Type, eval func(a []types.Value) types.Value) *function.Function {
	return &function.Function{Name: name, Args: args, Result: result, Safe: true,
		Eval: func(_ *function.Call, a []types.Value) (types.Value, error) { return eval(a), nil }}
}

// mapping is an entry from one string to another that cannot fail.
func mapping(name string, from, to types.Type, change func(string) string) *function.Function {
	return safe(name, function.Of(from), to, func(a []types.Value) types.Value { return types.NewStr(change(a[0].Str())) })
}

// fallible is an entry that gives a string or an error.
func fallible(name string, args []types.Type, result types.Type, eval func(a []types.Value) (string, error)) *function.Function {
	return &function.Function{Name: name, Args: args, Result: result,
		Eval: func(_ *function.Call, a []types.Value) (types.Value, error) { return stringOr(eval(a)) }}
}

func stringOr(s string, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewStr(s), nil
}

// checkLength refuses a result of this many bytes before it is made.
func checkLength(bytes int64) error {
	if bytes > maxLength {
		return pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")
	}
	return nil
}

func invalidParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}
