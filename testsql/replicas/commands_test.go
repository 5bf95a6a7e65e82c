package replicas

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tributary/testsql/network"
)

// collide leaves two replicas of t, with one row set aside.
func collide(c *cluster, second network.Store) (a, b *replica) {
	a, b = c.add("a", network.SQLite), c.add("b", second)
	c.sql.Must("create table t (n int primary key)")
	a.Must("insert into t values (0)")
	b.holds(count, "1")
	a.stop()
	b.Must("insert into t values (1)")
	b.stop()
	a.start()
	a.Must("insert into t values (1)")
	b.start()
	a.agrees()
	return a, b
}

func TestCommandsDoNotReadAReplicaThatHasYetToCatchUp(t *testing.T) {
	c := newCluster(t)
	a, b := collide(c, network.SQLite)
	stores, older := filepath.Join(b.config.Data, "dbms"), t.TempDir()
	b.stop()
	must(t, os.CopyFS(older, os.DirFS(stores)))
	b.start()
	b.Must("truncate t")
	b.holds(count, "0")
	b.stop()
	a.stop()
	must(t, os.RemoveAll(stores))
	must(t, os.CopyFS(stores, os.DirFS(older)))
	b.start()

	for command, want := range map[string]string{
		"get rows count where dbms = plant":               "57P03",
		"drop conflicts where dbms = plant and table = t": "57P03",
		"select count(*) from tributary.conflicts":        "0",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			is(t, c.connect("plant").Simple(command), want)
		})
	}
}

func TestWhatACommandDropsIsGoneFromConnectedReplicas(t *testing.T) {
	c := newCluster(t)
	a, b := collide(c, network.Postgres)
	a.Must("drop conflicts where dbms = plant and table = t")
	is(t, a.Must("select count(*) from tributary.conflicts"), "0")

	a.Must("create table p (at timestamp)")
	a.Must("partition plant p using at by 1 day")
	a.Must("set tributary.ack_replicas = 2; insert into p select '2020-01-01'::timestamp + i * interval '1 day' from generate_series(1, 4) i")
	for keep := 3; keep > 0; keep-- {
		a.Must(fmt.Sprint("drop partition where dbms = plant and table = p and keep = ", keep))
		is(t, b.own("select count(*) from p"), text(a.own("select count(*) from p")))
	}
}

func TestCommandsTakeATableWithoutBatchesForEmpty(t *testing.T) {
	c := newCluster(t)
	a, b := c.add("a", network.SQLite), c.add("b", network.SQLite)
	a.Must(create)
	a.Must("create table t where dbms = plant")
	b.holds(count, "0")
	is(t, b.Simple("get rows count where dbms = plant"), text(a.Must("get rows count where dbms = plant")))
}
