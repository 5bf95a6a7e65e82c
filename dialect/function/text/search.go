package text

import (
	"slices"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

var (
	twoTexts   = function.Of(types.Text, types.Text)
	threeTexts = function.Of(types.Text, types.Text, types.Text)
)

// searchEntries look for one string in another.
func searchEntries() []*function.Function {
	field := fallible("split_part", function.Of(types.Text, types.Text, types.Int4), types.Text, splitPart)
	// DuckDB splits into characters at an empty delimiter, and does not pass NULL on.
	field.DuckDB = when("CASE WHEN $1 IS NOT NULL THEN split_part($1, $2, $3) END", func(args []*tree.Expr) bool {
		return isConstant(args[1]) && args[1].Value.Str() != "" && isConstant(args[2]) && args[2].Value.Int() != 0
	})
	return []*function.Function{
		withForms(characters.position("position"), "CAST(instr($1, $2) AS INTEGER)", "instr($1, $2)"),
		withForms(characters.position("strpos"), "CAST(instr($1, $2) AS INTEGER)", "instr($1, $2)"),
		octets.position("position"),
		withForms(safe("starts_with", twoTexts, types.Bool, startsWith), "starts_with($1, $2)", ""),
		withForms(safe("^@", twoTexts, types.Bool, startsWith), "starts_with($1, $2)", ""),
		withForms(fallible("replace", threeTexts, types.Text, replace), "replace($1, $2, $3)", ""),
		withForms(safe("translate", threeTexts, types.Text, translate), "translate($1, $2, $3)", ""),
		mapping("reverse", types.Text, types.Text, reverse),
		field,
	}
}

func (u unit) position(name string) *function.Function {
	return safe(name, function.Of(u.Type, u.Type), types.Int4, func(a []types.Value) types.Value {
		before, _, found := strings.Cut(a[0].Str(), a[1].Str())
		if !found {
			return types.NewInt(0)
		}
		return types.NewInt(u.count(before) + 1)
	})
}

func startsWith(a []types.Value) types.Value {
	return types.NewBool(strings.HasPrefix(a[0].Str(), a[1].Str()))
}

func replace(a []types.Value) (string, error) {
	s, from, to := a[0].Str(), a[1].Str(), a[2].Str()
	if from == "" {
		return s, nil
	}
	if err := checkLength(int64(len(s)) + int64(strings.Count(s, from))*int64(len(to)-len(from))); err != nil {
		return "", err
	}
	return strings.ReplaceAll(s, from, to), nil
}

func translate(a []types.Value) types.Value {
	from, to := []rune(a[1].Str()), []rune(a[2].Str())
	return types.NewStr(strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, a[0].Str()))
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

func splitPart(a []types.Value) (string, error) {
	s, delimiter, n := a[0].Str(), a[1].Str(), a[2].Int()
	switch {
	case n == 0:
		return "", invalidParameter("field position must not be zero")
	case delimiter == "" && (n == 1 || n == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int64(strings.Count(s, delimiter)) + 2
	}
	for field := range strings.SplitSeq(s, delimiter) {
		if n--; n == 0 {
			return field, nil
		}
	}
	return "", nil
}
