package catalog_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/waittest"
)

// reader is a connection that keeps its warnings.
type reader struct {
	t        *testing.T
	conn     *pgconn.PgConn
	warnings []string
}

func newReader(t *testing.T, n *node.Node, database string) *reader {
	r := &reader{t: t}
	config, err := pgconn.ParseConfig(nodetest.URL(n, database))
	if err == nil {
		config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { r.warnings = append(r.warnings, n.Severity+": "+n.Message) }
		r.conn, err = pgconn.ConnectConfig(t.Context(), config)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.conn.Close(t.Context()) })
	return r
}

func (r *reader) answer(sql string) string {
	r.t.Helper()
	r.warnings = nil
	var list []string
	for _, row := range ask(r.t, r.conn, sql).Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
		}
		list = append(list, strings.Join(cells, "|"))
	}
	return strings.Join(list, "; ")
}

func (r *reader) expect(sql, want string) {
	r.t.Helper()
	if got := r.answer(sql); got != want {
		r.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func (r *reader) refuses(sql, code string) {
	r.t.Helper()
	_, err := r.conn.Exec(r.t.Context(), sql).ReadAll()
	if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != code {
		r.t.Errorf("%s: got %v, want %s", sql, err, code)
	}
}

func TestComputedTables(t *testing.T) {
	t.Parallel()
	query, operators := nodetest.Network(t, "a", "b")
	newReader(t, query, "postgres").answer("create database plant")
	setup := newReader(t, operators["a"], "plant")
	setup.answer("create table readings (ts timestamp, site text)")
	setup.answer("partition plant readings using ts by 2 days")
	setup.answer("insert into readings values ('2020-01-01', 'a'), ('2020-01-02', 'a'), ('2020-01-03', 'a')")
	newReader(t, operators["b"], "plant").answer("insert into readings values ('2020-01-01', 'b')")

	t.Run("the network", func(t *testing.T) {
		r := newReader(t, query, "postgres")
		r.expect("select name, roles, cluster, alive, self from tributary.nodes order by 1", "a|{operator,query}|a|t|f; b|{operator,query}|b|t|f; query|{query}||t|t")
		r.expect("select ip || ':' || port, ip || ':' || pg_port, ip || ':' || rest_port from tributary.nodes where self", query.Peer+"|"+query.PG+"|"+query.HTTP)
		r.expect("select database, name, clusters, partition_column, partition_by, definition like 'CREATE TABLE%site text%', conflict from tributary.tables",
			"plant|readings|{a,b}|ts|2 days|t|")
		r.expect("select cluster, table_name, name, starts::date, ends::date, state, rows, bytes > 0 from tributary.partitions order by 1, starts",
			"a|readings|par_readings_2020_01_00_d02_ts|2020-01-01|2020-01-03|past|2|t; a|readings|par_readings_2020_01_01_d02_ts|2020-01-03|2020-01-05|active|1|t; "+
				"b|readings|par_readings_2020_01_00_d02_ts|2020-01-01|2020-01-03|active|1|t")
		r.expect("select count(*) from tributary.partitions where rows = 1", "2")
		r.expect("select author, policy->'table'->>'name', policy->'table'->>'id' = id, date <= now() from tributary.policies where type = 'table'", "a|readings|t|t")
	})

	t.Run("like any table", func(t *testing.T) {
		r := newReader(t, query, "plant")
		r.expect("select name, count(ts) from tributary.nodes left join readings on site = name group by 1 order by 1", "a|3; b|1; query|0")
		r.answer("create view sites as select cluster from tributary.nodes where 'operator' = any (roles)")
		r.expect("select * from sites order by 1", "a; b")
		r.expect("select string_agg(table_name, ' ' order by table_name) from information_schema.views where table_schema = 'tributary'",
			"conflicts errors nodes partitions policies queries rejected_rows replication tables uns")
		r.expect("select data_type from information_schema.columns where table_schema = 'tributary' and column_name = 'policy'", "jsonb")
		r.expect("select count(*) from information_schema.columns join pg_get_keywords() on word = column_name where table_schema = 'tributary' and catcode in ('R', 'T')", "0")
		r.refuses("select * from nodes", "42P01")
		r.refuses("delete from tributary.nodes", "42501")
		r.refuses("drop table tributary.nodes", "42501")
	})

	t.Run("queries", func(t *testing.T) {
		r, other := newReader(t, query, "plant"), newReader(t, operators["b"], "plant")
		other.answer("select * from readings /* seen */")
		other.refuses("select 1 / 0 /* seen */", "22012")
		other.conn.ExecParams(t.Context(), "select absent /* seen */", nil, nil, nil, nil).Read()
		other.answer("update readings set site = site where _cluster = 'b' /* seen */")
		r.expect("select node, user_name, database, state, rows, error_code, duration >= '0' from tributary.queries where query like '%/* seen */' order by id",
			"b|admin|plant|done|4||t; b|admin|plant|failed||22012|t; b|admin|plant|failed||42703|t; b|admin|plant|done|1||t")
		r.expect("select node, pid = pg_backend_pid(), rows from tributary.queries where state = 'running'", "query|t|")
		other.refuses("connect dbms d where type = neither and password = hush", "22023")
		r.expect("select count(*), bool_or(concat(query, error) like '%hush%') from tributary.queries where query like 'connect dbms%'", "1|f")
	})

	t.Run("local databases", func(t *testing.T) {
		newReader(t, query, "blockchain").expect("select count(*) > 0, count(*) = (select count(*) from tributary.policies) from ledger", "t|t")
		newReader(t, query, "almgm").expect("select count(*) from tsd_info", "0")
		newReader(t, operators["a"], "almgm").expect("select database, table_name, batch, sequence, added, removed, committed <= now() from public.tsd_info",
			"plant|readings|1|1|3|0|t")
		r := newReader(t, query, "blockchain")
		r.expect("select table_name from information_schema.tables where table_schema = 'public'", "ledger")
		r.expect("select count(*) from pg_database where datname = current_database()", "1")
		for _, sql := range []string{"create table t (n int)", "create view v as select 1", "select 1 into t", "create database almgm", "drop database if exists system_query"} {
			r.refuses(sql, "42939")
		}
		for _, sql := range []string{"delete from ledger", "truncate ledger", "drop table ledger", "alter table ledger add n int", "create index on ledger (id)"} {
			r.refuses(sql, "42501")
		}
		newReader(t, query, "plant").refuses("select * from ledger", "42P01")
	})

	t.Run("a node that is away is named", func(t *testing.T) {
		if err := operators["b"].Stop(); err != nil {
			t.Fatal(err)
		}
		r := newReader(t, query, "postgres")
		for sql, want := range map[string]string{
			"select distinct node from tributary.queries order by 1": "a; query",
			"select distinct node from tributary.partitions":         "a",
			"select node from tributary.errors where node = 'b'":     "",
		} {
			if r.expect(sql, want); len(r.warnings) != 1 || !strings.HasPrefix(r.warnings[0], "WARNING") || !strings.Contains(r.warnings[0], `"b"`) {
				t.Errorf("%s warned %q", sql, r.warnings)
			}
		}
		waittest.Until(t, 20*time.Second, "the node is shown as dead", func() bool {
			return r.answer("select name from tributary.nodes where not alive") == "b"
		})
	})
}
