package chaos

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"tributary/internal/pgtest"
	"tributary/internal/waittest"
	"tributary/testsql/chaos/links"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

const (
	database = "plant"
	// north has three replicas, and south one.
	north, south = "north", "south"
	// events is partitioned, claims has a unique key, and accounts is plain.
	events, accounts, claims = "events", "accounts", "claims"
)

type node struct {
	*process.Node
	cluster string
	proxy   *links.Proxy
}

type network struct {
	t     *testing.T
	links *links.Network
	// store holds the database of inPostgres, under the name that prefix gives it.
	store      *pgtest.Server
	inPostgres *node
	prefix     string
	// all is the replicas, then south's operator, then the query node.
	all, replicas []*node
	marks         int
}

func newNetwork(t *testing.T) *network {
	store, err := pgtest.Start("fsync=off")
	if errors.Is(err, pgtest.ErrNotInstalled) {
		pgtest.Missing(t, "PostgreSQL 15")
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(store.Stop)
	n := &network{t: t, links: links.New(t), store: store}
	// The first replica's log is so short that whoever was away needs a snapshot of it.
	n.add("north_a", north, "--log-limit", "4KiB")
	n.inPostgres = n.add("north_b", north, "--store", store.URL("postgres"), "--log-limit", "64KiB")
	n.add("north_c", north)
	n.add("south_a", south)
	n.add("front", "", "--role", "query")
	n.replicas = n.all[:3]
	for i, member := range n.all {
		var others []string
		for _, other := range append(n.all[:i:i], n.all[i+1:]...) {
			others = append(others, other.proxy.Address())
		}
		member.Flags = append(member.Flags, "--join", strings.Join(others, ","))
		n.start(member)
	}
	n.define()
	return n
}

func (n *network) add(name, cluster string, flags ...string) *node {
	member := &node{Node: process.New(n.t, name, flags...), cluster: cluster}
	member.proxy = n.links.Add(member.Peer)
	member.Flags = append(member.Flags, "--advertise", member.proxy.Address(), "--log-level", *logLevel)
	if cluster != "" {
		member.Flags = append(member.Flags, "--cluster", cluster)
	}
	n.all = append(n.all, member)
	return member
}

func (n *network) start(member *node) {
	n.links.Start(member.proxy, func() int {
		member.Start()
		return member.PID()
	})
}

func (n *network) setLinks(one *node, others []*node, c links.Condition) {
	for _, other := range others {
		if other != one {
			n.links.Set(one.proxy, other.proxy, c)
		}
	}
}

func (n *network) define() {
	client.Connect(n.t, n.all[0].URL("postgres")).Must("create database " + database)
	c := client.Connect(n.t, n.all[0].URL(database))
	const columns = "(ts timestamp not null, batch bigint, item int, version bigint, amount bigint, k bigint"
	c.Must("create table " + events + columns + ")")
	c.Must("partition " + database + " " + events + " using ts by day")
	c.Must("create table " + accounts + columns + ")")
	c.Must("create table " + claims + columns + ", primary key (k))")
	for _, table := range []string{events, accounts, claims} {
		c.Must(fmt.Sprintf("create index on %s (batch)", table))
		// A statement asks only the clusters that hosted a table when it began, and so can miss a cluster's first rows of one.
		for _, cluster := range []string{south, north} {
			c.Must("set tributary.cluster = " + cluster)
			c.Must("insert into " + table + " (ts, k) values ('2026-01-01', 0)")
		}
		c.Must("delete from " + table)
	}
	c.Must("create table marks (mark bigint)")
	n.awaitLevel()
}

// awaitLevel returns once every replica has all that any of them held before. Each stores a mark,
// and a replica that has another's mark has what came before it.
func (n *network) awaitLevel() {
	n.t.Helper()
	for _, replica := range n.replicas {
		n.marks++
		n.await(replica.Name+" to store a mark", func() error {
			_, err := put(n.t.Context(), replica, north, "marks", fmt.Sprint(n.marks), fmt.Sprintf(`{"mark": %d}`, n.marks))
			return err
		})
	}
	for _, replica := range n.replicas {
		n.await(replica.Name+" to have every mark", func() error {
			rows, err := askAlone(n.t.Context(), replica, "select count(*) from marks")
			if err == nil && rows[0][0] != strconv.Itoa(n.marks) {
				err = fmt.Errorf("it has %s of %d", rows[0][0], n.marks)
			}
			return err
		})
	}
}

// await repeats an attempt until it succeeds, and gives its last error if it never does.
func (n *network) await(what string, attempt func() error) {
	n.t.Helper()
	waittest.Succeeds(n.t, time.Minute, what, attempt)
}
