package backup_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/internal/backup"
	"tributary/internal/mqtttest"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/ledger"
	"tributary/operator"
	"tributary/testsql/client"
	"tributary/testsql/network"
	"tributary/testsql/process"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func one(c *client.Conn, sql string) string { return strings.Join(c.Must(sql).Lines(false), ", ") }

func expect(t *testing.T, c *client.Conn, sql, want string) {
	t.Helper()
	if got := one(c, sql); got != want {
		t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func plant(t *testing.T, n *node.Node) *client.Conn {
	return client.Connect(t, nodetest.URL(n, "plant"))
}

func create(t *testing.T, n *node.Node, tables string) *client.Conn {
	client.Connect(t, nodetest.URL(n, "postgres")).Must("create database plant")
	c := plant(t, n)
	c.Must(tables)
	return c
}

func save(t *testing.T, n *node.Node) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "node.tar.gz")
	_, err := backup.Fetch(t.Context(), http.DefaultClient, n.HTTP, path)
	must(t, err)
	return path
}

// restored is config with a new folder, which holds the archive.
func restored(t *testing.T, archive string, config node.Config) node.Config {
	t.Helper()
	config.Data = filepath.Join(t.TempDir(), "new")
	_, err := backup.Restore(t.Context(), archive, operator.Destination{DataDir: config.Data, Store: config.Store, StorePrefix: config.StorePrefix})
	must(t, err)
	return config
}

func onEachStore(t *testing.T, test func(t *testing.T, fresh func() node.Config)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, func() node.Config { return node.Config{Name: "edge", Cluster: "north"} })
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, func() node.Config {
			url, prefix := network.SharedStore(t)
			return node.Config{Name: "edge", Cluster: "north", Store: url, StorePrefix: prefix}
		})
	})
}

func TestABackupUnderWritesIsOneState(t *testing.T) {
	onEachStore(t, func(t *testing.T, fresh func() node.Config) {
		n := nodetest.Start(t, fresh())
		c := create(t, n, "create table debit (id serial, ts timestamptz, n int); create table credit (n int primary key)")
		c.Must("partition plant debit using ts by day")
		c.Must("set site = oslo")
		c.Must("insert into debit (ts, n) select '2026-01-01', 0 from generate_series(1, 5000)")
		var acknowledged atomic.Int64
		var done atomic.Bool
		var writing sync.WaitGroup
		writing.Go(func() {
			for i := int64(1); !done.Load(); i++ {
				if a := c.Simple(fmt.Sprintf("insert into debit (ts, n) values ('2026-01-02', %d); insert into credit values (%[1]d)", i)); a.Err != nil {
					t.Error(a.Err)
				}
				acknowledged.Store(i)
			}
		})
		process.Await(t, "some writes", func() bool { return acknowledged.Load() > 2 })
		before := acknowledged.Load()
		archive := save(t, n)
		done.Store(true)
		writing.Wait()
		must(t, n.Stop())
		if info, err := os.Stat(archive); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the archive is %v (%v), want mode 0600", info, err)
		}

		c = plant(t, nodetest.Start(t, restored(t, archive, fresh())))
		held, err := strconv.ParseInt(one(c, "select count(*) from credit"), 10, 64)
		if err != nil || held < before {
			t.Errorf("it has %d transactions (%v), and %d had been acknowledged", held, err, before)
		}
		expect(t, c, "select count(*) - 5000 from debit", fmt.Sprint(held))
		expect(t, c, "select sum(n) from debit", fmt.Sprint(held*(held+1)/2))
		expect(t, c, "get !site", "oslo")
		expect(t, c, "insert into debit (n) values (0) returning id", "1000001")
		if err := c.Simple("insert into credit values (1)").Err; err == nil || err.Code != "23505" {
			t.Errorf("a repeated key gives %v", err)
		}
	})
}

func TestAPostgreSQLDatabaseIsNotOverwritten(t *testing.T) {
	t.Parallel()
	url, prefix := network.SharedStore(t)
	n := nodetest.Start(t, node.Config{Store: url, StorePrefix: prefix})
	c := create(t, n, "create table t (n int); insert into t values (1)")
	archive, dir := save(t, n), filepath.Join(t.TempDir(), "new")
	_, err := backup.Restore(t.Context(), archive, operator.Destination{DataDir: dir, Store: url, StorePrefix: prefix})
	refused(t, err, prefix+"plant is not empty")
	_, err = backup.Restore(t.Context(), archive, operator.Destination{DataDir: dir})
	refused(t, err, "name one with --store")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made")
	}
	expect(t, c, "select n from t", "1")
}

