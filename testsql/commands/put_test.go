package commands

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"tributary/internal/node"
	"tributary/ledger"
)

// putReply is the reply to a PUT.
type putReply struct {
	status           int
	body             string
	Stored, Rejected int64
	Repeated         bool
	Hash             string `json:"AnyLog.hash"`
	SQLState         string
	Refusals         []struct {
		Position int64
		SQLState string
	}
}

// outcome is the status and the rows stored, then each refusal's position and code, or the failure's code.
func (r putReply) outcome() string {
	words := []string{fmt.Sprint(r.status, r.Stored)}
	for _, refusal := range r.Refusals {
		words = append(words, fmt.Sprint(refusal.Position, ":", refusal.SQLState))
	}
	return strings.TrimSpace(strings.Join(append(words, r.SQLState), " "))
}

// put sends records to a table of the database postgres. headers are names and values in turn.
func (s *site) put(table, body string, headers ...string) (reply putReply) {
	s.t.Helper()
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodPut, "http://"+s.HTTP, strings.NewReader(body))
	request.Close, request.Header = true, http.Header{"Dbms": {"postgres"}, "Table": {table}, "Type": {"json"}, "Mode": {"streaming"}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Error(err)
		return reply
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	if err := json.Unmarshal(text, &reply); err != nil {
		s.t.Errorf("%s: %s", response.Status, text)
	}
	reply.status, reply.body = response.StatusCode, string(text)
	return reply
}

func (s *site) puts(table, body, outcome string, headers ...string) putReply {
	s.t.Helper()
	reply := s.put(table, body, headers...)
	if reply.outcome() != outcome {
		s.t.Errorf("PUT %s %.300s\ngives %s, want %s\n%s", table, body, reply.outcome(), outcome, reply.body)
	}
	return reply
}

// inferred lists a table's columns after the five fixed ones.
func inferred(table string) string {
	return "select column_name, data_type from information_schema.columns where table_name = '" + table + "' and ordinal_position > 5 order by ordinal_position"
}

func TestPut(t *testing.T) {
	t.Parallel()
	query, a, b := bothStores(t)
	for _, s := range []*site{a, b} {
		table := "kinds_" + s.config.Name
		s.puts(table, `{"timestamp":"2026-01-02T03:04:05+02:00","Who's":"O'Neil","n":1,"x":1.5,"ok":true,"code":"007","at":"2026-01-02 03:04","deep":{"b":[1],"a":null},"later":null}`, "200 1")
		query.gives(inferred(table), "who_s text; n bigint; x double precision; ok boolean; code text; at timestamp without time zone; deep jsonb")
		query.gives("select timestamp, who_s, n, x, ok, code, at, deep, _cluster, row_id is null, tsd_name is null, tsd_id, insert_timestamp > now() - interval '1 minute' from "+table,
			`2026-01-02 01:04:05 O'Neil 1 1.5 t 007 2026-01-02 03:04:00 {"a": null, "b": [1]} `+s.config.Name+" f f 1 t")
		s.puts(table, `{"n":2.5,"later":"x"}`+"\n"+`{"n":"many","ghost":1}`+"\n"+`{"n":`+"\n"+`{"ok":2}`, "422 1 2:22P02 3:22P02 4:42804")
		query.gives("select n, later, timestamp > now() - interval '1 minute' from "+table+" where later is not null", "2.5 x t")
		query.gives("select count(*) from information_schema.columns where column_name = 'ghost'", "0")
		s.gives("select position, record from tributary.rejected_rows where node = '"+s.config.Name+"' order by position", `2 {"n":"many","ghost":1}; 3 {"n":; 4 {"ok":2}`)
		s.gives("get streaming", "postgres "+table+" "+s.config.Name+" 2 0 0 2 3", 0, 1, 2, 3, 4, 5, 6, 7)
		s.gives("get operator", s.config.Name+" 1 2 0 2 3 t")
	}
	for name, check := range map[string]func(query, a, b *site){
		"names": putNames, "widening": putWidening, "declared": putDeclared, "failures": putFailures, "repeats": putRepeats, "large": putLarge, "at once": putAtOnce,
	} {
		t.Run(name, func(t *testing.T) {
			within := func(s *site) *site { return &site{s.Node, s.Conn, t, s.config} }
			check(within(query), within(a), within(b))
		})
	}
}

