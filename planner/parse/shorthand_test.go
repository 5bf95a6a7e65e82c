package parse

import (
	"strings"
	"testing"
)

func TestExpandSpellsOutShorthands(t *testing.T) {
	for written, want := range map[string]string{
		"select NOW() - 1 day":                    "select NOW() - (interval '1 day')",
		"select now() -3d +4t-1.5H, 2":            "select now() -(interval '3 day') +(interval '4 minute')-(interval '1.5 hour'), 2",
		"select now ( ) /* c */ - 10\n minutes":   "select now ( ) /* c */ - (interval '10 minutes')",
		"select current_date + 1month - 2 m":      "select current_date + (interval '1 month') - (interval '2 month')",
		"select avg(x)::FLOAT(2)as y":             "select avg(x)::float8(2)as y",
		"select period(day, 1, a, f(b), and c)":   "select period(day, 1, a, f(b),  c)",
		"select 'é 3d', now() -3d":                "select 'é 3d', now() -(interval '3 day')",
		"select 'now() - 1 day' -- now() -3d":     "",
		`select $$x::float(2)$$, "now() -3d"`:     "",
		"select x - 1 days, now() - 1 dayz":       "",
		"select now() - interval '1 day', f(1,2)": "",
		"select x::float, cast(x as float(2))":    "",
		"select f(1, and 2), now() -":             "",
		"select 'open":                            "",
	} {
		if want == "" {
			want = written
		}
		if got := Expand(written).Text; got != want {
			t.Errorf("%s\n got %s\nwant %s", written, got, want)
		}
	}
}

func TestTargetsAreFoundAsWritten(t *testing.T) {
	targets := []string{"now() -3d", "COUNT( * )", "(a + b)::float(2)", "a is distinct from t.from", "array[1, 2]",
		"mode() within group (order by a)", "'it''s'", "extract(day from now() - 1 day)"}
	for _, tail := range []string{"", ";", " /* c */ from t", " order by 1"} {
		e := Expand("select " + strings.Join(targets, " , ") + tail)
		statements, err := Parse(e.Text)
		if err != nil {
			t.Fatal(err)
		}
		for i, node := range statements[0].Node.GetSelectStmt().TargetList {
			if got := e.Target(int(node.GetResTarget().Location)); got != targets[i] {
				t.Errorf("got %q, want %q", got, targets[i])
			}
		}
	}
}
