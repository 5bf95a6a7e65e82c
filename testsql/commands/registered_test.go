package commands

import (
	"path/filepath"
	"strings"
	"testing"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"tributary/internal/node"
	"tributary/internal/pgtest"
)

// inFile is another program that runs a script on a SQLite file.
func inFile(t *testing.T, path, script string) {
	t.Helper()
	conn, err := sqlite.OpenConn(path)
	if err == nil {
		defer func() { _ = conn.Close() }()
		err = sqlitex.ExecuteScript(conn, script, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestRegisteredTablesOfBothStoresAreOneTable(t *testing.T) {
	t.Parallel()
	path, url := filepath.Join(t.TempDir(), "legacy.sqlite"), pgtest.NewDatabase(t)
	inFile(t, path, `create table Pumps (ID integer primary key, name varchar(20) not null unique, seen datetime, ok boolean);
		insert into pumps values (1, 'a', '2026-08-11T23:00:00+02:00', 'true'), (2, 'B', unixepoch('2026-08-11 22:00'), 0);
		create table odd (n int); create table untyped (x)`)
	other := outsider(t, url)
	other.do(`create table pumps (id bigint primary key, name text collate "en-x-icu" not null unique, seen timestamp, ok boolean);
		insert into pumps values (3, 'c', '2026-08-11 21:30', true), (4, 'D', null, null);
		create table odd (n text); create table shapes (p point)`)
	connect := "connect dbms d where type = sqlite and connection = '" + path + "'"
	a := startHolder(t, node.Config{Name: "a"}, connect)
	b := startHolder(t, node.Config{Name: "b", Join: []string{a.Peer}}, "connect dbms d where type = psql and connection = '"+url+"'")
	a.do("partition d * using seen by day", "create table own (n int)", "insert into own values (1)", "register table odd where dbms = d")
	for _, s := range []holder{a, b, a} {
		s.wants("register table pumps where dbms = d", "id | bigint | f", "name | text | f", "seen | timestamp without time zone | t", "ok | boolean | t")
	}
	a.refuses("register table untyped where dbms = d", "0A000", "no declared type")
	b.refuses("register table shapes where dbms = d", "0A000", "point")
	b.refuses("register table odd where dbms = d", "42P07", "The network has (n bigint), and this store has (n text)")
	a.refuses("register table own where dbms = d", "42P07", "ordinary table")
	a.refuses("register table _tributary_log where dbms = d", "42809", "made by Tributary")
	a.refuses("register table none where dbms = d", "42P01", "no table")

	a.wants("select * from pumps where seen < '2026-08-11 21:45' and ok order by seen", "1 | a | 2026-08-11 21:00:00 | t", "3 | c | 2026-08-11 21:30:00 | t")
	a.wants("select _cluster, min(name), max(seen), count(*) from pumps group by 1 order by 1", "a | B | 2026-08-11 22:00:00 | 2", "b | D | 2026-08-11 21:30:00 | 2")
	a.wants("select name from pumps where name < 'a' order by name desc limit 1", "D")
	a.wants("select distinct on (ok) id from pumps order by ok, seen desc", "2", "3", "4")
	a.wants("select name from pumps join own on n = id", "a")
	a.wants("select count(*) from pumps", "4")
	a.wants("select name from pumps where id in (2, 3) and name <> 'c'", "B")
	if plan := strings.Join(a.Must("explain analyze select name from pumps where id = 2 and _cluster = 'a'").Lines(true), "\n"); !strings.Contains(plan, " WHERE ") {
		t.Errorf("SQLite was not asked for the key:\n%s", plan)
	}
	a.wants("select indexname from pg_indexes where tablename = 'pumps' order by 1", "pumps_name_key", "pumps_pkey")
	a.do("get rows count", "select pg_total_relation_size('pumps')")
	for _, change := range []string{"insert into pumps values (9, 'z')", "update pumps set ok = true", "delete from pumps", "truncate pumps",
		"delete from pumps where id in (select n from own)", "alter table pumps add x int", "alter table pumps rename to p",
		"create index on pumps (seen)", "partition d pumps using seen by day"} {
		a.refuses(change, "0A000", "registered")
	}

	inFile(t, path, "insert into pumps (id, name) values (5, 'e'); insert into odd values (1), ('one')")
	other.do("delete from pumps where id = 4")
	b.wants("select sum(id) from pumps", "11")
	b.refuses("select count(*) from odd where n > 0", "22000", `"one"`)
	other.do("alter table pumps alter ok type text")
	a.refuses("select count(*) from pumps where ok", "55000", `Column "ok" was boolean, and is now text`)

	// Every way to drop leaves the other program's rows, and nothing of ours.
	b.do("disconnect dbms d", "drop dbms d where type = psql and connection = '"+url+"'")
	other.wants("select string_agg(relname, ' ' order by relname) from pg_class where relnamespace = 'public'::regnamespace and relkind <> 'i'", "odd pumps shapes")
	other.wants("select id from pumps", "3")
	const register = "register table pumps where dbms = d"
	for _, drop := range []string{"drop table pumps where dbms = d", "drop table pumps", "drop network table where name = pumps and dbms = d"} {
		a.do(drop, register)
		a.wants("select sum(id) from pumps", "8")
	}
	a.restart()
	a.wants("select sum(id) from pumps", "8")
	a.Close()
	a.Conn = a.connect("postgres")
	a.do("drop database d", connect, register)
	a.Conn = a.connect("d")
	a.wants("select sum(id) from pumps", "8")
	a.refuses("register table own where dbms = d", "42P01", "no table")
}