func putNames(query, a, _ *site) {
	a.puts("Line-1", `{"Temp":1,"temp":2,"row_id":3,"xmin":4,"":5,"Größe":6,"a":7,"a":7}`, "200 1")
	a.puts("Line-1", `[{"TEMP":8,"Temp":9},{"a":1,"a":2},7]`, "422 1 2:42701 3:22023")
	query.gives("select temp_2, temp, row_id_2, xmin_2, _, größe, a from line_1 where temp_3 is null", "1 2 3 4 5 6 7")
	query.gives("select temp_3, temp_2 from line_1 where temp is null", "8 9")
	query.Must("alter table line_1 rename a to apples")
	a.puts("line_1", `[{"a":10},{"apples":100}]`, "200 2")
	query.gives("select sum(apples) from line_1", "117")

	a.puts("mixed", `[{"a":1,"b":1,"c":"x","d":9007199254740993,"e":18446744073709551615},{"a":"007","b":0.5,"c":[1],"d":0.5,"e":1}]`, "200 2")
	query.gives(inferred("mixed"), "a text; b double precision; c jsonb; d text; e numeric")
	query.gives("select a, b, jsonb_typeof(c), d, e from mixed order by row_id", "1 1 string 9007199254740993 18446744073709551615; 007 0.5 array 0.5 1")

	query.puts("fresh", `{"Timestamp":1767225600123,"price":1.5,"note":null}`, "200 1", "dbms", "New DB", "cluster", "b", "types", `{"price":"numeric(6,2)","note":"text"}`)
	query.gives("run client () sql new_db format=json:output and stat=false select timestamp::text, price::text, note, _cluster from fresh",
		`{"timestamp":"2026-01-01 00:00:00.123","price":"1.50","note":null,"_cluster":"b"}`)
}

func putWidening(query, a, b *site) {
	b.puts("counter", `{"big":9007199254740993,"round":1152921504606846976,"seen":1}`, "200 1")
	query.Must("create view seen as select seen from counter")
	a.puts("counter", `[{"big":0.5},{"round":0.5},{"seen":0.5},{"seen":21.0},{"round":2}]`, "422 3 1:22003 3:22003")
	a.puts("counter", `{"round":9007199254740993}`, "422 0 1:22003")
	query.gives(inferred("counter"), "big bigint; round double precision; seen bigint")
	query.gives("select max(big), max(round)::bigint, min(round), max(seen) from counter", "9007199254740993 1152921504606846976 0.5 21")
}

func putDeclared(query, a, _ *site) {
	query.Must(`create table parts (id int generated always as identity, name varchar(4) not null unique, qty int default 7 check (qty > 0), price numeric(4,1), tags int[])`)
	a.puts("parts", `[{"Name":"a","tags":[1,null]},{"name":"b","qty":null,"price":"2.5"},{"qty":1,"x":1},{"name":"c","qty":0,"y":1},{"name":"a"},
		{"name":"d","id":9},{"name":"e","qty":1.5},{"name":"f","price":1.25},{"name":"longer"}]`,
		"422 2 3:23502 4:23514 5:23505 6:428C9 7:22003 8:22003 9:22001")
	query.gives("select id > 0, name, coalesce(qty, -1), coalesce(price, 0), coalesce(tags, '{}') from parts order by id", "t a 7 0 {1,NULL}; t b -1 2.5 {}")
	query.gives(inferred("parts"), "")
	query.Must("create view cheap as select * from parts")
	a.puts("cheap", `{"name":"g"}`, "400 0 42809")
}

func putFailures(query, a, b *site) {
	if reply := a.puts("never", "[{\"a\":1},\n {\"a\":}]", "400 0 22P02"); !strings.Contains(reply.body, "line 2, column 7") {
		a.t.Errorf("the fault is not located: %s", reply.body)
	}
	a.puts("never", `{"timestamp":"01/02/2026"}`, "422 0 1:22007")
	a.puts("never", `[]`, "200 0")
	a.puts("never", ``, "400 0 08P01")
	a.puts("", `{}`, "400 0 08P01")
	a.puts("never", `{}`, "400 0 42939", "dbms", "blockchain")
	a.puts("never", `{}`, "404 0 42704", "cluster", "nowhere")
	a.puts("never", `{}`, "415 0 0A000", "type", "csv")
	a.puts("never", `{}`, "415 0 0A000", "Content-Encoding", "br")
	a.puts("never", `{}`, "400 0 08P01", "Content-Encoding", "gzip")
	a.puts("never", `{}`, "400 0 0A000", "types", `{"a":"regclass"}`)
	a.Must("run operator where create_table = false")
	a.puts("never", `{}`, "404 0 42P01")
	query.puts("never", `{}`, "404 0 42P01", "cluster", a.config.Name)
	b.puts("never", `{}`, "404 0 42P01", "cluster", a.config.Name)
	a.puts("elsewhere", `{}`, "200 1", "cluster", b.config.Name)
	a.Must("run operator where create_table = true")
	query.gives("select count(*) from tributary.tables where name = 'never'", "0")
}

