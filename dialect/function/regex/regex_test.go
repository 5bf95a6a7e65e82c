package regex_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"tributary/dialect/builtin"
	"tributary/dialect/function"
	"tributary/dialect/function/functiontest"
	"tributary/dialect/function/regex"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/internal/engine/formtest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

type args = functiontest.Args

var (
	subjects = []string{"", "abc", "Żółć ab_1 €", "a\nb c\n", "abab 12.5", functiontest.Null}
	patterns = append(strings.Fields(`a b* ^.*$ (a)(x)? (a|ab)(c|bc)? \d+(\.\d+)? \m\w ż \s [^a]$ ^b (?n)^b [[:upper:]] .*? x|\Y '|\$1 ( (?<=a)b (?i)B{1,2}`),
		"", "a b #c", functiontest.Null)
	letters  = []string{"", "g", "i", "gi", "n", "p", "w", "x", "q", "qx", "ic", "z", "2"}
	numbers  = []string{"-1", "0", "1", "2", "3", "4", "2147483647"}
	similars = []string{"", "a%", "_b_", "(a|b)*c", `%#"b#"%`, `%\"b_\"%`, `#"a#"b#"`, "[%_]%", "[^]%]%", "[[:alpha:]%]_", `a.^$\`, `[\]%`, "éa%", functiontest.Null}
	escapes  = []string{"", "#", `\`, "é", "ab", functiontest.Null}
)

func suite() functiontest.Suite {
	s := functiontest.Suite{Entries: regex.Entries(), Messages: true, Only: map[string]args{}}
	// PostgreSQL reads this pattern before it looks at the text.
	s.Excused = func(c functiontest.Case, want, _ functiontest.Outcome) bool {
		return c.Entry.Name == "substring" && c.Args[0].IsNull() && want.Err != nil
	}
	for _, f := range s.Entries {
		only := args{0: subjects, 1: patterns}
		for i := 2; i < len(f.Args); i++ {
			if only[i] = letters; f.Args[i].Is(types.KindInt4) {
				only[i] = numbers
			}
		}
		s.Only[f.Signature()] = only
		switch {
		case f.Name == "regexp_replace":
			only[2] = []string{"", "-", `<\2\1\&>`, `\\1\0\é\`}
		case strings.HasPrefix(f.Name, "similar"):
			only[0], only[1] = similars, escapes
		case f.Name == "substring" && len(f.Args) == 3:
			only[1], only[2] = similars, escapes
		}
	}
	return s
}

func TestAgreesWithPostgres(t *testing.T) { functiontest.Check(t, suite()) }

func TestDuckDBForms(t *testing.T) { formtest.Check(t, suite()) }

type generator struct{ *rand.Rand }

func (g generator) pick(choices string) string {
	list := strings.Split(choices, " ")
	return list[g.IntN(len(list))]
}

func (g generator) join(most int, part func() string) string {
	var b strings.Builder
	for range g.IntN(most + 1) {
		b.WriteString(part())
	}
	return b.String()
}

func (g generator) pattern(depth int) string {
	branch := g.join(3, func() string {
		atom := g.pick(`a a b b . [ab] [^a] \w é \W`)
		switch choice := g.IntN(12); {
		case choice == 0:
			return g.pick(`^ $ \m \M \y \Y (?=a) (?!b) (?<=a) (?<!b+)`)
		case choice < 6 && depth > 0:
			atom = g.pick("( ( (?:") + g.pattern(depth-1) + ")"
		}
		return atom + g.pick("     * + ? *? +? ?? {2} {0} {1,1} {1,1}? {0,2} {1,2}? {2,}")
	})
	if g.IntN(4) == 0 {
		return branch + "|" + g.pattern(depth-1)
	}
	return branch
}

// checkMatches compares every match and group, for some calls of regexp_matches.
func checkMatches(t *testing.T, calls int, next func() (subject, pattern, flags string)) {
	f, env := builtin.Lookup("regexp_matches(text,text,text)"), functiontest.NewEnv(t, "UTC")
	cases, queries := make([]functiontest.Case, calls), make([]functiontest.Query, calls)
	for i := range cases {
		subject, pattern, flags := next()
		cases[i] = functiontest.Case{Entry: f, Env: env, Types: f.Args, Args: []types.Value{types.NewStr(subject), types.NewStr(pattern), types.NewStr(flags)}}
		queries[i] = functiontest.Query{SQL: "select regexp_matches($1, $2, $3)", Types: f.Args, Args: cases[i].Texts()}
	}
	complaints, refused := functiontest.Complaints{T: t}, 0
	for i, want := range functiontest.NewOracle(t, "UTC").Ask(queries...) {
		if got := cases[i].Outcome(); got.Refused() {
			refused++
		} else if !got.Agrees(want) {
			complaints.Add("%s = %s, want %s", cases[i], got, want)
		}
	}
	if refused > calls/50 {
		t.Errorf("%d of %d patterns were refused", refused, calls)
	}
}

func TestRandomPatterns(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 1))}
	checkMatches(t, 6000, func() (string, string, string) {
		return g.join(7, func() string { return g.pick("a a a b b é É - \n") }), g.pattern(2), g.pick("g g gi gn")
	})
}

func TestRandomSyntax(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(2, 2))}
	token := func() string {
		return g.pick(`a b A 1 2 , - - ^ $ [ [ [^ ] ] ( ) ) { } {1 * ? + | \ \ \d \W \x61 \141 \u0061 \b \cA : = . # < ! (? (?# (?x) (?q) ***: ***= [:alpha:] [.a.] [=a=] [[:<:]]` + " \t \n")
	}
	checkMatches(t, 12000, func() (string, string, string) {
		return "ab1A-]a{,2}\t\\.#\n[b:", g.join(6, token), g.pick("g g gi gx gp")
	})
}

func TestClasses(t *testing.T) {
	names := strings.Fields("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit")
	n := 0
	checkMatches(t, len(names), func() (string, string, string) {
		n++
		return "aZ5_ \t\v~\x7f\u0085\u00a0ªµ²×éßǅ\u0301Σж٣\u2003\u2007\u200b\u2028€Ⅷⓐ\u3000中😀", "[[:" + names[n-1] + ":]]", "g"
	})
}

func TestHardPatternsAreBounded(t *testing.T) {
	match := func(ctx context.Context, subject, pattern string) (types.Value, error) {
		call := &function.Call{Env: &function.Env{Context: ctx}}
		return builtin.Lookup("~(text,text)").Eval(call, []types.Value{types.NewStr(subject), types.NewStr(pattern)})
	}
	long := strings.Repeat("a", 100_000)
	if v, err := match(t.Context(), long, "(a*)*(a|aa)+b"); err != nil || v.Bool() {
		t.Errorf("nested repeats give %v, %v", v.Bool(), err)
	}
	for _, pattern := range []string{strings.Repeat("(", 100_000), "((a{255}){255}){255}", strings.Repeat(`\w`, 100_000), "((?=(a{255}){255}){255}){255}"} {
		if _, err := match(t.Context(), "a", pattern); !pgerr.Is(err, pgerr.InvalidRegularExpression) {
			t.Errorf("%.20s gives %v", pattern, err)
		}
	}
	if _, err := match(t.Context(), "aa", `(a)\1`); !pgerr.Is(err, pgerr.FeatureNotSupported) {
		t.Errorf("a back-reference gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := match(ctx, long, "(?=a*b)"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled match gives %v", err)
	}
}
