package parse

import (
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

func TestDeepNestingIsRefused(t *testing.T) {
	const n = 100_000
	for name, text := range map[string]string{
		"sums":           "select 1" + strings.Repeat("+1", n),
		"casts":          "select 1" + strings.Repeat("::int", n),
		"parentheses":    "select " + strings.Repeat("(", n) + "1" + strings.Repeat(")", n),
		"negations":      "select " + strings.Repeat("not ", n) + "true",
		"unions":         "select 1, 2" + strings.Repeat(" union select 1, 2", n),
		"joins":          "select from t" + strings.Repeat(" join t on a and b", n),
		"cases":          "select " + strings.Repeat("case when true then ", n) + "1" + strings.Repeat(" end", n),
		"betweens":       "select 1" + strings.Repeat(" between 1 and 2 is null", n),
		"keyword fields": "select 1" + strings.Repeat(" + t./**/and", n),
		"nested chains":  "select " + strings.Repeat("(", 500) + "1" + strings.Repeat(strings.Repeat("+1", 400)+")", 500),
	} {
		if _, err := Parse(text); !pgerr.Is(err, pgerr.StatementTooComplex) {
			t.Errorf("%s: got %v, want 54001", name, err)
		}
	}
}

func TestLongFlatStatementsParse(t *testing.T) {
	const n = 3 * ceiling.StatementDepth
	for name, text := range map[string]string{
		"rows":       "insert into t values (1)" + strings.Repeat(", (-1, null, 'a'::text)", n),
		"conditions": "select where a" + strings.Repeat(" or a = 1 and b between 1 and 2", n),
		"branches":   "select case" + strings.Repeat(" when a = 1 then b + 1", n) + " end",
		"statements": strings.Repeat("select 1 union select 1 + 1;", n),
		"string":     "select '" + strings.Repeat("(+", n) + "'",
		"near limit": "select 1" + strings.Repeat("+1", ceiling.StatementDepth-5),
	} {
		if _, err := Parse(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheGrammarsErrorsHavePostgreSQLsCodes(t *testing.T) {
	for text, want := range map[string]pgerr.Code{
		"create user public":                               "42939",
		"create user session_user":                         "42939",
		"grant select on t to none":                        "42939",
		"select sum(1) over (rows unbounded following)":    "42P20",
		"select sum(1) over (rows 1 following)":            "42P20",
		"select 1::float(54)":                              "22023",
		"select unique (select 1)":                         "0A000",
		"create table t (a int, check (a > 0) deferrable)": "0A000",
		"create schema if not exists a create table b ()":  "0A000",
		"select 1 limit 1, 2":                              "42601",
		"select 'it is not yet implemented":                "42601",
	} {
		if _, err := Parse(text); !pgerr.Is(err, want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestSyntaxErrorCountsBytes(t *testing.T) {
	const text = "select 'ü' frm x y"
	_, err := Parse(text)
	if got, want := pgerr.From(err), strings.Index(text, "x")+1; got.Code != pgerr.SyntaxError || got.Position != want {
		t.Errorf("got %v at %d, want a syntax error at %d", got, got.Position, want)
	}
}