func putRepeats(query, a, _ *site) {
	const body = `[{"v":1},{"timestamp":"soon"}]`
	first := a.puts("once", body, "422 1 2:22007", "Idempotency-Key", "k")
	again := a.puts("once", body, "422 1 2:22007", "Idempotency-Key", "k")
	if first.Repeated || !again.Repeated || again.Hash != fmt.Sprintf("%x", md5.Sum([]byte(body))) {
		a.t.Errorf("the replies are %s and %s", first.body, again.body)
	}
	a.puts("once", `{"w":2}`, "409 0 42710", "Idempotency-Key", "k")
	query.gives("select count(*) from once", "1")
	query.gives(inferred("once"), "v bigint")
	a.gives(`select count(*) from tributary.rejected_rows where record like '%soon%'`, "1")
}

// putLarge has a body that goes to a file, and shows its new key or its fault only after many rows have been sent on.
func putLarge(query, a, _ *site) {
	rows := "[" + strings.Repeat(`{"pad":"`+strings.Repeat("x", 1000)+`"},`, 4500)
	a.puts("large", `{"pad":""}`, "200 1")
	a.puts("large", rows+"oops]", "400 0 22P02")
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, rows+`{"last":true}]`)
	_ = zipper.Close()
	a.puts("large", zipped.String()[:zipped.Len()-4], "400 0 08P01", "Content-Encoding", "gzip")
	a.puts("large", zipped.String(), "200 4501", "Content-Encoding", "gzip")
	query.gives("select count(*), count(last), sum(length(pad)) from large", "4502 1 4500000")
}

func putAtOnce(query, a, b *site) {
	var sending sync.WaitGroup
	for i := range 8 {
		sending.Go(func() {
			s := []*site{a, b}[i%2]
			s.puts("race", fmt.Sprintf(`{"v":%d,"own%d":1}`, i, i), "200 1")
			s.puts("race", `{"v":0.5}`, "200 1")
		})
	}
	sending.Wait()
	query.gives("select count(*), sum(v), sum(coalesce(own0, own1, own2, own3, own4, own5, own6, own7)) from race", "16 32 8")
}

// Each site works while the other is away, so neither knows of the other's changes.
func TestPutDuringASplit(t *testing.T) {
	t.Parallel()
	a := startSite(t, node.Config{Name: "a"})
	b := startSite(t, node.Config{Name: "b", Join: []string{a.Peer}})
	a.puts("old", `{"v":1}`, "200 1")
	b.puts("old", `{"v":2}`, "200 1")
	b.stop()
	a.puts("old", `{"v":0.5}`, "200 1")
	a.puts("young", `{"n":1,"Temp":10}`, "200 1")
	a.stop()
	b.start()
	b.puts("old", `{"v":0.25,"extra":true}`, "200 1")
	b.puts("young", `{"n":0.5,"temp":20}`, "200 1")
	a.start()
	for _, s := range []*site{a, b} {
		s.eventually("select sum(v), count(extra) from old", "3.75 | 1")
		s.eventually("select sum(n), count(temp), count(temp_2), sum(temp) + sum(temp_2) from young", "1.5 | 1 | 1 | 30")
	}
	a.puts("young", `{"Temp":10,"temp":20}`, "200 1")
	b.gives("select count(distinct temp), count(distinct temp_2) from young", "1 1")
}

func TestAPublisherHeedsItsOperatorsCreateTable(t *testing.T) {
	t.Parallel()
	a := startSite(t, node.Config{Name: "a"})
	p := startSite(t, node.Config{Name: "p", Roles: []ledger.Role{ledger.Publisher}, Join: []string{a.Peer}})
	a.Must("run operator where create_table = false")
	p.puts("fresh", `{"v":1}`, "404 0 42P01")
	a.gives("select count(*) from tributary.tables where name = 'fresh'", "0")
	a.Must("run operator where create_table = true")
	p.puts("fresh", `{"v":2}`, "200 1")
	a.Must("run operator where create_table = false")
	p.puts("fresh", `{"v":3}`, "200 1")
	a.gives("select sum(v) from fresh", "5")
}
