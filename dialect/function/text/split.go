package text

import (
	"iter"
	"strings"
	"unicode/utf8"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// maxElements keeps the memory of an array of short strings near maxLength.
const maxElements = maxLength / 32

// splitEntries give several strings.
func splitEntries() []*function.Function {
	entries := []*function.Function{{
		Name: "parse_ident", Args: function.Of(types.Text, types.Bool), ArgNames: []string{"str", "strict"}, Defaults: []string{"true"},
		Result: types.ArrayOf(types.Text), Eval: parseIdent,
	}}
	for _, args := range [][]types.Type{twoTexts, threeTexts} {
		entries = append(entries,
			&function.Function{Name: "string_to_array", Args: args, Result: types.ArrayOf(types.Text), SeesNull: true, Eval: stringToArray},
			&function.Function{Name: "string_to_table", Args: args, Result: types.Text, SeesNull: true, Rows: stringToTable})
	}
	return entries
}

// fields splits a[0] at a[1], or into characters if that is NULL. A field that equals a[2] is NULL.
func fields(a []types.Value) iter.Seq[types.Value] {
	s, delimiter, null := a[0].Str(), a[1], types.Null
	if len(a) == 3 {
		null = a[2]
	}
	parts := strings.SplitSeq(s, delimiter.Str())
	if !delimiter.IsNull() && delimiter.Str() == "" {
		parts = func(yield func(string) bool) { yield(s) }
	}
	return func(yield func(types.Value) bool) {
		if s == "" {
			return
		}
		for part := range parts {
			field := types.NewStr(part)
			if field == null {
				field = types.Null
			}
			if !yield(field) {
				return
			}
		}
	}
}

func stringToArray(_ *function.Call, a []types.Value) (types.Value, error) {
	if a[0].IsNull() {
		return types.Null, nil
	}
	var elements []types.Value
	for field := range fields(a) {
		if elements = append(elements, field); len(elements) > maxElements {
			return types.Null, tooManyElements()
		}
	}
	return types.NewArray(elements), nil
}

func tooManyElements() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)
}

func stringToTable(_ *function.Call, a []types.Value) iter.Seq2[[]types.Value, error] {
	all := fields(a)
	return func(yield func([]types.Value, error) bool) {
		for field := range all {
			if !yield([]types.Value{field}, nil) {
				return
			}
		}
	}
}

func parseIdent(_ *function.Call, a []types.Value) (types.Value, error) {
	const spaces = " \t\n\r\f"
	invalid := func(detail string) (types.Value, error) {
		return types.Null, invalidParameter(`string is not a valid identifier: "%s"`, a[0].Str()).WithDetail("%s", detail)
	}
	var names []types.Value
	for rest, more := a[0].Str(), true; more; {
		var name, problem string
		switch rest = strings.TrimLeft(rest, spaces); {
		case strings.HasPrefix(rest, `"`):
			name, rest, problem = cutQuotedName(rest)
		case rest != "" && startsName(rune(rest[0])):
			name, rest = span(rest, func(r rune) bool { return startsName(r) || r == '$' || '0' <= r && r <= '9' })
			name = lowerASCII(name)
		case strings.HasPrefix(rest, "."):
			problem = `No valid identifier before ".".`
		case len(names) > 0:
			problem = `No valid identifier after ".".`
		}
		rest, more = strings.CutPrefix(strings.TrimLeft(rest, spaces), ".")
		if name == "" || !more && rest != "" && a[1].Bool() {
			return invalid(problem)
		}
		if names = append(names, types.NewStr(name)); len(names) > maxElements {
			return types.Null, tooManyElements()
		}
	}
	return types.NewArray(names), nil
}

func startsName(r rune) bool { return r >= utf8.RuneSelf || r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' }

func cutQuotedName(s string) (name, rest, problem string) {
	for rest = s; strings.HasPrefix(rest, `"`); {
		var closed bool
		if _, rest, closed = strings.Cut(rest[1:], `"`); !closed {
			return "", "", "String has unclosed double quotes."
		}
	}
	if name = s[1 : len(s)-len(rest)-1]; name == "" {
		return "", "", "Quoted identifier must not be empty."
	}
	return strings.ReplaceAll(name, `""`, `"`), rest, ""
}
