package testsql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tributary/internal/pgtest"
	"tributary/ledger/uns"
	"tributary/testsql/client"
	"tributary/testsql/network"
)

// readingTables hold quarters, whose sums are exact in any order, at times that no two rows share.
var readingTables = []struct {
	name, columns, rows string
	// elsewhere puts it in another database than the session's, and clusters is how many hold it.
	elsewhere bool
	clusters  int
}{
	{name: "tags", clusters: 3, columns: `(timestamp timestamp, tag text, value float8, text_value text); create index on tags (tag, timestamp); create index on tags (timestamp)`,
		rows: `timestamp '2026-03-28' + i * interval '5 min', nullif('t' || i % 8, 't7'), nullif(i % 11, 3) / 4.0, case when i % 11 = 3 then 'bad' end`},
	{name: "wide", clusters: 3, columns: `(row_id bigint, ts timestamptz, machine int, heat numeric(6,2), "a/b" real, note text); create index on wide (ts)`,
		rows: `i, timestamptz '2026-03-28 00:00:01Z' + i * interval '5 min', nullif(i % 6, 5), i % 17 / 4.0, nullif(i % 5, 0), 'n' || i`},
	{name: "door", clusters: 1, columns: `(timestamp timestamp, value boolean); create index on door (timestamp)`,
		rows: `case when i > 1 then timestamp '2026-03-28 00:00:02' + i * interval '5 min' end, nullif(i % 3, 2) = 1`},
	{name: "mixed", clusters: 2, columns: `(day date, value jsonb)`,
		rows: `date '2020-01-01' + i, (array['1.5', 'true', '"on"', '[1]', 'null', null])[1 + i % 6]::jsonb`},
	{name: "timeless", clusters: 1, columns: `(timestamp timestamp, value int); create index on timeless (timestamp)`, rows: `null::timestamp, 7`},
	{name: "words", clusters: 1, columns: `(timestamp timestamp, state text)`, rows: `timestamp '2026-03-28', 'on'`},
	{name: "far", clusters: 3, elsewhere: true, columns: `(made timestamp, seen timestamptz, level int)`,
		rows: `timestamp '2026-03-28 00:00:03' + i * interval '5 min', null::timestamptz, i`},
}

var readingNodes = []string{
	`acme/opc where table = tags`,
	`acme/opc/t0 where table = tags and filter = "tag = 't0'"`,
	`acme/opc/t1 where table = tags and filter = "'t1' = tag"`,
	`acme/opc/t2 where table = tags and filter = "tag = 't2' -- the third"`,
	`acme/opc/t3 where table = tags and filter = "tag = 't3'"`,
	`acme/opc/t4 where table = tags and filter = "tag = 't4'"`,
	`acme/opc/t4/high where table = tags and filter = "tag = 't4' and value > 2 or tag = 't5'"`,
	`acme/opc/twin where table = tags and filter = "tag = 't0'"`,
	`acme/hall where table = wide and filter = "machine is distinct from 0"`,
	`acme/hall/m1 where table = wide and filter = "machine = 1" and value_column = heat`,
	`acme/hall/door where table = door`,
	`acme/hall/mixed where table = mixed`,
	`acme/hall/words where table = words`,
	`acme/timeless where table = timeless`,
	`acme/far where table = far and time_column = made and value_column = level`,
}

func tagReadings(path, where string) string {
	return fmt.Sprintf(`select 'acme/opc%s'::text, timestamp at time zone 'UTC', value, text_value from tags where %s`, path, where)
}

func hallReadings(level, column, where string) string {
	return fmt.Sprintf(`select 'acme/hall/%s'::text, ts, %s::float8, null::text from wide where %s`, level, column, where)
}

