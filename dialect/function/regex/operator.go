package regex

import (
	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/function/regex/are"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

type operator struct {
	are.Options
	negated bool
}

func operatorEntries() (entries []*function.Function) {
	for _, symbol := range []string{"~", "~*", "!~", "!~*"} {
		// A char(n) is matched with its padding, and a name in the collation "C".
		for _, t := range []types.Type{types.Text, types.Bpchar, types.Name} {
			op := operator{are.Options{Fold: symbol[len(symbol)-1] == '*', ASCII: t.Is(types.KindName)}, symbol[0] == '!'}
			entries = append(entries, &function.Function{
				Name: symbol, Args: function.Of(t, types.Text), Result: types.Bool, Eval: op.eval, DuckDB: op.inDuckDB,
			})
		}
	}
	like := overloads(function.Function{Name: "regexp_like", Args: threeTexts, Result: types.Bool, Eval: regexpLike}, 2)
	like[0].DuckDB = operator{}.inDuckDB
	return append(entries, like...)
}

func (op operator) eval(c *function.Call, a []types.Value) (types.Value, error) {
	s, err := newSearch(c, a[0].Str(), a[1].Str(), op.Options)
	if err != nil {
		return types.Null, err
	}
	return types.NewBool(s.Matches() != op.negated), s.Err()
}

func regexpLike(c *function.Call, a []types.Value) (types.Value, error) {
	s, err := searchOnce(c, "regexp_like", a, 2)
	if err != nil {
		return types.Null, err
	}
	return types.NewBool(s.Matches()), s.Err()
}

func (op operator) inDuckDB(args []*tree.Expr, _ types.Type, _ *datetime.Zone) string {
	if args[1].Op != tree.OpConst || args[1].Value.IsNull() {
		return ""
	}
	compiled, err := are.Compile(args[1].Value.Str(), op.Options)
	if err != nil {
		return ""
	}
	pattern := compiled.RE2()
	if pattern == "" {
		return ""
	}
	form := "regexp_matches($1, '" + pattern + "')"
	if op.negated {
		return "NOT " + form
	}
	return form
}
