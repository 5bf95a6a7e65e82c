package commands

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/pgtest"
	"tributary/operator/columnar"
)

// shared is a node's database d, which another program writes too, beside a PostgreSQL that says what the answers are.
type shared struct {
	holder
	reference holder
	// program is the command line of the store's own shell.
	program []string
}

func shareFile(t *testing.T, copies columnar.Mode) shared {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		pgtest.Missing(t, "sqlite3 (apt install sqlite3)")
	}
	path := filepath.Join(t.TempDir(), "d.db")
	return share(t, copies, "sqlite and connection = '"+path+"'", "sqlite3", "-init", "/dev/null", "-bail", "-cmd", ".timeout 10000", path)
}

func shareServer(t *testing.T) shared {
	if _, err := exec.LookPath("psql"); err != nil {
		pgtest.Missing(t, "psql (apt install postgresql-client-15)")
	}
	url := pgtest.NewDatabase(t)
	return share(t, columnar.Off, "psql and connection = '"+url+"'", "psql", "-X", "-v", "ON_ERROR_STOP=1", url)
}

func share(t *testing.T, copies columnar.Mode, place string, program ...string) shared {
	t.Parallel()
	s := shared{startHolder(t, node.Config{Name: "a", Copies: copies}, "connect dbms d where type = "+place), outsider(t, pgtest.NewDatabase(t)), program}
	s.both("set timezone = 'UTC'")
	return s
}

func (s shared) attempt(script string) (string, error) {
	shell := exec.CommandContext(s.t.Context(), s.program[0], s.program[1:]...)
	shell.Stdin = strings.NewReader(script + ";\n")
	output, err := shell.CombinedOutput()
	return string(output), err
}

// direct has the other program run a script.
func (s shared) direct(script string) {
	s.t.Helper()
	if output, err := s.attempt(script); err != nil {
		s.t.Fatalf("%.200s\n%s%v", script, output, err)
	}
}

func (s shared) directRefused(script, message string) {
	s.t.Helper()
	if output, err := s.attempt(script); err == nil || !strings.Contains(output, message) {
		s.t.Errorf("%s\ngave %q, want a refusal with %q", script, output, message)
	}
}

// mirrored is direct, and does the same to the reference.
func (s shared) mirrored(script string) {
	s.t.Helper()
	s.direct(script)
	s.reference.do(script)
}

func (s shared) both(statements ...string) {
	s.t.Helper()
	s.do(statements...)
	s.reference.do(statements...)
}

func (s shared) agrees(queries ...string) {
	s.t.Helper()
	for _, query := range queries {
		s.wants(query, s.reference.Must(query).Lines(true)...)
	}
}

func TestOtherProgramsWriteOurTables(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { writeBeside(shareFile(t, columnar.Off)) })
	t.Run("copies", func(t *testing.T) { writeBeside(shareFile(t, columnar.Always)) })
	t.Run("psql", func(t *testing.T) {
		s := shareServer(t)
		writeBeside(s)
		s.do("create table amounts (n numeric, several numeric[])", "create table amounts where dbms = d")
		s.directRefused("insert into amounts (n) values ('NaN')", "n must be a finite number")
		s.direct("insert into amounts (several) values ('{NaN}')")
		s.refuses("select several from amounts", "22000", "Another program wrote it")
	})
}

