package text

import (
	"slices"
	"strconv"
	"strings"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

func concatEntries() []*function.Function {
	same := func(t types.Type) *function.Function {
		return fallible("||", function.Of(t, t), t, func(a []types.Value) (string, error) { return join(a[0].Str(), a[1].Str()) })
	}
	mixed := func(left, right types.Type) *function.Function {
		return &function.Function{Name: "||", Args: function.Of(left, right), Result: types.Text, Eval: concatAsText,
			DuckDB: when("CAST($1 AS VARCHAR) || CAST($2 AS VARCHAR)", allPrintAlikeInDuckDB)}
	}
	return append(
		function.AsInPostgres(withForms(same(types.Text), "$1 || $2", "$1 || $2"), same(types.Bytea)),
		mixed(types.Text, types.AnyNonArray), mixed(types.AnyNonArray, types.Text),
		&function.Function{Name: "concat", Args: function.Of(types.Any), Variadic: true, Result: types.Text, SeesNull: true,
			Eval:   func(c *function.Call, a []types.Value) (types.Value, error) { return concat(c, a, 0, "") },
			DuckDB: concatInDuckDB("concat")},
		&function.Function{Name: "concat_ws", Args: function.Of(types.Text, types.Any), Variadic: true, Result: types.Text, SeesNull: true,
			Eval: func(c *function.Call, a []types.Value) (types.Value, error) {
				if a[0].IsNull() {
					return types.Null, nil
				}
				return concat(c, a, 1, a[0].Str())
			},
			DuckDB: concatInDuckDB("concat_ws")},
	)
}

func join(parts ...string) (string, error) {
	var length int64
	for _, part := range parts {
		length += int64(len(part))
	}
	if err := checkLength(length); err != nil {
		return "", err
	}
	return strings.Join(parts, ""), nil
}

// castToText converts argument i as a cast does, which for a boolean or a char(n) is not how it prints.
func castToText(c *function.Call, a []types.Value, i int) (string, error) {
	casters, ok := c.Memo.([]types.Converter)
	if !ok {
		for _, t := range c.Args {
			casters = append(casters, types.Caster(t, types.Text, true))
		}
		c.Memo = casters
	}
	v, err := casters[i](a[i], c.Types())
	return v.Str(), err
}

func concatAsText(c *function.Call, a []types.Value) (types.Value, error) {
	var sides [2]string
	for i := range sides {
		var err error
		if sides[i], err = castToText(c, a, i); err != nil {
			return types.Null, err
		}
	}
	return stringOr(join(sides[:]...))
}

// concat prints the arguments from the first given on, and leaves out NULLs.
func concat(c *function.Call, a []types.Value, first int, separator string) (types.Value, error) {
	var out []byte
	before := ""
	for i := first; i < len(a); i++ {
		if a[i].IsNull() {
			continue
		}
		out, before = types.AppendText(append(out, before...), c.Args[i], a[i], c.Types()), separator
		if err := checkLength(int64(len(out))); err != nil {
			return types.Null, err
		}
	}
	return types.NewStr(string(out)), nil
}

func allPrintAlikeInDuckDB(args []*tree.Expr) bool {
	return !slices.ContainsFunc(args, func(e *tree.Expr) bool {
		return !e.Type.IsInteger() && !e.Type.Is(types.KindText, types.KindVarchar, types.KindName)
	})
}

func concatInDuckDB(name string) function.Form {
	return func(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
		if !allPrintAlikeInDuckDB(args) {
			return ""
		}
		texts := make([]string, len(args))
		for i := range texts {
			texts[i] = "CAST($" + strconv.Itoa(i+1) + " AS VARCHAR)"
		}
		return name + "(" + strings.Join(texts, ", ") + ")"
	}
}
