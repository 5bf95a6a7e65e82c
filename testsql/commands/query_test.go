package commands

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/internal/node/nodetest"
)

const onNetwork = "run client () sql postgres "

// startReadings has three rows of readings on plant_a and two on plant_b, and one of spare on plant_b.
func startReadings(t *testing.T) plant {
	p := startPlant(t)
	p.operator1.Must("create table readings (ts timestamptz, device text, value float8); create table spare (value int, device text, ts timestamptz, more int)")
	p.operator1.Must("insert into readings values ('2026-01-01 10:00Z', 'a', 1), ('2026-01-02 10:00Z', 'a', 2), (now(), 'b', 2.456)")
	p.operator2.Must("insert into readings values ('2026-01-01 11:00Z', 'a', 10), ('2026-01-03 10:00Z', 'c', 20); insert into spare values (100, 'a', now(), 0)")
	return p
}

// answers is wants that also checks the names of the columns.
func (s *site) answers(text, names string, lines ...string) {
	s.t.Helper()
	a := s.Must(text)
	var got []string
	for _, c := range a.Columns {
		got = append(got, c.Name)
	}
	if strings.Join(got, " | ") != names || !slices.Equal(a.Lines(true), lines) {
		s.t.Errorf("%s\ngives %q %q\n want %q %q", text, got, a.Lines(true), names, lines)
	}
}

