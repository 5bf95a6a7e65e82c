package mapping_test

import (
	"fmt"
	"strings"
	"testing"

	"tributary/gateway/ingest/mapping"
)

const arrived = 1786482300_000000 // 2026-08-11 21:05

func compile(t *testing.T, fields string) *mapping.Mapping {
	t.Helper()
	m, err := mapping.CompilePolicy("p", []byte(fields), mapping.Spec{Database: "d"})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func outcome(payload string, mappings ...*mapping.Mapping) string {
	b := mapping.Batch{Resolve: func(database, table string) (string, string) { return database, strings.ToLower(table) }}
	b.Add(mapping.Payload{Topic: "t", Text: []byte(payload), Arrived: arrived}, mappings...)
	var parts []string
	for _, t := range b.Tables {
		parts = append(parts, fmt.Sprint(t.Name, t.Messages, " ", strings.ReplaceAll(strings.TrimSpace(string(t.Records)), "\n", " ")))
	}
	for _, u := range b.Unmapped {
		parts = append(parts, fmt.Sprintf("refused %d %s %s", u.Position, u.Err.Code, u.Message))
	}
	return strings.Join(parts, "; ")
}

func TestPolicies(t *testing.T) {
	const (
		value    = `{"table":"t","schema":{"v":{"type":"float","bring":"[a][b]"}}}`
		readings = `{"table":"bring [kind]","readings":"list","schema":{"site":{"type":"str","bring":"[site]","root":true},` +
			`"n":{"type":"int","bring":"bring [n]","optional":false}}}`
	)
	for _, c := range []struct{ name, policy, payload, want string }{
		{"digits are kept", value, `{"a":{"b":1.50}}`, `t[1] {"v":1.50}`},
		{"a list is several messages", value, `[{"a":{"b":1}},{"c":2},{"a":{"b":3}}]`, `t[1 3] {"v":1} {"v":3}; refused 2 22000 {"c":2}`},
		{"so are lines", value, "\ufeff{\"a\":{\"b\":1}}\r\n{\"a\":{\"b\":2}}\n", `t[1 2] {"v":1} {"v":2}`},
		{"no JSON", value, `{"a":{"b":1}} on`, `refused 1 22P02 {"a":{"b":1}} on`},
		{"no UTF-8", value, "\"\xff\"", "refused 1 22021 \"\xff\""},
		{"a bare value", `{"table":"t","schema":{"v":{"bring":"[]"}}}`, `21.5`, `t[1] {"v":21.5}`},
		{"a list of values", `{"table":"t","schema":{"v":{"bring":"[1]"}}}`, `[4,5]`, `t[1] {"v":5}`},
		{"defaults", `{"table":"t","schema":{"at":{"type":"timestamp","bring":"[ts]","default":"now()"},"u":{"bring":"[u]","default":"C"},` +
			`"w":{"bring":"[w]"},"v":{"bring":"[v]","default":1}}}`, `{"v":0,"u":null}`, `t[1] {"at":"2026-08-11T21:05:00Z","u":"C","w":null,"v":0}`},
		{"readings", readings, `{"site":7,"list":[{"kind":"A_b","n":1},{"kind":"c","n":2},{"kind":"a_b","n":3}]}`,
			`a_b[1 1] {"site":7,"n":1} {"site":7,"n":3}; c[1] {"site":7,"n":2}`},
		{"a bad reading refuses its message", readings, `{"kind":"k","list":[{"n":1},{}]}`, `refused 1 22004 {"kind":"k","list":[{"n":1},{}]}`},
		{"no readings", readings, `{"kind":"k"}`, `refused 1 22000 {"kind":"k"}`},
		{"no table", readings, `{"list":[{"n":1}]}`, `refused 1 22000 {"list":[{"n":1}]}`},
		{"every field under keys", `{"table":"t","schema":{"*":{"type":"*","bring":["fields","tags"]},"host":{"bring":"[h]"}}}`,
			`{"h":"x","fields":{"a":1,"b":[2]},"tags":{"a":"y","host":"z"}}`, `t[1] {"a":1,"b":[2],"tags_a":"y","tags_host":"z","host":"x"}`},
		{"every field", `{"table":"t","schema":{"a":{"type":"str","bring":"[a]"},"*":{"bring":["*"]}}}`, `{"a":1,"b":2}`, `t[1] {"a":1,"b":2}`},
	} {
		if got := outcome(c.payload, compile(t, c.policy)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestATableTakesAMessageOnce(t *testing.T) {
	into := func(table, column string) *mapping.Mapping {
		return compile(t, fmt.Sprintf(`{"table":%q,"schema":{%q:{"bring":"[v]"}}}`, table, column))
	}
	if got, want := outcome(`{"v":1}`, into("t", "a"), into("T", "b"), into("u", "c")), `t[1] {"a":1}; u[1] {"c":1}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABadPolicyIsExplained(t *testing.T) {
	for fields, want := range map[string]string{
		`{}`:                              `needs a "schema"`,
		`{"schema":[]}`:                   `"schema" must be an object`,
		`{"table":3}`:                     `"table" must be a string`,
		`{"script":[]}`:                   `"script" is not supported (`,
		`{"schema":{"v":"[v]"}}`:          `column "v": it must be an object`,
		`{"schema":{"v":{}}}`:             `something to bring, or a default`,
		`{"schema":{"v":{"brng":""}}}`:    `unknown key "brng"`,
		`{"schema":{"v":{"bring":[]}}}`:   `only the column *`,
		`{"schema":{"v":{"bring":"[v"}}}`: `column "v"`,
		`{"schema":{"v":{"bring":"bring.count [v]"}}}`:      `brings one value`,
		`{"schema":{"v":{"type":"flaot","bring":"[v]"}}}`:   `no type "flaot"`,
		`{"schema":{"v":{"type":"int","default":"x"}}}`:     `invalid input syntax`,
		`{"schema":{"v":{"type":"int","default":"now()"}}}`: `now() is no value`,
		`{"schema":{"v":{"default":1},"v":{"default":2}}}`:  `more than once`,
	} {
		if err := mapping.CheckPolicy("p", []byte(fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", fields, err, want)
		}
	}
}