func writeBeside(s shared) {
	const day = "par_r_2026_08_11_d01_ts"
	s.do("partition d r using ts by day")
	s.both("create table r (id int not null, ts timestamp, ok boolean default true, gain real default 0.1, unique (id, ts))",
		"insert into r select n, timestamp '2026-08-11' + n * interval '1 hour', false, n from generate_series(1, 40) n")
	check := func() {
		s.t.Helper()
		s.agrees("select * from r order by id", "select count(*), min(ts), max(ts) from r where ts >= '2026-08-11 12:00' and ts < '2026-08-12' and ok",
			"select id from r where ts = '2026-08-11 13:00:00.5' order by 1", "select id from r order by ts desc, id limit 3")
	}
	check()
	s.mirrored("insert into r (id, ts) values (41, '2026-08-11T13:00:00.500Z'), (42, '2031-01-01'); insert into r (id, ok) values (43, null)")
	for _, change := range []string{"insert into %s (id, ts, ok) values (44, '2026-08-11T13:00:00.5', 'yes')",
		"update %s set ts = '2026-08-11T23:59', ok = 'TRUE' where id = 2", "delete from %s where id = 3"} {
		s.direct(fmt.Sprintf(change, day))
		s.reference.do(fmt.Sprintf(change, "r"))
		check()
	}
	for _, outside := range []string{"'2026-08-12'", "'2026-08-10T23:59:59.999999'", "null"} {
		s.directRefused("insert into "+day+" (id, ts) values (45, "+outside+")", "partition")
		s.directRefused("update "+day+" set ts = "+outside+" where id = 4", "partition")
	}
	s.directRefused("insert into r (ts) values ('2026-08-11')", "must not be null")
	s.directRefused("update "+day+" set id = null", "must not be null")
	s.refuses("insert into r values (41, '2026-08-11 13:00:00.5')", "23505", "duplicate key")
	s.both("update r set gain = 7 where id in (41, 44)")
	check()

	s.both("alter table r rename ok to fine", "alter table r alter id type bigint", "alter table r alter id drop not null", "alter table r alter gain set default 2.5",
		"alter table r add n int default 3", "alter table r alter n type float8", "alter table r add gone date", "alter table r drop gone", `alter table r rename to "new"`)
	s.restart()
	s.mirrored(`insert into "new" (ts, fine) values ('2026-08-11T01:00', 'f')`)
	s.directRefused("update par_new_2026_08_11_d01_ts set ts = '2027-01-01' where id = 4", "partition")
	s.agrees(`select * from "new" order by id`, `select count(*) from "new" where ts = '2026-08-11 01:00' and not fine`)
	s.both(`alter table "new" drop ts`)
	s.agrees(`select * from "new" order by id`)

	s.do("create table users (row_id serial, insert_timestamp timestamp not null default current_timestamp, username char(5) unique)",
		"insert into users (username) values ('a')")
	s.direct("insert into users (username) values ('b'), ('c')")
	s.do("alter table users add email char(4)", "insert into users (username) values ('d')")
	s.direct("insert into users (username) values ('e')")
	s.wants("select row_id from users where insert_timestamp between now() - interval '1 hour' and now() order by username", "1", "-1", "-2", "2", "-3")
	s.do("drop table users")
}

// A case is what sqlite3 writes, followed after => by what that means if PostgreSQL would not take it so.
var spellings = []struct{ column, accepted, refused string }{
	{"timestamp", `'2026-08-11 21:05:00' | '2026-08-11T21:05:00Z' | '2026-08-11t21:05' | '2026-08-11' | '2026/08/11 1:05:00.' | '2026-08-11 21:05:00.25' | ` +
		`'2026-08-11 21:05:00.000' | '2026-08-11 21:05:00.123456789' | '2026-08-11 21:05:00.0000005' | '2026-08-11 21:05:00.0000015' | '2026-12-31 23:59:59.9999999' | ` +
		`'2026-08-11 24:00:00' | '2016-12-31 23:59:60' | '1969-12-31 23:59:59.000001' | '0001-01-01T00:00:00Z' | 'Infinity' | '-infinity' | ` +
		`'2026-08-11T23:05:00+02:00' => '2026-08-11 21:05' | 1786482300 => '2026-08-11 21:05' | '1786482300' => '2026-08-11 21:05' | 0 => 'epoch' | ` +
		`1786482300.123456 => '2026-08-11 21:05:00.123456' | 1786482300250 => '2026-08-11 21:05:00.25' | 1786482300123456789 => '2026-08-11 21:05:00.123457' | ` +
		`julianday('2026-08-11 21:05:00.25') => '2026-08-11 21:05:00.25' | '.9957-03-15 00:00:00' => '0044-03-15 BC' | '>0012345-01-01 00:00:00' => '12345-01-01'`,
		`'now' | '' | '2026-02-30' | '2026-08-11 25:00' | '2026-08-11 21:61' | '11/08/2026' | '2026-08-11 09:05 PM' | '2026-08-11 21:05 CEST' | 20260811 | x'00'`},
	{"timestamptz", `'2026-08-11 23:05:00.000001+02' | '2026-08-11T15:35:00-0530' | '2026-08-11 21:05 UTC' | '2026-08-11 00:05:00 +05:45' | ` +
		`'2026-08-11 23:05:00 +0200 CEST' => '2026-08-11 21:05'`, `'2026-08-11 21:05+25'`},
	{"timestamp(1)", `'2026-08-11 21:05:00.25' | '1999-08-11 21:05:00.25' | '2026-08-11 21:05:59.96'`, `'soon'`},
	{"date", `'2026-08-11' | '2026-08-11T23:00:00-05:00' | '2024/02/29' | 'infinity' | 1786482300 => '2026-08-11' | julianday('2026-08-11') => '2026-08-11'`, `'2026-02-29' | 5`},
	{"time", `'21:05' | '9:05:00.50' | '24:00:00' | '21:05:00+02'`, `'25:00' | 12`},
	{"boolean", `true | 't' | 'TRUE' | ' yes' | 'off' | 'F' | 1 => true | 0.0 => false`, `2 | 'maybe'`},
	{"smallint", `-32768 | '12' | 3.0`, `32768 | 1.5 | 'x'`},
	{"bigint", `-9223372036854775808 | 9223372036854775807`, `9223372036854775808`},
	{"float8", `1 | '1' | 1.5 | ' 2.5e3' | 'NaN' | '-Infinity' | 9007199254740993 | 9007199254740992`, `'1,5' | '' | '1e999' | x'31'`},
	{"real", `0.1 | '0.1' | 16777217 | 16777219 | -1e-40 | 3.4e38 | 0 | 'nan' | 'inf'`, `1e39 | 1e-50`},
	{"numeric(6,2)", `1 | 1.5 | '1.50' | '+001.499' | '-.005' | -0.004 | 999.995 | '1e-7' | '12E2' | '9999.994'`, `9999.995 | 'NaN' | '1.2.3' | '1e' | '.' | '--1' | '1e2e3'`},
	{"numeric", `1 | '1.0' | '-0.00' | '1.5e3' | '1.50e-3' | '123456789012345678901234567890.123456789'`, `'x'`},
	{"char(4)", `'ab' | 'ab  ' | 'abcd   ' | 'é' | '' | 12`, `'uid12'`},
	{"varchar(2)", `'a ' | 'ab  '`, `'abc'`},
	{"text", `'it''s' | 7`, `x'61' | 'a' ||char(0)`},
	{"uuid", `'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' | '{a0eebc999c0b4ef8bb6d6bb9bd380a11}' | x'a0eebc999c0b4ef8bb6d6bb9bd380a12' => 'a0eebc999c0b4ef8bb6d6bb9bd380a12'`, `'a0ee'`},
	{"bytea", `'ab' | x'6162' => 'ab'`, `1`},
	{"jsonb", `'{"b":1,"a":[1.0]}' | '{"a": [1.0], "b": 1}' | 'null'`, `'{a:1}'`},
	{"interval", `'1 day' | '24:00' | 'P1D'`, `x'00'`},
	{"int[]", `'{1, 2}' | '{1,2}'`, `'[1,2]'`},
}