func TestAMissingPgDumpIsNamedAndTheOldBackupStays(t *testing.T) {
	url, prefix := network.SharedStore(t)
	n := nodetest.Start(t, node.Config{Store: url, StorePrefix: prefix})
	create(t, n, "create table t (n int); insert into t values (1)")
	path := filepath.Join(t.TempDir(), "old")
	must(t, os.WriteFile(path, []byte("yesterday"), 0o600))
	t.Setenv("PATH", t.TempDir())
	_, err := backup.Fetch(t.Context(), http.DefaultClient, n.HTTP, path)
	refused(t, err, "needs pg_dump")
	files, _ := os.ReadDir(filepath.Dir(path))
	if text, _ := os.ReadFile(path); string(text) != "yesterday" || len(files) != 1 {
		t.Errorf("the old backup holds %q, among %d files", text, len(files))
	}
}

// edited is an archive whose members have gone through edit, which leaves one out by giving no name.
func edited(t *testing.T, archive []byte, edit func(h *tar.Header, content []byte) []byte) []byte {
	zipped, err := gzip.NewReader(bytes.NewReader(archive))
	must(t, err)
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	from, to := tar.NewReader(zipped), tar.NewWriter(zip)
	for h, err := from.Next(); err == nil; h, err = from.Next() {
		content, err := io.ReadAll(from)
		must(t, err)
		content = edit(h, content)
		if h.Size = int64(len(content)); h.Name != "" {
			must(t, to.WriteHeader(h))
			_, err = to.Write(content)
			must(t, err)
		}
	}
	must(t, to.Close())
	must(t, zip.Close())
	return out.Bytes()
}

func TestABadArchiveOrAFolderInUseChangesNothing(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	n := nodetest.Start(t, node.Config{Data: data})
	create(t, n, "create table t (n int); insert into t values (1)")
	path := save(t, n)
	_, err := backup.Restore(t.Context(), path, operator.Destination{DataDir: data})
	refused(t, err, "is not empty")

	good, err := os.ReadFile(path)
	must(t, err)
	member := func(name string, edit func(*tar.Header, []byte) []byte) []byte {
		return edited(t, good, func(h *tar.Header, content []byte) []byte {
			if h.Name == name {
				return edit(h, content)
			}
			return content
		})
	}
	renamed := func(to string) []byte {
		return member("ledger.db", func(h *tar.Header, content []byte) []byte { h.Name = to; return content })
	}
	for _, bad := range []struct {
		archive []byte
		want    string
	}{
		{nil, "damaged"},
		{good[:len(good)/2], "damaged"},
		{good[:len(good)-1], "damaged"},
		{member("dbms/plant.db", func(_ *tar.Header, c []byte) []byte { c[5000]++; return c }), "checksums"},
		{member("backup.json", func(*tar.Header, []byte) []byte { return []byte(`{"format": 2}`) }), "format 2"},
		{member("ledger.db", func(h *tar.Header, _ []byte) []byte { h.Typeflag, h.Linkname = tar.TypeSymlink, ".."; return nil }), "not a plain file"},
		{renamed(""), "checksums"},
		{renamed("../ledger.db"), "within the node's folder"},
		{renamed("setup/../../a.json"), "within the node's folder"},
		{renamed("other"), "none of a node's files"},
	} {
		must(t, os.WriteFile(path, bad.archive, 0o600))
		parent := t.TempDir()
		_, err := backup.Restore(t.Context(), path, operator.Destination{DataDir: filepath.Join(parent, "new")})
		refused(t, err, bad.want)
		if left, _ := os.ReadDir(parent); len(left) > 0 {
			t.Errorf("an archive refused for %q left %v", bad.want, left)
		}
	}
}