func TestSQLCommand(t *testing.T) {
	t.Parallel()
	p := startReadings(t)
	q := p.query

	// Who is asked.
	const count = "sql postgres select count(*) from readings"
	q.answers("run client () "+count, "count(*)", "5")
	p.operator1.wants(count, "3")
	q.wants("run client (operator2) "+count, "2")
	q.wants("run client "+p.operator1.Peer+" "+count, "3")
	q.wants("run client (blockchain get operator) "+count, "5")
	q.wants("run client (blockchain get operator where name = operator2 bring.ip_port, timeout = 20) "+count, "2")
	q.wants("sql postgres select 1", "1")
	q.refuses(count, pgerr.ObjectNotInPrerequisiteState, "run client ()")
	q.refuses("run client (master) "+count, pgerr.ObjectNotInPrerequisiteState, `"master"`)
	q.refuses("run client (blockchain get operator where name = nobody) "+count, pgerr.UndefinedObject, "no node")
	if got := q.Extended("run client () "+count, nil, true); got.Err != nil || got.Header() != "count(*) bigint" || got.Lines(true)[0] != "5" {
		t.Errorf("the extended protocol gives %+v", got)
	}

	// The statement.
	q.answers(onNetwork+`"select device, value::float(2), '!x $Y now() -3d' as t, 1 + 1 from readings where ts > NOW() -1d;"`,
		"device | value | t | 1 + 1", "b | 2.46 | !x $Y now() -3d | 2")
	q.answers(onNetwork+"format = table and stat = select increments(day, 1, ts), COUNT(*), range(value) from readings where period(day, 3, '2026-01-03 12:00Z', ts, and device = 'a') order by count",
		"COUNT(*) | range(value)", "1 | 0", "2 | 9")
	q.answers(onNetwork+"select *, -value from spare s, (select 1 as one) o where false union select *, 0, 0 from spare where false", "value | device | ts | more | one | -value")
	q.refuses(onNetwork+"select 'é', now() -3d, nope from readings", pgerr.UndefinedColumn, "character 24 of the statement: nope from")
	q.wants(onNetwork+"select (1e300::float8)::float(1), '2.5'::float(0), null::float(3)", "1e+300 | 3 | NULL")
	q.refuses("select 1::float8(2)", pgerr.SyntaxError)
	q.refuses(onNetwork+"select 1; select 2", pgerr.SyntaxError, "one statement")
	q.refuses(onNetwork+"begin", pgerr.FeatureNotSupported, "plain SQL")
	q.refuses("sql nowhere select 1", pgerr.InvalidCatalogName, "nowhere")

	// Options.
	const two = " select device, value from readings where value >= 10 order by 2"
	q.wants(onNetwork+"format=json stat=false"+two, `{"Query":[{"device":"a","value":10},{"device":"c","value":20}]}`)
	q.wants(onNetwork+"format = json:list"+two, `[{"device":"a","value":10},{"device":"c","value":20}]`)
	q.wants(onNetwork+"format = json:output and stat"+two, `{"device":"a","value":10}`, `{"device":"c","value":20}`)
	if got := q.cell(onNetwork + "format = json" + two); !strings.Contains(got, `],"Statistics":[{"Count":2,"Time":"00:00:`) || !strings.HasSuffix(got, `","Nodes":2}]}`) {
		t.Errorf("the statistics are %s", got)
	}
	q.refuses(onNetwork+"format = json select repeat('x', 1000000) from generate_series(1, 17)", pgerr.ProgramLimitExceeded, "json:output")
	q.wants(onNetwork+"timezone = pt select min(ts) from readings", "2026-01-01 02:00:00-08")
	q.refuses(onNetwork+"timezone = Mars select 1", pgerr.InvalidParameterValue, "Mars")
	q.refuses(onNetwork+"max_time = 0.01 select pg_sleep(60)", pgerr.QueryCanceled, "timeout")
	q.refuses(onNetwork+"max_time = soon select 1", pgerr.InvalidParameterValue, "seconds")
	q.refuses(onNetwork+"formt = json select nope", pgerr.SyntaxError, `"formt"`, `"format"`)
	q.refuses(onNetwork+"format = xml select 1", pgerr.InvalidParameterValue, "json:list")

	q.answers(onNetwork+"extend = (+node_name as node, @ip, @table_name) select count(*) from readings order by 1", "node | ip | table_name | count(*)",
		"operator2 | 127.0.0.1 | readings | 2", "operator1 | 127.0.0.1 | readings | 3")
	q.wants(onNetwork+"extend = (+cluster) select value from readings r order by 1 desc limit 1", "plant_b | 20")
	q.refuses(onNetwork+"extend = (+colour) select 1 from readings", pgerr.InvalidParameterValue, "+node_name")
	q.refuses(onNetwork+"extend = (+node_name) select 1", pgerr.FeatureNotSupported, "stored table")

	q.Must("create database other")
	p.operator1.Must("run client () sql other create table readings (ts timestamptz, device text, value float8)")
	p.operator1.wants("sql other insert into readings values (now(), 'a', 1000)", "INSERT 0 1")
	const all = "include = (spare, other.readings, readings) "
	q.wants(onNetwork+all+"select sum(value) from readings where device = 'a'", "1113")
	p.operator1.wants("sql postgres "+all+"select sum(value) from readings where device = 'a'", "1003")
	q.wants(onNetwork+all+"extend = (@dbms_name, @table_name) select max(value) from readings order by 1", "postgres | readings | 20", "postgres | spare | 100", "other | readings | 1000")
	q.refuses(onNetwork+"include = (readings) select 1 from spare", pgerr.UndefinedColumn, `"more"`)
	q.refuses(onNetwork+"include = (nope) select 1 from spare", pgerr.UndefinedTable, "postgres.nope")

	q.wants(onNetwork+"table = kept"+two, "a | 10", "c | 20")
	q.wants("sql system_query select sum(value) from kept", "30")

	// Changes.
	p.operator2.wants("sql postgres update readings set value = 0 where device = 'a' returning value", "0")
	q.wants("run client (operator2) sql postgres insert into readings values (now(), 'd', 5)", "INSERT 0 1")
	q.wants("select _cluster, sum(value) from readings where device in ('a', 'd') group by 1 order by 1", "plant_a | 3", "plant_b | 5")
	p.operator1.refuses("sql postgres drop table spare", pgerr.FeatureNotSupported, "run client ()")
	p.operator1.Must("create table keyed (id int primary key); insert into keyed values (1)")
	p.operator2.refuses("sql postgres insert into keyed values (1)", pgerr.FeatureNotSupported, "plant_a")
	q.Must("begin read only")
	q.wants(onNetwork+"select 1", "1")
	q.refuses(onNetwork+"explain analyze delete from readings", pgerr.ReadOnlySQLTransaction)
	q.Must("rollback")
}

