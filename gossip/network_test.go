package gossip

import (
	"flag"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tributary/gossip/gossiptest"
	"tributary/internal/peer"
	"tributary/internal/waittest"
	"tributary/ledger"
)

// patience bounds every wait.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	// These tests wait more than they compute, so more may run at once than there are cores.
	_ = flag.Set("test.parallel", "10")
	goleak.VerifyTestMain(m, gossiptest.LastProbe)
}

const (
	quickPace = 100 * time.Millisecond
	// noPace leaves nothing to happen in the background, so that a test sees only what its calls do.
	noPace  = time.Hour
	anyPort = "127.0.0.1:0"
)

// node is a ledger on disk, and the process that now runs on it.
type node struct {
	*Gossip
	t       *testing.T
	name    string
	path    string
	address string
	pace    time.Duration
	role    ledger.Role
	fence   fence
	ledger  *ledger.Ledger
	close   func(leave bool)
}

func newNode(t *testing.T, name string, pace time.Duration) *node {
	return &node{t: t, name: name, path: filepath.Join(t.TempDir(), "ledger.db"), address: anyPort, pace: pace, role: ledger.Query}
}

func newMaster(t *testing.T, name string, pace time.Duration) *node {
	n := newNode(t, name, pace)
	n.role = ledger.Master
	return n
}

func (n *node) try(join ...string) error {
	l, err := ledger.Open(ledger.Config{Path: n.path, Node: n.name})
	must(n.t, err)
	server, err := peer.Security{}.Listen(n.address, "")
	must(n.t, err)
	pool := peer.Security{}.NewPool()
	pool.Dial = n.fence.around(pool.Dial)
	g, err := Start(n.t.Context(), Config{
		Node:      ledger.Node{Name: n.name, Roles: []ledger.Role{n.role}},
		transport: fencedTransport{server.Transport(), &n.fence},
		Join:      join, Ledger: l, Server: server, Pool: pool, Pace: n.pace, Log: slog.New(slog.DiscardHandler),
	})
	var once sync.Once
	end := func(leave bool) {
		once.Do(func() {
			if !leave {
				server.Close()
			}
			if g != nil {
				g.Stop()
			}
			server.Close()
			pool.Close()
			must(n.t, l.Close())
		})
	}
	n.Gossip, n.ledger, n.address, n.close = g, l, server.Address(), end
	n.t.Cleanup(func() { end(true) })
	return err
}

func (n *node) start(join ...string) *node {
	n.t.Helper()
	must(n.t, n.try(join...))
	return n
}

func (n *node) leave() { n.close(true) }
func (n *node) crash() { n.close(false) }

func (n *node) create(db string) {
	n.t.Helper()
	must(n.t, n.ledger.Publish(ledger.CreateDatabase(db)))
}

func (n *node) has(db string) bool { return n.ledger.View().HasDatabase(db) }

// occupy holds an address as a stopped process does: connections open, and nothing answers.
func occupy(t *testing.T, address string) {
	listener, err := net.Listen("tcp", address)
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// united reports whether the nodes have equal ledgers, in which each has its present address, and see just each other.
func united(nodes ...*node) bool {
	for _, n := range nodes {
		view, members := n.ledger.View(), n.Members()
		for _, other := range nodes {
			registered, _ := view.Node(other.name)
			if registered.Address() != other.address || !slices.Contains(members, Member{other.name, other.address}) {
				return false
			}
		}
		if len(members) != len(nodes) || view.Digest() != nodes[0].ledger.View().Digest() {
			return false
		}
	}
	return true
}

func unite(t *testing.T, nodes ...*node) {
	t.Helper()
	waittest.Until(t, patience, "the nodes united", func() bool { return united(nodes...) })
}
