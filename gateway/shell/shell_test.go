package shell

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSplitting(t *testing.T) {
	var v vocabulary
	for _, name := range []string{"get status", "set", "set data distribution", "drop partition", "drop table", "create table"} {
		v = append(v, entry{name: strings.Fields(name)})
	}
	// Each input ends with a command, which shows that nothing before it is left open.
	for input, want := range map[string][]statement{
		"# it's\n-- it's\n/* a\n' */\n":              nil,
		"gte status":                                 {{commandText, "gte status"}},
		"end = it's":                                 {{commandText, "end = it's"}},
		"set a = 1":                                  {{commandText, "set a = 1"}},
		"set data distribution where a = b":          {{commandText, "set data distribution where a = b"}},
		"DROP partition where a = b":                 {{commandText, "DROP partition where a = b"}},
		"drop table t where dbms = d":                {{commandText, "drop table t where dbms = d"}},
		"<a = {\n\"b\": 1};\n> # end":                {{commandText, "<a = {\n\"b\": 1};\n> # end"}},
		"drop table\nt;":                             {{sqlText, "drop table\nt;"}},
		"set time zone\n'UTC';":                      {{sqlText, "set time zone\n'UTC';"}},
		"select 1; select\n2; -- a":                  {{sqlText, "select 1;"}, {sqlText, "select\n2;"}},
		"select ';\n''', \";\" -- ;\n/* /* */ ; */;": {{sqlText, "select ';\n''', \";\" -- ;\n/* /* */ ; */;"}},
		"select e'''\\';', $a$;\n$$;$a$, a$b$, (;);": {{sqlText, "select e'''\\';', $a$;\n$$;$a$, a$b$, (;);"}},
		"select date'\\'; \\c a":                     {{sqlText, "select date'\\';"}, {local, `\c a`}},
		"exit;\nexit msg client 1":                   {{local, "exit"}, {commandText, "exit msg client 1"}},
	} {
		var s splitter
		var got []statement
		for line := range strings.SplitSeq(input+"\nget status", "\n") {
			got = append(got, s.add(line, v)...)
		}
		if want = append(want, statement{commandText, "get status"}); !slices.Equal(got, want) {
			t.Errorf("%q gives %v, want %v", input, got, want)
		}
	}
}

func TestFlagsBeatTheAddressWhichBeatsVariables(t *testing.T) {
	for _, name := range []string{"PGHOST", "PGUSER", "PGSERVICE", "PGPASSWORD"} {
		t.Setenv(name, "")
	}
	t.Setenv("PGPORT", "7")
	t.Setenv("PGDATABASE", "variable")
	for want, c := range map[string]Config{
		"127.0.0.1 7 admin variable ": {},
		"::1 8 admin a b ":            {Address: "[::1]:8", Database: "a b"},
		"h 7 flag d p@":               {Address: "postgres://u:p%40@h/d?sslmode=disable", User: "flag"},
	} {
		config, err := c.connection()
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(config.Host, " ", config.Port, " ", config.User, " ", config.Database, " ", config.Password); got != want {
			t.Errorf("%+v gives %q, want %q", c, got, want)
		}
	}
	for _, address := range []string{"http://h", "postgres://u:hunter2@h:x", "postgres://h?password=hunter2&sslmode=no"} {
		if _, err := (Config{Address: address}).connection(); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
