package faults_test

import (
	"os"
	"strings"
	"testing"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestMain(m *testing.M) { os.Exit(process.Main(m)) }

// sites is a query node and two clusters, whose operators know only the query node's address.
type sites struct{ query, north, south *process.Node }

func newSites(t *testing.T) sites {
	query := process.New(t, "query", "--role", "query")
	return sites{
		query: query,
		north: process.New(t, "first", "--cluster", "north", "--join", query.Peer),
		south: process.New(t, "second", "--cluster", "south", "--join", query.Peer),
	}
}

func start(nodes ...*process.Node) {
	for _, n := range nodes {
		n.Start()
	}
}

// fill makes a partitioned table with a row on each cluster.
func (s sites) fill(t *testing.T) *client.Conn {
	client.Connect(t, s.query.URL("postgres")).Must("create database plant")
	c := connect(t, s.query)
	c.Must("create table t (ts timestamptz, n int)")
	c.Must("partition plant t using ts by day")
	c.Must("set tributary.cluster = north; insert into t values ('2026-01-01', 1)")
	c.Must("set tributary.cluster = south; insert into t values ('2026-01-02', 2)")
	return c
}

func connect(t *testing.T, n *process.Node) *client.Conn {
	t.Helper()
	return client.Connect(t, n.URL("plant"))
}

const perCluster = "select _cluster, sum(n) from t group by 1"

func text(a client.Answer) string { return strings.Join(a.Lines(false), ", ") }

func expect(t *testing.T, c *client.Conn, sql, want string) {
	t.Helper()
	if got := text(c.Must(sql)); got != want {
		t.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func unreachable(a client.Answer, cluster string) bool {
	return a.Err != nil && a.Err.Code == "57P03" && strings.Contains(a.Err.Message, `"`+cluster+`"`)
}

// expectOnceBack allows a query to fail while a cluster is still thought to be away, but never to be wrong.
func expectOnceBack(t *testing.T, c *client.Conn, sql, want string) {
	t.Helper()
	var a client.Answer
	process.Await(t, "every cluster to answer", func() bool {
		a = c.Simple(sql)
		return !unreachable(a, "north") && !unreachable(a, "south")
	})
	if a.Err != nil || text(a) != want {
		t.Fatalf("%s gives %q and %v, want %q", sql, text(a), a.Err, want)
	}
}
