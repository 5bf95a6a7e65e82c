package replicas_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/internal/waittest"
	"tributary/ledger"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

// network is a gateway, and the replicas a1 and a2 of cluster a, which hosts t (id int) with the row 1.
type network struct {
	t     *testing.T
	nodes map[string]*node.Node
	mu    sync.Mutex
	links map[[2]string]*link
}

func start(t *testing.T, gatewayRoles ...ledger.Role) *network {
	t.Parallel()
	n := &network{t: t, nodes: map[string]*node.Node{}, links: map[[2]string]*link{}}
	n.add(node.Config{Name: "gateway", Roles: append(gatewayRoles, ledger.Query)})
	n.add(node.Config{Name: "a1", Cluster: "a"})
	n.add(node.Config{Name: "a2", Cluster: "a"})
	t.Cleanup(n.mend)
	c := n.connect("gateway")
	c.run("create table t (id int)")
	c.await("set tributary.ack_replicas = 2; insert into t values (1)", "")
	c.await("select _node from t", "a1")
	n.await("a2", "select id from t", "1")
	return n
}

func (n *network) add(c node.Config) {
	if first := n.nodes["gateway"]; first != nil {
		c.Join = []string{first.Peer}
	}
	c.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		return n.linkTo(c.Name, address).dial(ctx, network, address)
	}
	n.nodes[c.Name] = nodetest.Start(n.t, c)
}

func (n *network) linkTo(from, address string) *link {
	n.mu.Lock()
	defer n.mu.Unlock()
	key := [2]string{from, address}
	if n.links[key] == nil {
		n.links[key] = newLink()
	}
	return n.links[key]
}

// to is the gateway's link to a node.
func (n *network) to(name string) *link { return n.linkTo("gateway", n.nodes[name].Peer) }

// split stops replication, and leaves the gateway its links.
func (n *network) split() {
	n.linkTo("a1", n.nodes["a2"].Peer).set(cut)
	n.linkTo("a2", n.nodes["a1"].Peer).set(cut)
}

func (n *network) mend() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range n.links {
		l.set(whole)
	}
}

// await waits for a replica's own answer to a query.
func (n *network) await(replica, sql, want string) {
	n.t.Helper()
	c := n.connect(replica)
	defer c.conn.Close(n.t.Context())
	c.await(fmt.Sprintf(`sql postgres "%s"`, sql), want)
}

// put gives the status and the body of the reply. Headers come as names and values in turn.
func (n *network) put(at, body string, headers ...string) string {
	request, err := http.NewRequestWithContext(n.t.Context(), http.MethodPut, "http://"+n.nodes[at].HTTP, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	request.Close = true
	for headers = append(headers, "dbms", "postgres", "table", "t"); len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return fmt.Sprint(reply.StatusCode, " ", string(text))
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in: %s", part, text)
		}
	}
}

type client struct {
	t    *testing.T
	conn *pgconn.PgConn
}

func (n *network) connect(name string) client {
	return client{n.t, pgtest.Connect(n.t, nodetest.URL(n.nodes[name], "postgres"))}
}

func (c client) try(sql string) (string, error) { return pgtest.LastResult(c.t.Context(), c.conn, sql) }

func (c client) run(sql string) string {
	c.t.Helper()
	got, err := c.try(sql)
	if err != nil {
		c.t.Fatalf("%s: %v", sql, err)
	}
	return got
}

func (c client) expect(sql, want string) {
	c.t.Helper()
	if got := c.run(sql); got != want {
		c.t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (c client) await(sql, want string) {
	c.t.Helper()
	waittest.Succeeds(c.t, 20*time.Second, sql, func() error {
		got, err := c.try(sql)
		if err == nil && got != want {
			return fmt.Errorf("it gives %q, want %q", got, want)
		}
		return err
	})
}

func (c client) fails(sql string, code pgerr.Code, mentions ...string) {
	c.t.Helper()
	_, err := c.try(sql)
	expectError(c.t, err, code, mentions...)
}

func expectError(t *testing.T, err error, code pgerr.Code, mentions ...string) {
	t.Helper()
	e, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || e.Code != string(code) {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	contains(t, strings.Join([]string{e.Message, e.Detail, e.Hint}, "\n"), mentions...)
}
