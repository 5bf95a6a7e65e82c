package text_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/function/text"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type args = functiontest.Args

// words lists every string of up to this many parts.
func words(length int, parts ...string) []string {
	all := []string{""}
	for last := all; length > 0; length-- {
		var longer []string
		for _, word := range last {
			for _, part := range parts {
				longer = append(longer, word+part)
			}
		}
		all, last = append(all, longer...), longer
	}
	return all
}

var (
	counts       = []string{"-2147483648", "-1", "0", "1", "2", "7", "20", "2147483647", functiontest.Null}
	needles      = []string{" ", "o", "l", "ó", "aa", "ab", "Hd", "😀ż"}
	haystacks    = []string{"aaa", "aaaaa", "abcabc", "\u00a0a\u3000", "e\u0301x", "\ta\n"}
	patterns     = []string{"%", "_", "a%", "%c", "%o%o%", "A_C", "ŻÓ%", "%_😀", `a\%b\_c\\d`, `%\_%`, "%'%", "*", "[a]", "a?c", "$1", "abc%c", `a\`, `\abc`}
	unnormalized = args{0: {"", "abc", "é", "e\u0301", "ﬁ²Å", "한", "a\u0301\u0323"}, 1: {"NFC", "nfd", "NFKC", "NFKD", "x"}}
	encodings    = []string{"hex", "BASE64", "escape", "rot13", functiontest.Null}
	charsets     = []string{"UTF8", "utf-8", "unicode", functiontest.Null}
	templates    = append(words(2, "%s", "%I", "%L", "%%", "%2$s", "%-4s|", "%5I", "é"),
		"%", "%1", "%1$", "%-", "%*", "%*1", "%*1s", "%*0$s", "%0$s", "%0s", "%d", "%é", "%5-s", "%99999999999s", "%3$s", "%1$-05L")
)

func suite() functiontest.Suite {
	s := functiontest.Suite{
		Entries:  text.Entries(),
		Messages: true,
		Only: map[string]args{
			"encode": {1: encodings}, "convert_to": {1: charsets}, "convert_from": {1: charsets},
			"decode": {1: encodings, 0: slices.Concat(words(2, "YQ==", "YWI=", "YWJj", "=", "Y", " "), []string{"é", "61 6A", "6 1", "6g", `\x61`, `a\\\001`, `\400`})},
			"repeat": {1: counts[:7]}, "lpad": {1: counts}, "rpad": {1: counts},
			"format(text)": {0: templates}, "format(text,any)": {0: templates},
			"normalize": unnormalized, "is_normalized": unnormalized,
			"unistr":      {0: words(2, "é", `\`, `\\`, `\0061`, `\u00e9`, `\+01F600`, `\U00110000`, `\d83d`, `\DE00`, `\0000`, `\12`)},
			"like_escape": {0: words(3, "a", "é", `\`), 1: {"", "a", "é", `\`, "ab"}},
			"parse_ident": {0: append(words(3, "aB", `"`, `"x Y"`, ".", " ", "1$", "É"), `"a""b" . c`, "a.b(int)"), 1: {"t", "f"}},
		},
		Extra: map[string]args{
			"encode": {0: {strings.Repeat("x", 56), strings.Repeat("x", 57), strings.Repeat("x", 115)}},
			"chr":    {0: {"233", "55296", "65533", "1114111", "1114112"}},
			"upper":  {0: {"ßẞǆıÿ"}}, "lower": {0: {"ßẞǅİΣ"}},
			"initcap": {0: {"hELLO o'neil-SMITH 1st éÉ ǆa"}},
			"pg_size_pretty": {0: strings.Fields(`10239 10240 -10239 -10240 10239.5 10751 10752 -10752 10485247 10485248 10485247.9
				10736893951 10736893952 10994579406847 10994579406848 11258449312612351 11258449312612352`)},
		},
		Excused: func(c functiontest.Case, want, got functiontest.Outcome) bool {
			// PostgreSQL sizes a padding before it looks at whether there is one to make.
			return strings.HasSuffix(c.Entry.Name, "pad") && want.Err != nil && got.Err == nil && c.Args[2].Str() == ""
		},
	}
	for _, name := range strings.Fields("position strpos replace translate split_part btrim ltrim rtrim string_to_array string_to_table") {
		s.Extra[name] = args{0: haystacks, 1: needles}
	}
	for _, name := range strings.Fields("~~ !~~ ~~* !~~*") {
		s.Extra[name] = args{1: patterns}
	}
	return s
}

