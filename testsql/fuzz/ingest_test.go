package fuzz

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/mapping"
	"tributary/gateway/ingest/record"
)

// A payload is mapped or refused and never dropped, and what it maps to is JSON objects, one for each entry of Messages.
func FuzzMapping(f *testing.F) {
	policies := []string{
		`{"table":"t","schema":{"v":{"type":"float","bring":"[a][b]","default":1.5},"at":{"type":"timestamp","default":"now()"}}}`,
		`{"table":"bring [kind]","readings":"list","schema":{"site":{"type":"str","bring":"[site]","root":true},"n":{"bring":"[n]","optional":false}}}`,
		`{"dbms":"bring [site] \"_\" [kind]","table":"t","schema":{"*":{"bring":["*","a"]}}}`,
		`{"table":"t","schema":{"v":{"bring":"[]"},"w":{"type":"numeric(5,2)[]","bring":"[list][0][n] \":\" [site]"}}}`,
	}
	payloads := []string{`{"kind":"k","site":"s\"\n","a":{"b":2e0},"list":[{"n":1},{"n":null},3]}`, `[{"a":{"b":"x"}},{"kind":1,"list":{"n":[]}}]`,
		"{\"a\":1}\n{broken\n{\"site\":\"\\u00e9\",\n\"kind\":true}", `21.5`}
	fuzzPairs(f, policies, payloads, func(t *testing.T, policy, payload string) {
		m, err := mapping.CompilePolicy("p", []byte(policy), mapping.Spec{})
		if refused(t, err) {
			if m, err = mapping.CompilePolicy("p", []byte(policy), mapping.Spec{Database: "d"}); refused(t, err) {
				return
			}
		}
		batch := mapping.Batch{Resolve: func(database, table string) (string, string) { return database, table }}
		batch.Add(mapping.Payload{Topic: "a/b", Text: []byte(payload), Arrived: now}, m)
		for _, u := range batch.Unmapped {
			refused(t, u.Err)
		}
		for _, table := range batch.Tables {
			count := 0
			for decoder := json.NewDecoder(bytes.NewReader(table.Records)); decoder.More(); count++ {
				if err := decoder.Decode(new(map[string]json.RawMessage)); err != nil {
					t.Fatalf("the records %q: %v", table.Records, err)
				}
			}
			if count != len(table.Messages) || table.Database == "" || table.Name == "" {
				t.Errorf("%q.%q has the records %q from the messages %v", table.Database, table.Name, table.Records, table.Messages)
			}
		}
		if _, err := json.Marshal(&batch); err != nil {
			t.Errorf("the batch cannot be journalled: %v", err)
		}
	})
}

// Records are JSON, however the body is cut into reads. One survey makes room for all of them, in columns with
// usable names, and each value is one of its column's type. A second body meets the table that the first has made.
func FuzzInference(f *testing.F) {
	bodies := []string{
		`{"a":[1.5,"\n"],"b":{}}` + "\n" + `{"a":"\x"}`,
		`[{"timestamp":"2026-01-02 03:04:05.678+01","n":1,"Temp °C":-2.5e3,"on":true},{"n":9007199254740993,"on":null},7]`,
		`{"n":1.5,"N":2,"id":"123e4567-e89b-12d3-a456-426614174000","day":"2026-02-03","timestamp":1775044800}{"row_id":1,"":"\ud83d\ude00"}`,
		`{"n":"12","on":"yes","day":"2026-02-03T04:05:06Z","a":3,"insert_timestamp":"x","b":"{}"}`,
		"\xff\xfe{\x00\"\x00n\x00\"\x00:\x001\x00}\x00",
	}
	fuzzPairs(f, bodies, bodies, func(t *testing.T, first, second string) {
		table := infer.NewTable("d", "t", func(string) bool { return false })
		for _, body := range []string{first, second} {
			if records, ok := recordsOf(t, body); ok {
				table = store(t, table, records)
			}
		}
	})
}

func recordsOf(t *testing.T, body string) (records []*record.Record, ok bool) {
	var whole, piecemeal []string
	err := record.Each(strings.NewReader(body), func(r *record.Record) error {
		if r.Err == nil && !json.Valid([]byte(r.Text)) {
			t.Errorf("%q passes for a record", r.Text)
		}
		kept := *r
		kept.Members = slices.Clone(r.Members)
		records, whole = append(records, &kept), append(whole, r.Text)
		return nil
	})
	if refused(t, err) && json.Valid([]byte(body)) && !beyondLimit(err) {
		t.Errorf("valid JSON gives %v", err)
	}
	other := record.Each(iotest.HalfReader(strings.NewReader(body)), func(r *record.Record) error {
		piecemeal = append(piecemeal, r.Text)
		return nil
	})
	if (err == nil) != (other == nil) || err == nil && !slices.Equal(whole, piecemeal) {
		t.Errorf("at once it is %q and %v, and in pieces %q and %v", whole, err, piecemeal, other)
	}
	return records, err == nil
}

func store(t *testing.T, table *schema.Table, records []*record.Record) *schema.Table {
	env := environment(t.Context())
	survey := infer.NewConverter(table, nil, now, env).Survey(func(schema.Column) bool { return true })
	for _, r := range records {
		survey.Add(r)
	}
	if revised := survey.Revised(); revised != nil {
		table = revised
	}
	named := map[string]bool{}
	for _, c := range table.Columns {
		if c.Name == "" || len(c.Name) > 63 || types.CheckEncoding(c.Name) != nil || named[c.Name] {
			t.Errorf("a column is named %q", c.Name)
		}
		named[c.Name] = true
	}
	converter := infer.NewConverter(table, nil, now, env)
	for _, r := range records {
		row := make(rows.Row, len(table.Columns))
		refusal, outgrown := converter.Convert(r, row)
		if refusal != nil {
			refused(t, refusal)
			continue
		}
		if outgrown {
			t.Fatalf("the survey made no room for %s", r.Text)
		}
		for i, c := range table.Columns {
			survivesBothForms(t, c.Type, row[i])
		}
	}
	return table
}
