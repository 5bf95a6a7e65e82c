// Package nodetest runs nodes inside a test's process, on loopback.
package nodetest

import (
	"log/slog"
	"testing"
	"time"

	"tributary/internal/node"
	"tributary/ledger"
)

// Start runs a node until the test ends. It gives the node a folder if config has none.
func Start(t testing.TB, config node.Config) *node.Node {
	t.Helper()
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	config.Log = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	config.GossipPace = 200 * time.Millisecond
	n, err := node.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := n.Stop(); err != nil {
			t.Error(err)
		}
	})
	return n
}

// Network runs a query node, and an operator for each of the clusters.
func Network(t testing.TB, clusters ...string) (query *node.Node, operators map[string]*node.Node) {
	t.Helper()
	query, operators = Start(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}}), map[string]*node.Node{}
	for _, cluster := range clusters {
		operators[cluster] = Start(t, node.Config{Name: cluster, Join: []string{query.Peer}})
	}
	return query, operators
}

// URL is how a client reaches a database through a node.
func URL(n *node.Node, database string) string {
	return "postgres://admin@" + n.PG + "/" + database + "?sslmode=disable"
}