func TestAgreesWithPostgres(t *testing.T) { functiontest.Check(t, suite()) }

func TestDuckDBForms(t *testing.T) { formtest.Check(t, suite()) }

// call computes the entry with this signature.
func call(env *function.Env, signature string, actual []types.Type, a ...types.Value) (types.Value, error) {
	return builtin.Lookup(signature).Eval(&function.Call{Env: env, Args: actual}, a)
}

// checkCalls compares an entry that takes strings with some SQL, on each list of arguments.
func checkCalls(t *testing.T, signature, sql string, actual []types.Type, calls [][]string) {
	env, queries := functiontest.NewEnv(t, "UTC"), make([]functiontest.Query, len(calls))
	for i, texts := range calls {
		queries[i] = functiontest.Query{SQL: "select " + sql, Types: actual, Args: texts}
	}
	complaints := functiontest.Complaints{T: t}
	for i, want := range functiontest.NewOracle(t, "UTC").Ask(queries...) {
		var values []types.Value
		for _, s := range calls[i] {
			values = append(values, types.NewStr(s))
		}
		v, err := call(env, signature, actual, values...)
		if got := functiontest.OutcomeOf(builtin.Lookup(signature).Result, v, err, env.Types()); !got.Matches(want) {
			complaints.Add("%s of %.100q = %s, want %s", signature, calls[i], got, want)
		}
	}
}

var twoTexts = function.Of(types.Text, types.Text)

func TestLikeOnEveryShortPattern(t *testing.T) {
	var calls [][]string
	for _, pattern := range words(4, "a", "é", "%", "_", `\`) {
		for _, s := range append(words(3, "a", "é"), "%", `a\`, "aéaéa", "aaaaé") {
			calls = append(calls, []string{s, pattern})
		}
	}
	checkCalls(t, "~~(text,text)", "$1 like $2", twoTexts, calls)
}

func TestLikeDoesNotExplodeAndCanBeCancelled(t *testing.T) {
	env, s := functiontest.NewEnv(t, "UTC"), types.NewStr(strings.Repeat("a", 5000))
	pattern := types.NewStr(strings.Repeat("%a_", 500) + "b")
	if v, err := call(env, "~~(text,text)", twoTexts, s, pattern); err != nil || v != types.NewBool(false) {
		t.Errorf("got %v, %v", v, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	env.Context = ctx
	if _, err := call(env, "~~(text,text)", twoTexts, s, pattern); !pgerr.Is(err, pgerr.QueryCanceled) {
		t.Errorf("got %v", err)
	}
}

func TestFormatTakesWidthsFromArguments(t *testing.T) {
	var calls [][]string
	for _, template := range []string{"%*s|", "%-*s|", "%2$*1$I|%s", "%*2$s|", "%1$*L|", "%*3$s"} {
		for _, width := range []string{"0", "5", "-5", " 3", "x", "-2147483648"} {
			calls = append(calls, []string{template, width, "é"})
		}
	}
	checkCalls(t, "format(text,any)", "format($1, $2, $3)", function.Of(types.Text, types.Text, types.Text), calls)
}

func TestRefusesHugeResults(t *testing.T) {
	env, long, many := functiontest.NewEnv(t, "UTC"), types.NewStr(strings.Repeat("a", 20000)), types.NewInt(300_000_000)
	for signature, a := range map[string][]types.Value{
		"repeat(text,int4)":       {long, many},
		"lpad(text,int4)":         {long, many},
		"replace(text,text,text)": {long, types.NewStr("a"), long},
		"format(text,any)":        {types.NewStr("%300000000s"), long},
	} {
		if _, err := call(env, signature, twoTexts, a...); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
			t.Errorf("%s gave %v", signature, err)
		}
	}
}

func TestRandomUUIDsAreVersion4(t *testing.T) {
	seen := map[string]bool{}
	for range 100 {
		v, err := call(nil, "gen_random_uuid()", nil)
		id := types.Format(types.UUID, v, types.Context{})
		if err != nil || seen[id] || id[14] != '4' || !strings.Contains("89ab", id[19:20]) {
			t.Fatalf("got %s, %v", id, err)
		}
		seen[id] = true
	}
}
