// Package network starts the arrangements of nodes under which SQL is tested, inside the test's process.
// A real PostgreSQL is one of them, so that whatever runs on a network can run on the reference too.
package network

import (
	"fmt"
	"net/url"
	"sync/atomic"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/testsql/client"
)

// Store is where an operator keeps its rows.
type Store int

const (
	SQLite Store = iota
	Postgres
)

// Topology is an arrangement of nodes, and a way to talk to them.
type Topology struct {
	Name string
	// Stores has one entry for each cluster. One means a single node, more a query node with the clusters
	// a, b and so on, and none a real PostgreSQL.
	Stores []Store
	// Binary asks for the extended protocol with binary results, in place of the simple one with text.
	Binary     bool
	NoPushdown bool
	// NoShortPath has DuckDB group and sort even a few rows, as it would many.
	NoShortPath bool
	// Copies is Auto if empty, under which tables as small as a script's have none.
	Copies columnar.Mode
}

// Reference is where expected results come from.
var Reference = Topology{Name: "postgres"}

// Topologies all owe the same answers. Those that need PostgreSQL are skipped where it is missing.
var Topologies = []Topology{
	Reference,
	{Name: "postgres-binary", Binary: true},
	{Name: "one-node", Stores: []Store{SQLite}},
	{Name: "one-node-on-postgres", Stores: []Store{Postgres}, Binary: true, NoShortPath: true},
	{Name: "sqlite-clusters", Stores: []Store{SQLite, SQLite, SQLite}, Binary: true},
	{Name: "mixed-clusters", Stores: []Store{SQLite, Postgres, SQLite}, NoShortPath: true},
	{Name: "copies", Stores: []Store{SQLite, SQLite, SQLite}, Copies: columnar.Always},
	{Name: "no-pushdown", Stores: []Store{SQLite, Postgres, SQLite}, NoPushdown: true},
}

// Network is a running topology.
type Network struct {
	Topology
	// Clusters is empty unless there are several.
	Clusters []string
	url      func(database string) string
}

// serial keeps names apart on the PostgreSQL that all of a test binary's networks share.
var serial atomic.Int64

// Start runs the topology until the test ends. The test's TestMain must call pgtest.Main.
func (y Topology) Start(t testing.TB) *Network {
	t.Helper()
	n := &Network{Topology: y}
	if len(y.Stores) == 0 {
		n.url = pgtest.Shared(t).URL
		return n
	}
	var front *node.Node
	if len(y.Stores) == 1 {
		front = nodetest.Start(t, y.operator(t, "solo", y.Stores[0]))
	} else {
		front = nodetest.Start(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}, NoShortPath: y.NoShortPath})
		for i, store := range y.Stores {
			config := y.operator(t, string(rune('a'+i)), store)
			config.Join = []string{front.Peer}
			nodetest.Start(t, config)
			n.Clusters = append(n.Clusters, config.Cluster)
		}
	}
	n.url = func(database string) string { return nodetest.URL(front, database) }
	return n
}

func (y Topology) operator(t testing.TB, cluster string, store Store) node.Config {
	t.Helper()
	config := node.Config{Name: "node-" + cluster, Cluster: cluster, NoShortPath: y.NoShortPath, Copies: y.Copies}
	if store == Postgres {
		config.Store, config.StorePrefix = SharedStore(t)
	}
	return config
}

// SharedStore gives one operator its own part of the test binary's PostgreSQL.
func SharedStore(t testing.TB) (url, prefix string) {
	t.Helper()
	return pgtest.Shared(t).URL("postgres"), fmt.Sprintf("store%d_", serial.Add(1))
}

// NewDatabase makes an empty database and gives its name.
func (n *Network) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("db%d", serial.Add(1))
	n.Connect(t, "postgres").Must("create database " + name)
	return name
}

// Connect opens a connection with the topology's settings, which RESET ALL leaves in place.
func (n *Network) Connect(t testing.TB, database string) *client.Conn {
	t.Helper()
	settings := url.Values{"TimeZone": {"UTC"}}
	if n.NoPushdown {
		settings.Set("tributary.pushdown", "off")
	}
	return client.Connect(t, n.url(database)+"&"+settings.Encode())
}

// URL is how a client reaches a database.
func (n *Network) URL(database string) string { return n.url(database) }