// branches gives, for each filter, the arms of the UNION ALL that means the same to PostgreSQL.
func branches() map[string][]string {
	leaves := []string{tagReadings("/t0", "tag = 't0'"), tagReadings("/t1", "tag = 't1'"), tagReadings("/t2", "tag = 't2'"),
		tagReadings("/t3", "tag = 't3'"), tagReadings("/twin", "tag = 't0'")}
	opc := append(slices.Clone(leaves), tagReadings("", "tag = 't6' or tag is null"),
		tagReadings("/t4", "tag = 't4' and (value <= 2 or value is null)"), tagReadings("/t4/high", "tag = 't4' and value > 2 or tag = 't5'"))
	heat := hallReadings("heat", "heat", "machine > 0 or machine is null")
	other := hallReadings(uns.Level("a/b"), `"a/b"`, "machine > 0 or machine is null")
	machine := hallReadings("machine", "machine", "machine > 0 or machine is null")
	hall := []string{other, machine, hallReadings("heat", "heat", "machine > 1 or machine is null"), hallReadings("m1", "heat", "machine = 1"),
		`select 'acme/hall/door', timestamp at time zone 'UTC', value::int, null from door`,
		`select 'acme/hall/mixed', day::timestamp at time zone 'UTC', case value when '1.5' then 1.5 when 'true' then 1 end,
			case value when '"on"' then 'on' when '[1]' then '[1]' end from mixed`}
	return map[string][]string{
		"acme/#": slices.Concat(opc, hall, []string{`select 'acme/far', made at time zone 'UTC', level, null from far`,
			`select 'acme/timeless', timestamp at time zone 'UTC', value, null from timeless`}),
		"acme/opc/+":     append(leaves, tagReadings("/t4", "tag = 't4'")),
		"acme/hall/+":    hall,
		"+/hall":         {heat, other, machine},
		"acme/hall/heat": {heat},
		"acme/none/#":    {hallReadings("", "heat", "false")},
	}
}

// readingQueries have %s for the source, and give their rows in any order.
var readingQueries = []string{
	`select path, timestamp, value, text_value from %s where timestamp is null or timestamp < '2026-03-28 03:00Z'`,
	`select count(*), count(value), avg(value), min(timestamp), max(text_value) from %s`,
	`select path, count(*), sum(value) from %s where timestamp between '2026-03-29 00:30' and '2026-03-29 04:00' group by 1`,
	`select path, time_bucket('6 hours', timestamp), avg(value) from %s where timestamp >= date '2026-03-29' group by 1, 2`,
	`select path, timestamp, value from %s order by timestamp desc nulls last, path limit 7 offset 2`,
	`select timestamp from %s order by 1 desc limit 3`,
	`select distinct on (path) path, timestamp, value from %s order by path, timestamp desc`,
	`select path, min(timestamp), max(timestamp) from %s group by path`,
	`select path, count(distinct value) from %s where path like '%%/t_' and path <> 'acme/opc/t1' or path = 'acme/hall/heat' group by rollup (1)`,
	`select count(*), sum(value) from %s where path = 'acme/opc/t2' and value > 1`,
	`select name, count(*), avg(value) from %s join (values ('acme/opc/t3', 'x'), ('acme/hall/heat', 'y')) v (p, name) on p = path group by 1`,
	`select path, upper(current_setting('timezone')), max(value) from %s left join pg_catalog.pg_am on amname = path group by 1`,
}

// zonedFilters would choose other rows if they were computed in the reader's zone, and not in UTC.
var zonedFilters = []string{
	`ts >= date '2026-03-29' or ts < timestamp '2026-03-28 02:00' or ts between '2026-03-28 05:00' and '2026-03-28 06:00'`,
	`ts::date = '2026-03-28' and ts::time > '03:00'`,
	`extract(hour from ts) < 5 and to_char(ts, 'DD') = '28'`,
	`date_trunc('day', ts) = '2026-03-29' or ts + interval '1 day' < '2026-03-29 04:00'`,
	`(ts at time zone 'Asia/Tokyo')::date = '2026-03-29' and greatest(ts, to_timestamp(0)) < date '2026-03-29'`,
}