func TestSQLiteTakesEveryOrdinarySpelling(t *testing.T) {
	s := shareFile(t, columnar.Off)
	for i, c := range spellings {
		table := fmt.Sprint("t", i)
		s.both("create table " + table + " (n int, v " + c.column + ")")
		s.do("create table " + table + " where dbms = d")
		var script, meant, queries []string
		for n, spelling := range strings.Split(c.accepted, " | ") {
			written, meaning, differs := strings.Cut(spelling, " => ")
			if !differs {
				meaning = written
			}
			script = append(script, fmt.Sprintf("insert into %s (n, v) values (%d, %s), (%[2]d, null); update %[1]s set v = %[3]s where v is null", table, n, written))
			meant = append(meant, fmt.Sprintf("(%d, %s), (%[1]d, %[2]s)", n, "("+meaning+")::"+c.column))
			queries = append(queries, fmt.Sprintf("select %d, count(*) from %s where v = (%s)::%s", n, table, meaning, c.column))
		}
		// Stored forms must pass a second time unchanged, even for a program whose triggers fire each other.
		s.direct(strings.Join(script, ";\n") + "; update " + table + " set n = n; pragma recursive_triggers = on; update " + table + " set n = n;" + script[0])
		s.reference.do("insert into " + table + " values " + strings.Join(append(meant, meant[0]), ", "))
		for written := range strings.SplitSeq(c.refused, " | ") {
			s.directRefused("insert into "+table+" (v) values ("+written+")", `invalid value for column "v"`)
		}
		s.agrees("select n, v from "+table+" order by v, n", "select min(n), count(*) from "+table+" group by v order by 1", strings.Join(queries, " union all ")+" order by 1")
	}
}

func TestAKeyClashesWhateverItsSpelling(t *testing.T) {
	s := shareFile(t, columnar.Always)
	s.do("create table k (ts timestamp primary key, n int)", "insert into k values ('2026-08-11 01:00', 1), ('2026-08-11 02:00', 2)")
	unchanged := func() {
		t.Helper()
		s.wants("select n from k where ts <= '2026-08-11 02:00' order by ts", "1", "2")
		s.wants("select count(*) from k", "2")
	}
	unchanged()
	for _, clash := range []string{"insert or %s into k (ts, n) values ('2026-08-11T01:00Z', 3)", "update or %s k set ts = '2026-08-11T01:00Z' where n = 2"} {
		s.directRefused(fmt.Sprintf(clash, "abort"), "UNIQUE")
		s.directRefused(fmt.Sprintf(clash, "fail"), "UNIQUE")
		s.direct(fmt.Sprintf(clash, "ignore"))
		unchanged()
	}
	s.direct("pragma recursive_triggers = on; update k set ts = '2026-08-11T03:00' where n = 2")
	s.direct("insert or replace into k (ts, n) values (1786410000, 4)")
	s.wants("select * from k order by ts", "2026-08-11 01:00:00 | 4", "2026-08-11 03:00:00 | 2")
}
