package fuzz

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/internal/compact"
	"tributary/ledger"
	"tributary/operator/remote"
	"tributary/planner/parse"
)

var requests = compact.For[remote.Request]()

// travels fails unless a request's compact form reads as a request with the same form.
func travels(t *testing.T, request *remote.Request) {
	t.Helper()
	sent, err := requests.Append(nil, request)
	if err != nil {
		refused(t, err)
		return
	}
	var received remote.Request
	if err := requests.Read(sent, &received); err != nil {
		t.Fatalf("a request cannot be read: %v", err)
	}
	if again, err := requests.Append(nil, &received); err != nil || !bytes.Equal(sent, again) {
		t.Fatalf("the request %q becomes %q and %v", sent, again, err)
	}
}

// A message is tried as a request to an operator, as a chunk of rows and as a ledger's entry. The first two are refused or
// survive another trip. The entry is signed, as a faulty member's would be: a ledger that takes it must still work, and open again.
func FuzzPeer(f *testing.F) {
	c := catalog{map[string]*schema.Table{}, map[string]*schema.View{}}
	c.define(f.Context(), `create table t (id serial primary key, at timestamptz default now(), v numeric(5,2) check (v > 0), s text[]);
		create view w as select id from t`)
	seeds := requestSeeds(f, c, `select date_trunc('hour', at), avg(v) filter (where s[1] like 'a%') from t where id in (1, 2) group by 1`,
		`update t set v = v * 1.5 where at < now() returning *`, `insert into t (v) values (1) on conflict do nothing`)
	for i, typ := range typesOf(f) {
		seeds = append(seeds, string(rows.AppendPacked(nil, []rows.Row{{parsed(f, typ, typed[i][1]), types.Null}})))
	}
	history := ledgerHistory(f, c)
	for _, e := range history {
		e.Chain, e.Previous, e.Signature = "", "", nil
		text, err := json.Marshal(e)
		if err != nil {
			f.Fatal(err)
		}
		seeds = append(seeds, string(text))
	}
	path := filepath.Join(f.TempDir(), "ledger")
	fuzzTexts(f, seeds, func(t *testing.T, message string) {
		var request remote.Request
		if requests.Read([]byte(message), &request) == nil {
			travels(t, &request)
		}
		if chunk, err := rows.Unpack([]byte(message)); err == nil {
			if back, err := rows.Unpack(rows.AppendPacked(nil, chunk)); err != nil || !sameRows(chunk, back) {
				t.Fatalf("the rows %v become %v and %v", chunk, back, err)
			}
		}
		var entry ledger.Entry
		if json.Unmarshal([]byte(message), &entry) == nil {
			defer os.Remove(path)
			receive(t, path, history, entry)
		}
	})
}

func requestSeeds(f *testing.F, c catalog, statements ...string) (seeds []string) {
	for _, sql := range statements {
		s, err := parse.Parse(sql)
		must(f, err)
		bound, err := c.bind(f.Context(), s[0])
		must(f, err)
		p, err := c.plan(f.Context(), bound)
		must(f, err)
		for _, fetch := range p.Fetches {
			seed, err := requests.Append(nil, &remote.Request{Statement: &remote.Statement{Database: "d", Zone: "UTC", Now: now},
				Query: &remote.Query{Tree: fetch.Query, Write: fetch.Write}})
			must(f, err)
			seeds = append(seeds, string(seed))
		}
	}
	return seeds
}

// ledgerHistory is the entries of a small network.
func ledgerHistory(f *testing.F, c catalog) []ledger.Entry {
	l, err := ledger.Open(ledger.Config{Path: filepath.Join(f.TempDir(), "ledger"), Node: "n"})
	must(f, err)
	defer l.Close()
	must(f, l.Publish(ledger.Register(ledger.Node{Name: "n", Cluster: "a", Roles: []ledger.Role{ledger.Operator}}), ledger.CreateDatabase("d")))
	table := c.tables["t"]
	table.Generation = l.View().NewGeneration(table)
	must(f, l.Publish(l.View().PutTable(table)))
	policy, err := ledger.ParsePolicy([]byte(`{"sensor":{"id":"s","unit":"C"}}`))
	must(f, err)
	must(f, l.Publish(ledger.Host(table, "a"), ledger.ClaimBlock(table, table.Columns[0].ID, "n"), ledger.PutPolicy(policy)))
	return l.Missing(nil)
}

// receive gives a new ledger the history, and then the entry on a chain of its own.
func receive(t *testing.T, path string, history []ledger.Entry, entry ledger.Entry) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	entry.Chain, entry.Sequence, entry.Previous, entry.More = ledger.Chain(hex.EncodeToString(key[ed25519.SeedSize:])), 1, "", false
	entry.Signature = ed25519.Sign(key, []byte(entry.Hash()))
	l, err := ledger.Open(ledger.Config{Path: path, Node: "m"})
	must(t, err)
	_ = l.Receive(append(slices.Clone(history), entry)) // It may be refused.
	view := l.View()
	must(t, l.Close())
	if !view.HasDatabase("d") && entry.Op == ledger.Put && view.Err() == nil && entry.Type != "database" {
		t.Error("the entry cost the ledger its database")
	}
	for _, database := range view.Databases() {
		view.Views(database)
		for _, table := range view.Tables(database) {
			view.Partitioning(table)
			view.Hosts(table.Generation)
		}
	}
	for _, cluster := range view.Clusters() {
		view.Operators(cluster)
	}
	for _, p := range view.Policies(entry.Type) {
		if text := p.JSON(""); !json.Valid(text) {
			t.Errorf("the policy %s is not JSON", text)
		}
	}
	l, err = ledger.Open(ledger.Config{Path: path, Node: "m"})
	must(t, err)
	defer l.Close()
	if l.View().Digest() != view.Digest() {
		t.Error("the ledger differs once it is opened again")
	}
}