func TestRunClient(t *testing.T) {
	t.Parallel()
	p := startReadings(t)
	q := p.query

	q.Must("set greeting = hello")
	q.Must("run client (master, operator1, operator2) set greeting = !greeting")
	q.wants("run client (operator1) get !greeting", "hello")
	q.wants("run client (master, "+p.operator2.Peer+", master) get !greeting", "master | hello", "operator2 | hello")
	q.wants("run client (operator1) run client (operator2) sql postgres select count(*) from readings", "operator1 | 2")
	q.Must("run client (blockchain get operator) set shift = !greeting")
	p.operator2.wants("get !shift", "hello")
	q.refuses("get !shift", pgerr.UndefinedObject)
	q.refuses("run client (nobody) get dictionary", pgerr.UndefinedObject, `"nobody"`)
	q.refuses("run client () get dictionary", pgerr.SyntaxError, "name them")
	q.refuses("run client (operator1, subst = true) get dictionary", pgerr.SyntaxError, `"subset"`)
	q.refuses("run client (operator1) get dictonary", pgerr.SyntaxError, "get dictionary")
	q.refuses(strings.Repeat("run client (master) ", 17)+"get dictionary", pgerr.StatementTooComplex)
	q.refuses("run client (operator1, timeout = 0.05) run client () sql postgres select pg_sleep(60)", pgerr.QueryCanceled, `"operator1"`)
	q.Must("create table once (id int primary key)")
	q.refuses("run client (operator1, master) "+onNetwork+"insert into once values (1)", pgerr.UniqueViolation, `node "`, `The command ran on "`)

	p.operator2.stop()
	q.refuses("run client (operator1, operator2) get !greeting", pgerr.CannotConnectNow, `"operator2"`)
	q.refuses("run client (operator2, subset = true) get !greeting", pgerr.CannotConnectNow, `"operator2"`)
	q.refuses("run client (operator1, operator2) set shift = night", pgerr.CannotConnectNow, `"operator2"`, "no node")
	p.operator1.wants("get !shift", "hello")
	q.warns("run client (operator1, operator2, subset = true) get !greeting", "operator2", "operator1 | hello")
	q.Must("run client (operator1, operator2, subset = true) set shift = night")
	p.operator1.wants("get !shift", "night")

	const joined = "select count(*), (select count(*) from spare) from readings a join readings b using (device)"
	q.refuses(onNetwork+joined, pgerr.CannotConnectNow, "plant_b")
	q.warns("run client (subset = true) sql postgres stat = false "+joined, "plant_b", "5 | 0")
	q.Must("set tributary.subset = on")
	q.warns(joined, "plant_b", "5 | 0")
	for _, write := range []string{"delete from readings", "insert into spare select 1 from readings", "create table copied as select * from readings",
		"alter table readings add check (value < 5)", "run client (subset = true) sql postgres delete from readings"} {
		q.refuses(write, pgerr.CannotConnectNow, "plant_b")
	}
	p.operator1.wants("sql postgres select count(*) from readings", "3")
}

// warns checks a reply, and that it comes with one notice, which names something.
func (s *site) warns(text, named string, lines ...string) {
	s.t.Helper()
	got, notices := noticed(s, text)
	if !slices.Equal(got, lines) || len(notices) != 1 || !strings.HasPrefix(notices[0], "WARNING") || !strings.Contains(notices[0], named) {
		s.t.Errorf("%s\ngives %q and %q\n want %q and a warning of %s", text, got, notices, lines, named)
	}
}

func noticed(s *site, text string) (lines, notices []string) {
	s.t.Helper()
	config, err := pgconn.ParseConfig(nodetest.URL(s.Node, "postgres"))
	if err != nil {
		s.t.Fatal(err)
	}
	config.RuntimeParams["tributary.subset"] = s.cell("show tributary.subset")
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { notices = append(notices, n.Severity+": "+n.Message) }
	conn, err := pgconn.ConnectConfig(s.t.Context(), config)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = conn.Close(s.t.Context()) }()
	results, err := conn.Exec(s.t.Context(), text).ReadAll()
	if err != nil {
		s.t.Fatalf("%s: %v", text, err)
	}
	for _, row := range results[0].Rows {
		lines = append(lines, string(bytes.Join(row, []byte(" | "))))
	}
	return lines, notices
}
