package security

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func (p *plant) agentTables(t *testing.T) {
	p.admin.Must("create table sensors (timestamp timestamptz not null, device varchar(8), value numeric(6,2))")
	p.admin.Must("partition plant sensors using timestamp by 1 day")
	p.admin.Must(`insert into sensors values ('2026-01-01 10:00Z', 'a', 1), ('2026-01-01 10:30Z', 'a', 2), ('2026-01-01 10:00Z', 'b"$x', 9)`)
	p.admin.Must(`create view "Names" as select name as title from recipes`)
	a := p.agent(t, admin)
	a.gets("list_tables", `{"limit":2}`,
		`{"next":"plant/readings","tables":[{"database":"plant","name":"Names","kind":"view"},{"database":"plant","name":"readings","kind":"table"}]}`)
	a.gets("list_tables", `{"limit":2,"after":"plant/readings"}`,
		`{"tables":[{"database":"plant","name":"recipes","kind":"table"},{"database":"plant","name":"sensors","kind":"table"}]}`)
	a.gets("list_tables", `{"database":"postgres"}`, `{"tables":[]}`)
	a.fails("list_tables", `{"database":"none"}`, "3D000")
	a.fails("list_tables", `{"dbms":"plant"}`, "dbms")
	a.gets("describe_table", `{"database":"plant","table":"sensors"}`, `"columns":[{"name":"timestamp","type":"timestamp with time zone","not_null":true},`+
		`{"name":"device","type":"character varying(8)"},{"name":"value","type":"numeric(6,2)"}],"partition_column":"timestamp","clusters":["site"]}`)
	a.gets("describe_table", `{"database":"plant","table":"recipes"}`, `"primary_key":["id"]`)
	a.gets("describe_table", `{"database":"plant","table":"Names"}`, `"kind":"view","columns":[{"name":"title","type":"text"}]}`)
	a.fails("describe_table", `{"database":"plant","table":"names"}`, "42P01")
}

func (p *plant) agentOnlyReads(t *testing.T) {
	a := p.agent(t, admin)
	const state = "select (select count(*) from tributary.policies), (select sum(n) from readings)"
	before, pid := p.admin.Must(state).Lines(true), p.admin.Must("select pg_backend_pid()").Lines(true)[0]
	for code, statements := range map[string][]string{
		"25006": {
			"insert into readings values (2)", "update readings set n = 5 returning n", "delete from readings", "truncate readings",
			"explain analyze delete from readings", "create table t (a int)", "create table t as table readings", "select * into t from readings",
			"drop table readings", "create view v as select 1", "create database d", "create user eve", "grant select on recipes to public",
			"set tributary.pushdown = off", "begin", "copy readings to stdout", "copy readings from stdin", "prepare s as select 1",
			"declare c cursor with hold for select 1", "select pg_terminate_backend(" + pid + ")", "select pg_cancel_backend(" + pid + ") from readings",
			"create uns a", "/* x */ run client (site) get status", "sql plant delete from readings",
		},
		"42601": {"", "select 1; delete from readings", "select set_config('transaction_read_only', 'off', false); delete from readings"},
		"0A000": {"with gone as (delete from readings returning n) select * from gone", "select nextval('s')", "select setval('s', 1)"},
	} {
		for _, statement := range statements {
			a.fails("run_sql", asking(statement), code)
		}
	}
	a.gets("run_sql", asking("explain delete from readings"), "QUERY PLAN")
	a.gets("run_sql", asking("select set_config('timezone', 'Asia/Tokyo', false)"), "Tokyo")
	a.gets("run_sql", asking("show timezone"), `[["UTC"]]`)
	p.wants(admin, state, before...)
}

func (p *plant) agentResults(t *testing.T) {
	a := p.agent(t, admin)
	a.gets("run_sql", `{"sql":"select 9007199254740993, 0.10000000000000000000010, 'NaN'::float8, null, '', '<é>', '[1e400]'::json, true"}`,
		`"rows":[["9007199254740993","0.10000000000000000000010","NaN",null,"","<é>","[1e400]","t"]]`)
	a.gets("run_sql", asking("select n, _cluster from readings where false"),
		`{"truncated":false,"columns":[{"name":"n","type":"bigint"},{"name":"_cluster","type":"text"}],"rows":[]}`)
	a.gets("run_sql", asking("select generate_series(1, 3)", `"max_rows":3`), `{"truncated":false,"columns"`)
	a.gets("run_sql", asking("select generate_series(1, 4)", `"max_rows":3`), `{"truncated":true,"warnings":["The result is incomplete: max_rows cut it after 3 rows.`)
	a.gets("run_sql", asking("select * from generate_series(1, 1000000000000)"), "max_rows cut it after 200 rows")
	a.gets("run_sql", asking("select repeat('x', 30000) from generate_series(1, 3)"), "max_bytes cut it after 2 rows")
	a.gets("run_sql", asking("select repeat(chr(1), 100)", `"max_bytes":500`), "max_bytes cut it after 0 rows")
	a.gets("run_sql", asking("select repeat('<', 100)", `"max_bytes":500`), "max_bytes cut it after 0 rows")
	a.fails("run_sql", asking("select 1", `"max_rows":10001`), "max_rows must be from 1 to 10000")
	a.fails("run_sql", asking("select 1", `"timeout_seconds":-1`), "timeout_seconds must be from 1 to 300")
	a.fails("run_sql", asking("select 'é', abs(true)"), "(SQLSTATE 42883)\nHINT: No function matches the given name and argument types. You might need to add explicit type casts.\nPOSITION: 13")
	a.fails("run_sql", asking("select 1 / (n - 1) from readings"), "22012")
	a.fails("run_sql", asking("select '\x00'"), "22021")
	a.fails("run_sql", `{"sql":"select 1","database":"none"}`, "3D000")
	if text, _ := a.call("run_sql", asking("select repeat('x', 100000)::int")); len(text) > 3000 || !strings.Contains(text, "22P02") {
		t.Errorf("an error has %d bytes: %.100s", len(text), text)
	}
}

