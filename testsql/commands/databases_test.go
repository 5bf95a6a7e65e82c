package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/pgtest"
	"tributary/ledger"
	"tributary/testsql/client"
)

// holder is an operator whose connection is to its database d.
type holder struct{ *site }

// startHolder runs a first command, after which d must exist.
func startHolder(t *testing.T, config node.Config, first string) holder {
	t.Helper()
	s := holder{startSite(t, config)}
	s.Must(first)
	s.Conn = s.connect("d")
	return s
}

// outsider is another program's connection to a PostgreSQL database.
func outsider(t *testing.T, url string) holder {
	return holder{&site{t: t, Conn: client.Connect(t, url)}}
}

func (s holder) restart() {
	s.t.Helper()
	s.site.restart()
	s.Conn = s.connect("d")
}

func (s holder) do(statements ...string) {
	s.t.Helper()
	for _, text := range statements {
		s.Must(text)
	}
}

func (s holder) lists(line string) {
	s.t.Helper()
	if all := strings.Join(s.Must("get databases").Lines(true), "\n"); !strings.Contains(all, line) || strings.Contains(all, "hunter2") {
		s.t.Errorf("get databases gave\n%s\nwant %s", all, line)
	}
}

func (s holder) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s holder) copyFile(from, to string) {
	s.t.Helper()
	data, err := os.ReadFile(from)
	s.must(err)
	s.must(os.WriteFile(to, data, 0o600))
}

func (s holder) hasFile(path string, want bool) {
	s.t.Helper()
	if _, err := os.Stat(path); (err == nil) != want {
		s.t.Errorf("%s: %v, and it should exist: %v", path, err, want)
	}
}

func TestAPlacedDatabaseNeverLosesRowsSilently(t *testing.T) {
	t.Parallel()
	first, second, stale := filepath.Join(t.TempDir(), "d.db"), filepath.Join(t.TempDir(), "d.db"), filepath.Join(t.TempDir(), "d.db")
	connect := func(path string) string { return "connect dbms '" + path + "' where type = sqlite" }
	s := startHolder(t, node.Config{Name: "one"}, connect(strings.TrimSuffix(first, ".db")))
	s.do("create table t (n int)", "insert into t values (1)", connect(first))
	s.refuses("drop dbms d where type = sqlite", "55006", "is connected")
	s.refuses(connect(second), "55000", `Table "t" is not there`)
	s.refuses("connect dbms d where type = sqlite and memory = true", "55000", "lacks rows")
	s.refuses("connect dbms e where type = sqlite and connection = '"+first+"'", "55006", `holds database "d"`)
	s.refuses(connect(filepath.Join(s.config.Data, "ledger.db")), "22023", "own files")
	s.hasFile(second, false)
	s.wants("select count(*) from pg_database where datname in ('e', 'ledger')", "0")

	s.do("disconnect dbms d", "disconnect dbms d")
	s.restart()
	s.lists("d | sqlite | " + first + " | disconnected")
	s.refuses("select * from t", "55000", "disconnected")
	s.refuses("insert into t values (9)", "55000", "disconnected")
	s.copyFile(first, stale)
	s.do(connect(first)+" and autocommit = false and unlog = true", "insert into t values (2)")
	s.lists("connected | autocommit = false and unlog = true")
	s.refuses(connect(stale), "55000", "before the last writes")
	s.do("disconnect dbms d")
	s.copyFile(first, second)
	s.do(connect(second), "insert into t values (3)")
	s.restart()
	s.wants("select sum(n) from t", "6")

	s.must(os.Remove(second))
	s.refuses("insert into t values (4)", "58030", "removed or replaced")
	s.restart()
	s.refuses("select * from t", "XX001", "does not have it")
	s.refuses("insert into t values (4)", "XX001", "does not have it")
	s.refuses(connect(second), "55000", "lacks rows")
	s.hasFile(second, false)
	s.do("disconnect dbms d", "drop dbms d where type = sqlite", connect(first))
	s.wants("select sum(n) from t", "3")
	s.do("disconnect dbms d", "drop dbms d where type = sqlite", "insert into t values (5)")
	s.wants("select n from t", "5")
	s.hasFile(first, false)
	s.hasFile(filepath.Join(s.config.Data, "dbms", "d.db"), true)
}

