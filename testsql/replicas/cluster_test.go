package replicas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/internal/waittest"
	"tributary/ledger"
	"tributary/testsql/client"
	"tributary/testsql/network"
	"tributary/testsql/process"
)

type withPostgres struct{ *testing.M }

func (m withPostgres) Run() int { return pgtest.Main(m.M) }

func TestMain(m *testing.M) { nodetest.Main(withPostgres{m}) }

// cluster is a query node that stays up, and the operators of the cluster north.
type cluster struct {
	*testing.T
	front *node.Node
	// sql is a connection to the database plant through the query node.
	sql      *client.Conn
	logLimit int64
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{T: t, front: nodetest.Start(t, node.Config{Name: "front", Roles: []ledger.Role{ledger.Query}})}
	c.connect("postgres").Must("create database plant")
	c.sql = c.connect("plant")
	return c
}

func (c *cluster) connect(database string) *client.Conn {
	return client.Connect(c.T, nodetest.URL(c.front, database))
}

// newUser connects to the database plant as a user who has no privileges.
func (c *cluster) newUser(name string) *client.Conn {
	c.sql.Must("create user " + name + " password 'pw'")
	return client.Connect(c.T, strings.Replace(nodetest.URL(c.front, "plant"), "admin@", name+":pw@", 1))
}

// replica is an operator, with a connection to it while it runs.
type replica struct {
	*client.Conn
	t      *testing.T
	config node.Config
	node   *node.Node
}

func (c *cluster) add(name string, store network.Store) *replica {
	r := &replica{t: c.T, config: node.Config{Name: name, Cluster: "north", Data: c.TempDir(), Join: []string{c.front.Peer}, LogLimit: c.logLimit}}
	r.config.Peer = process.FreeAddress(c.T)
	if store == network.Postgres {
		r.config.Store, r.config.StorePrefix = network.SharedStore(c.T)
	}
	r.start()
	return r
}

func (r *replica) start() {
	r.node = nodetest.Start(r.t, r.config)
	eventually(r.t, "the node knows the database", func() (string, bool) {
		return "", strings.Contains(text(client.Connect(r.t, nodetest.URL(r.node, "postgres")).Must("get databases")), "plant")
	})
	r.connect()
}

func (r *replica) connect() { r.Conn = client.Connect(r.t, nodetest.URL(r.node, "plant")) }

func (r *replica) stop() {
	r.Close()
	must(r.t, r.node.Stop())
}

// own is a query's answer from this replica alone.
func (r *replica) own(query string) client.Answer { return r.Simple("sql plant " + query) }

// holds waits until a query on this replica alone gives an answer.
func (r *replica) holds(query, want string) {
	r.t.Helper()
	gives(r.t, r.Conn, "sql plant "+query, want)
}

// agrees waits until every table equals that of every peer.
func (r *replica) agrees() {
	r.t.Helper()
	eventually(r.t, "the replicas are equal", func() (string, bool) {
		a := r.Must("test cluster data where dbms = plant")
		return text(a), len(a.Rows) > 0 && !slices.ContainsFunc(a.Rows, func(row []string) bool { return row[3] != "equal" })
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// text is an answer's rows on one line, or its SQLSTATE.
func text(a client.Answer) string {
	if a.Err != nil {
		return a.Err.Code
	}
	var lines []string
	for _, row := range a.Rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(lines, " ")
}

func is(t *testing.T, a client.Answer, want string) {
	t.Helper()
	if got := text(a); got != want {
		t.Fatalf("got %q (%v), want %q", got, a.Err, want)
	}
}

func gives(t *testing.T, conn *client.Conn, query, want string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s gives %q", query, want), func() (string, bool) {
		a := conn.Simple(query)
		return fmt.Sprint(text(a), " ", a.Err), text(a) == want
	})
}

func eventually(t *testing.T, what string, holds func() (seen string, ok bool)) {
	t.Helper()
	waittest.Succeeds(t, 20*time.Second, what, func() error {
		if seen, ok := holds(); !ok {
			return errors.New(cmp.Or(seen, "it never did"))
		}
		return nil
	})
}

// link reads columns of tributary.replication for how peer stands to a node.
func link(columns, node, peer string) string {
	return fmt.Sprintf("select %s from tributary.replication where database = 'plant' and node = '%s' and peer = '%s'", columns, node, peer)
}

// fill inserts rows that do not compress.
func fill(from, to int) string {
	return fmt.Sprintf("insert into t select i, md5(i::text) from generate_series(%d, %d) i", from, to)
}

const (
	create = "create table t (n int, note text)"
	count  = "select count(*) from t"
)
