package names

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/operator/columnar"
	"tributary/testsql/client"
	"tributary/testsql/network"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// hostile texts would end a quotation, start a comment, or pass for a parameter, a pattern, a path or a store's own name.
var hostile = []string{
	`x"); drop table canary; --`, `x'); drop table canary; --`, `\'; drop table canary; --\`, "`a`] [b /* $$ ?1 $1 :v @w", "%s %[1]d %I _ * {a}",
	"two\nlines\t\r", `../../up`, "sqlite_master", "_tributary_captured", "_rowid_", "rowid", "ROWID", "select", strings.Repeat("é", 31) + `"`,
}

func name(text string) string    { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
func literal(text string) string { return `'` + strings.ReplaceAll(text, `'`, `''`) + `'` }

// each fills a pattern for every hostile text, as a name for NAME and as a literal for TEXT.
func each(pattern, separator string) string {
	filled := make([]string, len(hostile))
	for i, text := range hostile {
		filled[i] = strings.NewReplacer("NAME", name(text), "TEXT", literal(text)).Replace(pattern)
	}
	return strings.Join(filled, separator)
}

// One cluster has a replica on each store, so that each also makes the triggers that capture and guard. DuckDB takes even a few rows.
func TestNamesAndValuesStayData(t *testing.T) {
	root := t.TempDir()
	folder := func(name string) string { return filepath.Join(root, "a", "b", "c", name) }
	onSQLite := nodetest.Start(t, node.Config{Name: "sqlite", Cluster: "c", Data: folder("sqlite"), Copies: columnar.Always, NoShortPath: true})
	config := node.Config{Name: "postgres", Cluster: "c", Data: folder("postgres"), Join: []string{onSQLite.Peer}, NoShortPath: true}
	config.Store, config.StorePrefix = network.SharedStore(t)
	onPostgres := nodetest.Start(t, config)
	connect := func(t *testing.T, n *node.Node, database string) *client.Conn {
		conn := client.Connect(t, nodetest.URL(n, "postgres")+"&dbname="+strings.ReplaceAll(url.QueryEscape(database), "+", "%20"))
		conn.Must("set tributary.ack_replicas = 2")
		return conn
	}
	connect(t, onSQLite, "postgres").Must("create database d")
	replicas := []*client.Conn{connect(t, onSQLite, "d"), connect(t, onPostgres, "d")}
	replicas[0].Must("create table canary (n int)")
	replicas[0].Must("insert into canary values (1)")

	t.Run("statements", func(t *testing.T) { statements(t, replicas) })
	t.Run("keys and topics", func(t *testing.T) { keysAndTopics(t, onSQLite, replicas) })
	t.Run("databases", func(t *testing.T) {
		for i, database := range []string{"..", "../../up", filepath.Join("/", "up"), `file:x?mode=memory#%2F*[a]`, `"'\; dbname=postgres --`} {
			connect(t, onSQLite, "postgres").Must("create database " + name(database))
			conn := connect(t, onSQLite, database)
			conn.Must("create table t (n int)")
			conn.Must(fmt.Sprintf("insert into t values (%d)", i))
			for _, conn := range []*client.Conn{conn, connect(t, onPostgres, database)} {
				want(t, conn, "select current_database(), sum(n) from t", client.Quote(database)+client.Separator+fmt.Sprint(i))
			}
			if _, err := os.Stat(filepath.Join(folder("sqlite"), "dbms", url.PathEscape(database)+".db")); err != nil {
				t.Error(err)
			}
		}
	})

	for _, conn := range replicas {
		want(t, conn, "select n from canary", "1")
	}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if path == folder("sqlite") || path == folder("postgres") {
			return fs.SkipDir
		}
		if !strings.HasPrefix(folder(""), path) {
			t.Errorf("%s is outside the nodes' folders", path)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func want(t *testing.T, conn *client.Conn, sql string, lines ...string) {
	t.Helper()
	slices.Sort(lines)
	if got := conn.Must(sql).Lines(false); !slices.Equal(got, lines) {
		t.Errorf("%s\ngives %q\nwant  %q", sql, got, lines)
	}
}

// statements has the replicas write in turn, and holds the answers of both to PostgreSQL's.
func statements(t *testing.T, replicas []*client.Conn) {
	reference := client.Connect(t, pgtest.NewDatabase(t))
	turn := 0
	write := func(sql string) {
		t.Helper()
		turn++
		if got, expected := replicas[turn%2].Must(sql).Tag, reference.Must(sql).Tag; got != expected {
			t.Errorf("%s\ngives %s, want %s", sql, got, expected)
		}
	}
	read := func(sql string) {
		t.Helper()
		expected := reference.Must(sql)
		for _, conn := range replicas {
			want(t, conn, sql, expected.Lines(false)...)
			if got := conn.Describe(sql).Header(); got != expected.Header() {
				t.Errorf("%s\nhas the columns %s, want %s", sql, got, expected.Header())
			}
		}
	}

	wide, renamed := name(hostile[0]+hostile[1]), name(hostile[2]+hostile[3])
	write("create table " + wide + " (id serial, at timestamp, " + each("NAME text not null default TEXT check (NAME <> TEXT || '!')", ", ") + ")")
	replicas[0].Must("partition d " + wide + " using at by 1 day")
	write("create index " + name(hostile[4]+"i") + " on " + wide + " (" + each("NAME", ", ") + ")")
	write("insert into " + wide + " (id, at, " + name(hostile[0]) + ") values " + each("(1, '2026-01-01', TEXT)", ", "))
	write("insert into " + wide + " (id, at) values (2, '2026-01-02')")
	read("select * from " + wide + " where " + each("NAME = TEXT", " and "))
	read("select " + each("NAME", ", ") + ", count(*) from " + wide + " where " + name(hostile[0]) + " in (" + each("TEXT", ", ") + ") group by " + each("NAME", ", "))
	read("select " + each("max(NAME || TEXT) filter (where NAME >= TEXT) as NAME", ", ") + " from " + wide)
	read("select " + each("count(*) filter (where NAME like TEXT || '%' or starts_with(NAME, TEXT))", ", ") + " from " + wide)
	read("select v, " + each("lag(v, 99, TEXT) over (order by v) as NAME", ", ") + " from " + wide + " join (values " + each("(TEXT)", ", ") + ") x (v) on v = " + name(hostile[0]))
	write("update " + wide + " set at = '2026-01-03', " + each("NAME = NAME || TEXT", ", ") + " where " + name(hostile[0]) + " = " + literal(hostile[1]))
	write("delete from " + wide + " where " + name(hostile[0]) + " = " + literal(hostile[2]))
	write("alter table " + wide + " add column " + wide + " jsonb default " + literal(object(t)))
	write("alter table " + wide + " add column list text[] default array[" + each("TEXT", ", ") + "]")
	write("alter table " + wide + " rename column " + name(hostile[1]) + " to " + renamed)
	write("alter table " + wide + " drop column " + name(hostile[2]))
	write("alter table " + wide + " rename to " + renamed)
	write("insert into " + renamed + " (id, at) values (3, '2026-01-01')")
	read("select *, " + each(wide+" ->> TEXT", ", ") + " from " + renamed + " where " + each("TEXT = any (list)", " and "))

	write(each("create table NAME (NAME text primary key)", "; "))
	write(each("insert into NAME values (TEXT)", "; "))
	read(each("select NAME.NAME from NAME where NAME = TEXT", " union all "))
	write("drop table " + each("NAME", ", "))
}

// object has each hostile text as a key and as its value.
func object(t *testing.T) string {
	members := map[string]string{}
	for _, text := range hostile {
		members[text] = text
	}
	text, err := json.Marshal(members)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func send(t *testing.T, n *node.Node, method, body string, headers map[string]string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+n.HTTP, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Close = true
	for key, value := range headers {
		request.Header.Set(key, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if reply, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%v gives %s %s, %v", headers, response.Status, reply, err)
	}
}

// keysAndTopics has a table named by a header and one named by a message. Each gets a column for every key, and every value as it was.
func keysAndTopics(t *testing.T, n *node.Node, replicas []*client.Conn) {
	topic := hostile[0] + "/../" + hostile[1]
	replicas[0].Must("run msg client where broker = rest and topic = (name = " + literal(topic) + ` and dbms = d and table = "bring [select] [../../up]")`)
	send(t, n, http.MethodPut, object(t), map[string]string{"dbms": "d", "table": "../put" + hostile[0]})
	send(t, n, http.MethodPost, object(t), map[string]string{"command": "data", "topic": topic})
	// A batch that both replicas acknowledge brings all before it.
	replicas[0].Must("update canary set n = 1")
	tables := replicas[0].Must("select table_name from information_schema.columns where column_name = 'insert_timestamp' and table_schema = 'public'").Rows
	if len(tables) != 2 {
		t.Fatalf("the tables are %q", tables)
	}
	for _, table := range tables {
		for _, conn := range replicas {
			stored := conn.Must("select * from " + name(table[0])).Rows
			for _, text := range hostile {
				if len(stored) != 1 || !slices.Contains(stored[0], client.Quote(text)) {
					t.Errorf("%s has %q, and not %q", table[0], stored, text)
				}
			}
		}
	}
}