func TestADatabaseFromElsewhereComesIntoTheFolder(t *testing.T) {
	t.Parallel()
	n, elsewhere := nodetest.Start(t, node.Config{Name: "edge"}), t.TempDir()
	client.Connect(t, nodetest.URL(n, "postgres")).Must("connect dbms " + elsewhere + "/plant where type = sqlite")
	plant(t, n).Must("create table t (n int); insert into t values (1)")
	archive := save(t, n)
	must(t, n.Stop())
	must(t, os.RemoveAll(elsewhere))
	expect(t, plant(t, nodetest.Start(t, restored(t, archive, node.Config{Name: "edge"}))), "select n from t", "1")
}

func put(t *testing.T, n *node.Node, body string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://"+n.HTTP, strings.NewReader(body))
	must(t, err)
	r.Header, r.Close = http.Header{"Dbms": {"plant"}, "Table": {"t"}}, true
	reply, err := http.DefaultClient.Do(r)
	must(t, err)
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode/100 != 2 {
		t.Fatalf("%s: %s", reply.Status, text)
	}
}

func TestARestoredSpoolNeitherDoublesNorSkips(t *testing.T) {
	t.Parallel()
	door := node.Config{Name: "door", Roles: []ledger.Role{ledger.Publisher}}
	publisher := nodetest.Start(t, door)
	site := node.Config{Name: "edge", Data: t.TempDir(), Join: []string{publisher.Peer}}
	edge := nodetest.Start(t, site)
	create(t, edge, "create table t (n int); insert into t values (0)")
	must(t, edge.Stop())
	put(t, publisher, `{"n": 1}`)
	archive := save(t, publisher)
	put(t, publisher, `{"n": 2}`)
	edge = nodetest.Start(t, site)
	c := plant(t, edge)
	process.Await(t, "the spool to empty", func() bool { return one(c, "select count(*) from t") == "3" })
	must(t, publisher.Stop())

	door.Join = []string{edge.Peer}
	door = restored(t, archive, door)
	if spooled, _ := filepath.Glob(door.Data + "/spool/*.request"); len(spooled) != 1 {
		t.Fatalf("the spool holds %v", spooled)
	}
	put(t, nodetest.Start(t, door), `{"n": 3}`)
	process.Await(t, "the new row", func() bool { return one(c, "select max(n) from t") == "3" })
	expect(t, c, "select n from t", "0, 1, 2, 3")
}

func TestARestoredMessageClientSkipsNothing(t *testing.T) {
	t.Parallel()
	broker, edge := mqtttest.Start(t), nodetest.Start(t, node.Config{Name: "edge"})
	door := node.Config{Name: "door", Roles: []ledger.Role{ledger.Query}, Join: []string{edge.Peer}}
	n, c := nodetest.Start(t, door), create(t, edge, "create table t (n int)")
	plant(t, n).Must("run msg client where broker = " + broker.Address() + ` and topic = (name = t and dbms = plant and table = t and column.n.int = "bring [n]")`)
	send := func(number int) {
		broker.Publish("t", fmt.Sprintf(`{"n": %d}`, number))
		process.Await(t, "a message", func() bool { return one(c, "select max(n) from t") == fmt.Sprint(number) })
	}
	send(1)
	archive := save(t, n)
	send(2)
	send(3)
	must(t, n.Stop())
	nodetest.Start(t, restored(t, archive, door))
	send(4)
	expect(t, c, "select distinct n from t", "1, 2, 3, 4")
	expect(t, c, "select count(*) from t where n < 3", "2")
}

func TestATableHostedAfterTheBackupIsNotTakenForEmpty(t *testing.T) {
	t.Parallel()
	query := nodetest.Start(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}})
	site := node.Config{Name: "edge", Join: []string{query.Peer}}
	edge := nodetest.Start(t, site)
	c := create(t, edge, "create table t (n int); insert into t values (1)")
	archive := save(t, edge)
	c.Must("create table later (n int); insert into later values (2)")
	must(t, edge.Stop())
	c = plant(t, nodetest.Start(t, restored(t, archive, site)))
	if a := c.Simple("select n from later"); a.Err == nil || a.Err.Code != "XX001" {
		t.Errorf("it gives %v and %v", a.Lines(false), a.Err)
	}
	c.Must("drop table later where dbms = plant")
	expect(t, c, "select n from t union all select n from later", "1")
}

func TestAnUnfinishedFolderDoesNotStart(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	must(t, os.WriteFile(filepath.Join(data, backup.UnfinishedFile), nil, 0o600))
	_, err := node.Start(t.Context(), node.Config{Data: data})
	refused(t, err, "restore again")
}