func (p *plant) awaitState(t *testing.T, sql, state string) {
	t.Helper()
	process.Await(t, sql+" is "+state, func() bool {
		return slices.Equal(p.admin.Must("select coalesce(error_code, state) from tributary.queries where query = '"+sql+"'").Lines(true), []string{state})
	})
}

func (p *plant) agentCancels(t *testing.T) {
	var calls sync.WaitGroup
	defer calls.Wait()
	impatient := p.agent(t, reader)
	calls.Go(func() {
		impatient.fails("run_sql", asking("select pg_sleep(60)", `"timeout_seconds":1`), "statement timeout (SQLSTATE 57014)\nHINT: The limit was 1 s.")
	})
	for i, version := range []string{"", "2025-06-18"} {
		a, err := p.connectAgent(t, reader, version)
		p.check(err)
		sql := fmt.Sprintf("select pg_sleep(%d)", 100+i)
		ctx, cancel := context.WithCancel(t.Context())
		calls.Go(func() { _, _ = a.try(ctx, "run_sql", asking(sql, `"timeout_seconds":300`)) })
		p.awaitState(t, sql, "running")
		cancel()
		p.awaitState(t, sql, "57014")
	}

	// Some clients only notify, and leave the call's connection open.
	send := func(u user, client, message string) string {
		return p.http(u, http.MethodPost, "/mcp", `{"jsonrpc":"2.0",`+message+"}",
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Session-Id", client).text
	}
	const sql, cancel = "select pg_sleep(200)", `"method":"notifications/cancelled","params":{"requestId":7}`
	calls.Go(func() {
		// The call's own failure may overtake the end of its request.
		if got := send(reader, "one", `"id":7,"method":"tools/call","params":{"name":"run_sql","arguments":`+asking(sql)+"}"); got != "" && !strings.Contains(got, "user request") {
			t.Errorf("a cancelled call gives %s", got)
		}
	})
	p.awaitState(t, sql, "running")
	send(writer, "one", cancel)
	send(reader, "another", cancel)
	p.awaitState(t, sql, "running")
	send(reader, "one", cancel)
	p.awaitState(t, sql, "57014")
}

func (p *plant) agentNamespace(t *testing.T) {
	a := p.agent(t, admin)
	a.gets("browse_namespace", `{}`, `{"nodes":[]}`)
	const plain = `{"path":"acme/line/a","database":"plant","table":"sensors","filter":"device = 'a'"`
	const odd = `{"path":"acme/line \"2\" where !x; -- $HOME","database":"plant","table":"sensors","filter":"\"device\" = 'b\"$x'","time_column":"timestamp","value_column":"value"`
	for _, node := range []string{plain, plain, odd, `{"path":"acme/spare"`} {
		a.gets("extend_namespace", node+"}", node+`,"children":0}`)
	}
	a.fails("extend_namespace", `{"path":"acme/#"}`, "invalid namespace path")
	a.fails("extend_namespace", `{"path":"acme/x","filter":"true"}`, "needs both database and table")
	a.fails("extend_namespace", `{"path":"acme/x","database":"plant","table":"sensors\" and filter = \"true"}`, "42P01")
	a.fails("extend_namespace", `{"path":"acme/x","database":"plant","table":"sensors","filter":"none = 1"}`, "42703")

	a.gets("browse_namespace", `{}`, `{"nodes":[{"path":"acme","children":3}]}`)
	a.gets("browse_namespace", `{"path":"acme","depth":2,"limit":2}`, `{"next":"acme/line","nodes":[{"path":"acme","children":3},{"path":"acme/line","children":1}]}`)
	a.gets("browse_namespace", `{"path":"acme","depth":2,"limit":1,"after":"acme/line"}`, `{"next":"acme/line/a","nodes":[`+plain)
	a.gets("browse_namespace", `{"path":"acme","depth":2,"after":"acme/line/gone"}`, `{"nodes":[`+odd+`,"children":0},{"path":"acme/spare","children":0}]}`)
	a.fails("browse_namespace", `{"path":"acme/x"}`, "no node")
	a.gets("run_sql", `{"sql":"select time_bucket('1 hour', timestamp), _cluster, avg(value), last(value, timestamp) from uns('acme/line/#') group by 1, 2"}`,
		`[["2026-01-01 10:00:00+00","site","1.5","2"]]`)
	_, example, _ := strings.Cut(a.InitializeResult().Instructions, "\n  select")
	example, _, _ = strings.Cut(example, "\n")
	a.gets("run_sql", asking("select"+example), `{"name":"hour"`)
}

func (p *plant) agentWithoutSite(t *testing.T) {
	far := nodetest.Start(t, node.Config{Name: "far", Secret: p.siteConfig.Secret, AdminPassword: admin.password(), Join: []string{p.site.Peer}})
	client.Connect(t, address(far, admin, "plant")).Must("insert into readings values (2)")
	a := p.agent(t, reader)
	a.gets("run_sql", asking("select sum(n) from readings"), `[["3"]]`)
	p.check(far.Stop())
	a.fails("run_sql", asking("select sum(n) from readings"), "57P03")
	if text, _ := a.call("run_sql", asking("select sum(n) from readings", `"subset":true`)); !strings.Contains(text, `"warnings":["WARNING: `) ||
		!strings.Contains(text, "far") || !strings.Contains(text, `[["1"]]`) {
		t.Errorf("a subset gives %s", text)
	}
}
