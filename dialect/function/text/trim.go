package text

import (
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/types"
)

func trimEntries() []*function.Function {
	var entries []*function.Function
	for _, side := range []struct {
		name, duckDB string
		trim         func(s, cut string) string
		left, right  bool
	}{
		{"btrim", "trim", strings.Trim, true, true},
		{"ltrim", "ltrim", strings.TrimLeft, true, false},
		{"rtrim", "rtrim", strings.TrimRight, false, true},
	} {
		spaces := mapping(side.name, types.Text, types.Text, func(s string) string { return side.trim(s, " ") })
		chosen := safe(side.name, twoTexts, types.Text, func(a []types.Value) types.Value {
			return types.NewStr(side.trim(a[0].Str(), a[1].Str()))
		})
		bytes := safe(side.name, function.Of(types.Bytea, types.Bytea), types.Bytea, func(a []types.Value) types.Value {
			return types.NewStr(trimBytes(a[0].Str(), a[1].Str(), side.left, side.right))
		})
		// Left to itself, DuckDB trims every kind of Unicode space.
		entries = append(entries, withForms(spaces, side.duckDB+"($1, ' ')", ""), withForms(chosen, side.duckDB+"($1, $2)", ""), bytes)
	}
	return entries
}

func trimBytes(s, cut string, left, right bool) string {
	for left && s != "" && strings.IndexByte(cut, s[0]) >= 0 {
		s = s[1:]
	}
	for right && s != "" && strings.IndexByte(cut, s[len(s)-1]) >= 0 {
		s = s[:len(s)-1]
	}
	return s
}
