package backup_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/operator/store/postgres"
	"tributary/testsql/client"
	"tributary/testsql/network"
	"tributary/testsql/process"
)

// A fixture is a small network as one release left it. It holds a folder for each of these nodes, and three files.
const (
	// edge and twin are replicas, on SQLite and on PostgreSQL. The twin lacks the last batches in edge's log.
	edge, twin = "edge", "twin"
	// The courier has a request in its spool, and the listener a batch in its MQTT journal.
	courier, listener = "courier", "listener"

	edgeBackup, twinDump = "edge.tar.gz", "twin.dump"
	// functionList has every signature that a stored view, default or check may name.
	functionList = "functions.txt"

	adminPassword = "the fixture's password"
	// readingsBody is sent with readingsKey. Its second record is refused.
	readingsBody = `[{"ts": "2026-03-02 12:00Z", "device": "put", "value": 1.5}, {"ts": "never", "device": "put"}]`
	readingsKey  = "first"
)

func fixturePath(format int) string { return fmt.Sprintf("testdata/format-%d.zip", format) }

// fixture is the folder of a fixture, and the nodes that run on it. They reach only each other.
type fixture struct {
	*testing.T
	dir string
	// store and prefix place the twin's database.
	store, prefix string
	// later is how far the nodes' clocks are ahead.
	later time.Duration
	// first is the node that the others join, and peers has the addresses of all that run.
	first *node.Node
	peers sync.Map
}

// unpacked is a copy of a fixture.
func unpacked(t *testing.T, format int) *fixture {
	archive, err := zip.OpenReader(fixturePath(format))
	must(t, err)
	defer archive.Close()
	f := &fixture{T: t, dir: t.TempDir()}
	must(t, os.CopyFS(f.dir, archive))
	return f
}

func (f *fixture) path(names ...string) string { return filepath.Join(f.dir, filepath.Join(names...)) }

func (f *fixture) read(names ...string) string {
	f.Helper()
	text, err := os.ReadFile(f.path(names...))
	must(f.T, err)
	return string(text)
}

func (f *fixture) twinStore() postgres.Server {
	if f.store == "" {
		f.store, f.prefix = network.SharedStore(f.T)
	}
	return postgres.Server{URL: f.store, Prefix: f.prefix}
}

func (f *fixture) config(name string) node.Config {
	c := node.Config{Name: name, Data: f.path(name), AdminPassword: adminPassword, Now: func() time.Time { return time.Now().Add(f.later) },
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			if _, ours := f.peers.Load(address); !ours {
				return nil, errors.New("that address is no longer a node's")
			}
			return new(net.Dialer).DialContext(ctx, network, address)
		}}
	switch name {
	case edge:
		c.Cluster, c.Copies = "north", columnar.Always
	case twin:
		c.Cluster, c.Store, c.StorePrefix = "north", f.twinStore().URL, f.twinStore().Prefix
	case courier:
		c.Roles = []ledger.Role{ledger.Publisher}
	case listener:
		c.Roles = []ledger.Role{ledger.Query}
	}
	if f.first != nil {
		c.Join = []string{f.first.Peer}
	}
	return c
}

func (f *fixture) start(name string) *node.Node {
	f.Helper()
	c := f.config(name)
	c.Peer = process.FreeAddress(f)
	f.peers.Store(c.Peer, true)
	n := nodetest.Start(f, c)
	if f.first == nil {
		f.first = n
	}
	return n
}

func (f *fixture) stop(n *node.Node) {
	f.Helper()
	if f.peers.Delete(n.Peer); n == f.first {
		f.first = nil
	}
	must(f.T, n.Stop())
}

var sourcePort = regexp.MustCompile(`("port": |127\.0\.0\.1:)\d+`)

// redirect points a node's MQTT and OPC UA clients at a port of the test's own, which hangs up.
func (f *fixture) redirect(name string) {
	port, err := net.Listen("tcp", "127.0.0.1:0")
	must(f.T, err)
	f.Cleanup(func() { _ = port.Close() })
	go func() {
		for conn, err := port.Accept(); err == nil; conn, err = port.Accept() {
			_ = conn.Close()
		}
	}()
	files, _ := filepath.Glob(f.path(name, "setup", "*_clients.json"))
	for _, path := range files {
		text := sourcePort.ReplaceAllString(f.read(name, "setup", filepath.Base(path)), fmt.Sprint("${1}", port.Addr().(*net.TCPAddr).Port))
		must(f.T, os.WriteFile(path, []byte(text), 0o600))
	}
}

func (f *fixture) login(n *node.Node, user, password, database string) *client.Conn {
	return client.Connect(f, fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", url.UserPassword(user, password), n.PG, database))
}

func (f *fixture) admin(n *node.Node) *client.Conn {
	return f.login(n, "admin", adminPassword, "plant")
}

// asAdmin is a transport that logs in.
type asAdmin struct{}

func (asAdmin) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.SetBasicAuth("admin", adminPassword)
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

// send gives the reply to a request, whose headers are names and values in turn.
func (f *fixture) send(n *node.Node, method, body string, headers ...string) string {
	f.Helper()
	request, err := http.NewRequestWithContext(f.Context(), method, "http://"+n.HTTP, strings.NewReader(body))
	must(f.T, err)
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	reply, err := asAdmin{}.RoundTrip(request)
	must(f.T, err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	must(f.T, err)
	return string(text)
}

func (f *fixture) put(n *node.Node, table, key, body string) string {
	f.Helper()
	return f.send(n, http.MethodPut, body, "dbms", "plant", "table", table, "Idempotency-Key", key)
}

func (f *fixture) post(n *node.Node, topic, body string) string {
	f.Helper()
	return f.send(n, http.MethodPost, body, "command", "data", "topic", topic)
}

func (f *fixture) has(got string, wanted ...string) {
	f.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			f.Errorf("%q is missing from: %s", want, got)
		}
	}
}

func (f *fixture) await(c *client.Conn, sql, want string) {
	f.Helper()
	process.Await(f, sql+" to give "+want, func() bool { return strings.Join(c.Simple(sql).Lines(false), ", ") == want })
}
