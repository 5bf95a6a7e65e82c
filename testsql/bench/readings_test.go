package bench

import (
	"fmt"
	"testing"

	"tributary/internal/pgtest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

// BenchmarkReadings times uns() from a query node over 1,000 leaves, each with 100 readings on each of two operators.
// Under tables/ each leaf has a table, and under tags/ they share one.
func BenchmarkReadings(b *testing.B) {
	const leaves = 1000
	query := process.New(b, "query", "--role", "query")
	query.Start()
	clusters := []string{"site_0", "site_1"}
	for _, name := range clusters {
		process.New(b, name, "--join", query.Peer).Start()
	}
	conn := client.Connect(b, query.URL("postgres"))
	conn.Must("create table tags (timestamp timestamp, tag text, value float8); create index on tags (tag, timestamp); create index on tags (timestamp)")
	for leaf := range leaves {
		conn.Must(fmt.Sprintf("create table t%d (timestamp timestamp, value float8); create index on t%[1]d (timestamp)", leaf))
		conn.Must(fmt.Sprintf("create uns tables/%d where dbms = postgres and table = t%[1]d", leaf))
		conn.Must(fmt.Sprintf(`create uns tags/%d where dbms = postgres and table = tags and filter = "tag = '%[1]d'"`, leaf))
	}
	const series = "select timestamp '2026-01-01' + i * interval '1 min', i"
	for _, cluster := range clusters {
		conn.Must("set tributary.cluster = " + cluster)
		conn.Must(fmt.Sprintf("insert into tags (timestamp, value, tag) %s, leaf from generate_series(1, 100) i, generate_series(0, %d) leaf", series, leaves-1))
		for leaf := range leaves {
			conn.Must(fmt.Sprintf("insert into t%d %s from generate_series(1, 100) i", leaf, series))
		}
	}
	timed := pgtest.Connect(b, query.URL("postgres"))
	for _, branch := range []string{"tables", "tags"} {
		for _, q := range []struct{ name, sql, want string }{
			{"average", "select count(*), avg(value) from uns('%s/#')", "200000\t50.5\t\n"},
			{"by-path", "select count(*), min(a) from (select avg(value) a from uns('%s/#') where timestamp > '2026-01-01 01:30Z' group by path) s", "1000\t95.5\t\n"},
			{"last", "select count(*), min(value) from (select distinct on (path) value from uns('%s/#') order by path, timestamp desc) s", "1000\t100\t\n"},
			{"newest", "select value from uns('%s/#') order by timestamp desc limit 1", "100\t\n"},
			{"one-path", "select count(*) from uns('%s/#') where path = '%[1]s/7'", "200\t\n"},
			{"joined", "select depth, avg(value) from uns('%s/#') r join tributary.uns n using (path) group by 1", "2\t50.5\t\n"},
		} {
			b.Run(branch+"/"+q.name, func(b *testing.B) {
				for b.Loop() {
					if got, err := ask(b.Context(), timed, fmt.Sprintf(q.sql, branch)); err != nil || got.differs(answer(q.want)) != nil {
						b.Fatalf("the query gives %q, %v; want %q", got, err, q.want)
					}
				}
			})
		}
	}
}