// checkReadings compares uns() with what PostgreSQL makes of the same rows, in a zone whose clocks change among them.
func checkReadings(t *testing.T, n *network.Network) {
	t.Parallel()
	databases := map[bool]string{false: n.NewDatabase(t), true: n.NewDatabase(t)}
	conns := map[bool]*client.Conn{false: n.Connect(t, databases[false]), true: n.Connect(t, databases[true])}
	conn, reference := conns[false], client.Connect(t, pgtest.NewDatabase(t))
	reference.Must(`create function time_bucket(interval, timestamptz) returns timestamptz return date_bin($1, $2, '2000-01-03Z')`)
	for _, table := range readingTables {
		fill := "insert into " + table.name + " select " + strings.ReplaceAll(table.rows, "%", "%%") + " from generate_series(%d, 400, %d) i"
		for _, c := range []*client.Conn{reference, conns[table.elsewhere]} {
			c.Must("create table " + table.name + " " + table.columns)
		}
		reference.Must(fmt.Sprintf(fill, 1, 1))
		for i := range table.clusters {
			if len(n.Clusters) > 0 {
				conns[table.elsewhere].Must("set tributary.cluster = " + n.Clusters[i])
			}
			conns[table.elsewhere].Must(fmt.Sprintf(fill, 1+i, table.clusters))
		}
	}
	for _, node := range readingNodes {
		conn.Must("create uns " + node + " and dbms = " + databases[strings.HasPrefix(node, "acme/far")])
	}
	same := func(sql string, got client.Answer, written string) {
		t.Helper()
		want := reference.Must(written)
		if got.Err != nil || got.Header() != want.Header() || !slices.Equal(got.Lines(false), want.Lines(false)) {
			t.Errorf("%s\ngives %v %s %.1500q\n want %s %.1500q", sql, got.Err, got.Header(), fmt.Sprint(got.Lines(false)), want.Header(), fmt.Sprint(want.Lines(false)))
		}
	}
	byHand := func(filter string) string {
		return "(" + strings.Join(branches()[filter], " union all ") + ") uns (path, timestamp, value, text_value)"
	}
	both := func(sql string) {
		conn.Must(sql)
		reference.Must(sql)
	}
	both("set timezone = 'Europe/Oslo'")
	for filter := range branches() {
		for _, query := range readingQueries {
			sql := fmt.Sprintf(query, "uns('"+filter+"')")
			same(sql, conn.Simple(sql), fmt.Sprintf(query, byHand(filter)))
		}
		const sql = "select u.p, count(t) from uns($1) u (p, t) where value > $2 group by 1"
		same(sql, conn.Extended(sql, []string{filter, "1"}, false), "select path as p, count(timestamp) from "+byHand(filter)+" where value > 1 group by 1")
	}

	reference.Must("set timezone = 'UTC'")
	for _, filter := range zonedFilters {
		conn.Must(fmt.Sprintf(`create uns zoned where dbms = %s and table = wide and value_column = row_id and filter = "%s"`, databases[false], filter))
		same(filter, conn.Simple("select count(*), sum(value) from uns('zoned')"), "select count(*), sum(row_id::float8) from wide where "+filter)
	}
	both("set timezone = 'Europe/Oslo'")

	// A transaction sees its own rows, and goes on reading the other database.
	both("begin; insert into tags values ('2027-01-01', 't1', 1000, null); insert into door values ('2027-01-02', true)")
	for _, query := range readingQueries {
		sql := fmt.Sprintf(query, "uns('acme/#')")
		same(sql, conn.Simple(sql), fmt.Sprintf(query, byHand("acme/#")))
	}
	conn.Must("update door set value = null where timestamp > (select max(timestamp) from uns('acme/far')); insert into timeless select null, count(*) from uns('acme/far')")
	reference.Must("update door set value = null where timestamp > (select max(made) at time zone 'UTC' from far); insert into timeless select null, count(*) from far")
	both("commit")
	const written = "select count(value), (select sum(value) from timeless) from door"
	same(written, conn.Simple(written), written)
}