func TestADatabaseInMemoryComesBackEmpty(t *testing.T) {
	t.Parallel()
	const connect = "connect dbms d where type = sqlite and memory = true"
	s := startHolder(t, node.Config{Name: "one"}, connect)
	s.do("create table t (id serial primary key, n int)", "insert into t (n) values (1)", "disconnect dbms d", connect)
	s.wants("select n from t", "1")
	s.restart()
	s.wants("select count(*) from t", "0")
	s.do(connect, "insert into t (n) values (2)")
	s.wants("select n from t", "2")
	s.hasFile(filepath.Join(s.config.Data, "dbms", "d.db"), false)
}

func TestConnectingAndDroppingOnPostgreSQL(t *testing.T) {
	t.Parallel()
	server := pgtest.Shared(t)
	place := fmt.Sprintf("where type = psql and ip = 127.0.0.1 and port = %d and user = postgres and password = hunter2", server.Port)
	const exists = "select count(*) from pg_database where datname = 'placed_d'"
	store := outsider(t, server.URL("postgres"))
	a := startHolder(t, node.Config{Name: "a", StorePrefix: "placed_"}, "connect dbms d "+place)
	store.wants(exists, "1")
	a.do("create table t (n int)", "insert into t values (1)", "connect dbms d "+place+" and unlog = true", "insert into t values (2)")
	a.restart()
	a.lists(fmt.Sprintf("d | psql | 127.0.0.1:%d/placed_d | connected | unlog = true", server.Port))
	a.refuses("connect dbms d "+strings.Replace(place, "user = postgres", "user = nobody", 1), "28000", "nobody")
	a.refuses("connect dbms d where type = sqlite", "55000", "lacks rows")

	b := startHolder(t, node.Config{Name: "b", StorePrefix: "placed_", Join: []string{a.Peer}}, "connect dbms other where type = sqlite")
	b.refuses("connect dbms d "+place, "55006", "another node")
	b.do("insert into t values (10)")
	a.do("disconnect dbms d")
	b.refuses("select sum(n) from t", "55000", `disconnected on node "a"`)
	a.refuses("drop dbms d where type = sqlite", "22023", "its place is 127.0.0.1")
	a.do("drop dbms d " + place)
	store.wants(exists, "0")
	b.wants("select sum(n) from t", "10")
	a.wants("select sum(n) from t", "10")
}

func TestBadConnectionsChangeNothing(t *testing.T) {
	t.Parallel()
	s := startHolder(t, node.Config{Name: "one"}, "connect dbms d where type = sqlite")
	closed, err := pgtest.FreePort()
	s.must(err)
	server := fmt.Sprintf("type = psql and ip = 127.0.0.1 and port = %d and user = u and password = hunter2", closed)
	for _, c := range []struct{ options, code, words string }{
		{server, "08006", "cannot be reached"},
		{server + " and memory = true", "22023", "memory"},
		{server + " and connection = 'host=127.0.0.1'", "22023", "connection"},
		{"type = psql and connection = 'postgres://u:hunter2@127.0.0.1:port/x'", "22023", "not a PostgreSQL connection string"},
		{"type = psql and ip = 127.0.0.1 and user = u and port = 70000", "22023", "port"},
		{"type = psql and user = u", "22023", "ip"},
		{"type = sqlite and password = hunter2", "22023", "password"},
		{"type = pi", "0A000", "PI"},
		{"type = oracle", "22023", "oracle"},
	} {
		s.refuses("connect dbms e where "+c.options, pgerr.Code(c.code), c.words)
		if said := fmt.Sprintf("%+v", *s.Simple("connect dbms e where " + c.options).Err); strings.Contains(said, "hunter2") {
			t.Errorf("the password shows in %s", said)
		}
	}
	s.refuses("disconnect dbms e", "3D000", "does not exist")
	s.refuses("drop dbms e where type = sqlite", "3D000", "does not exist")
	s.do("connect dbms system_query where type = sqlite and memory = true")
	s.lists("system_query | built-in")
	s.hasFile(filepath.Join(s.config.Data, "dbms", "system_query.db"), false)
}

func TestANodeThatStoresNothingStillCreatesTheDatabase(t *testing.T) {
	t.Parallel()
	s := startHolder(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}}, "connect dbms d where type = sqlite")
	s.wants("disconnect dbms d", "d | NULL | NULL | not stored here | NULL")
	s.refuses("register table t where dbms = d", "55000", "no operator")
	s.refuses("drop dbms blockchain where type = sqlite", "42939", "built into")
	s.hasFile(filepath.Join(s.config.Data, "dbms", "d.db"), false)
}
