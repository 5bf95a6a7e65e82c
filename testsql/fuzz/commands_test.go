package fuzz

import (
	"encoding/json"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/ledger/lookup"
)

// A command is read or refused, in the same way each time, and wrapping it in < and > changes nothing. None is run.
func FuzzCommand(f *testing.F) {
	registry := startNode(f).Registry()
	administrator := command.Caller{User: access.Admin, Variables: map[string]string{"!a": `a "b' (c`, "!n": "1", "$A": ""}}
	seeds := []string{"<set a = 1\n>;\n# note\nget status -- why", `set password = 'a''b'`, `b = !a$A + !n`, `blockchain get * where name = !a bring [!n]`,
		`/* c */ run client (a, b) "get status"`}
	for _, c := range registry.Commands() {
		seeds = append(seeds, c.Examples...)
	}
	fuzzTexts(f, seeds, func(t *testing.T, text string) {
		_, err := command.Lines(text)
		refused(t, err)
		command.Masked(text)
		refused(t, registry.Explain(text, pgerr.New(pgerr.SyntaxError, "syntax error")))

		call, err := registry.Require(administrator, text)
		if refused(t, err) {
			return
		}
		if call.Run == nil || len(call.Columns) == 0 || call.Command != registry.Find(text) {
			t.Fatalf("the call is %+v", call)
		}
		readOnly := administrator
		readOnly.ReadOnly = true
		if _, err := registry.Require(readOnly, text); (err != nil) != call.Changes {
			t.Errorf("Changes is %t, and a caller who may only read gets %v", call.Changes, err)
		}
		if !strings.Contains(text, "<") {
			if wrapped, err := registry.Require(administrator, "<"+text+">"); err != nil || wrapped.Command != call.Command {
				t.Errorf("between < and > it gives %+v and %v", wrapped, err)
			}
		}
	})
}

// A look-up gives rows as wide as its columns, and JSON in every format that promises it. Only JSON passes for a value.
func FuzzBring(f *testing.F) {
	queries := []string{
		`(a, b) where ([a][0] == "x" or b contains y) and c > 1 bring.table.sort(0) [a]:[b] [*]`,
		`* where name != a and port <= 900.0 or city startwith "San" bring [ip] ":" [port] separator = ", "`,
		`operator bring.json.unique [operator][name] [tags][] [tags][1]`, `* bring.list.null [a b]["x.y"]`, `* bring.count.recent`,
		`* bring.ip_port.first`, `* where tags with x bring.max [port]`, `* where name childfrom a bring.min.last [] "\n"`,
	}
	values := []string{`{"a":["x",{"b":null}],"b":"y\n\u00e9","c":1.5e3,"a b":{"x.y":true}}`, `[1,"two",[{}]]`, `"text"`}
	policy := lookup.Policy([]byte(`{"operator":{"name":"b","ip":"::1","port":32148,"city":"San Jose","tags":["x","y"]}}`))
	fuzzPairs(f, queries, values, func(t *testing.T, text, value string) {
		v, err := lookup.Parse([]byte(value))
		if refused(t, err) {
			v = policy
		} else if !json.Valid([]byte(value)) {
			t.Fatal("what is not JSON passes for a value")
		}
		_, _, err = lookup.ParseRoots(text, nil)
		refused(t, err)
		q, err := lookup.ParseQuery(text, nil)
		if refused(t, err) {
			return
		}
		q.Where.Holds(v)
		if brought := q.Bring.Value(v); !brought.IsNull() && !json.Valid([]byte(brought.JSON())) {
			t.Errorf("the value %s is not JSON", brought.JSON())
		}
		brought := q.Bring.Rows([]lookup.Value{v, policy, v})
		for _, row := range brought {
			if q.Bring.Format() == lookup.Table && len(row) != len(q.Bring.Columns()) {
				t.Errorf("the row %v has the columns %q", row, q.Bring.Columns())
			}
		}
		if spelt := q.Bring.Text(brought); q.Bring.Format() != lookup.Text && !json.Valid([]byte(spelt)) {
			t.Errorf("%s is not JSON", spelt)
		}
	})
}
