package backup_test

import (
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

const bothLevel = "select count(*) filter (where state = 'level' and ready and database = current_database()) = 2 from tributary.replication"

func awaitEqual(t *testing.T, c *client.Conn) {
	t.Helper()
	process.Await(t, "the replicas to be level", func() bool { return one(c, bothLevel) == "t" })
}

func TestARestoredReplicaNeitherDoublesNorHidesRows(t *testing.T) {
	onEachStore(t, func(t *testing.T, fresh func() node.Config) {
		edge := nodetest.Start(t, fresh())
		twin := node.Config{Name: "twin", Cluster: "north", Data: t.TempDir(), Join: []string{edge.Peer}}
		other := nodetest.Start(t, twin)
		c := create(t, edge, "create table t (id serial, n int); insert into t (n) values (1), (2)")
		archive := save(t, edge)
		c.Must("insert into t (n) values (3); delete from t where n = 1; update t set n = 20 where n = 2")
		c.Must("create table later (n int); insert into later values (4)")
		awaitEqual(t, c)
		must(t, edge.Stop())
		must(t, other.Stop())

		edge = nodetest.Start(t, restored(t, archive, fresh()))
		c = plant(t, edge)
		if a := c.Simple("select n from t"); a.Err == nil || a.Err.Code != "57P03" {
			t.Errorf("before it has caught up it gives %v and %v", a.Lines(false), a.Err)
		}
		twin.Join = []string{edge.Peer}
		other = nodetest.Start(t, twin)
		awaitEqual(t, c)
		must(t, other.Stop())
		process.Await(t, "it to be read", func() bool { return c.Simple("select from t").Err == nil })
		c.Must("insert into t (n) values (5)")
		expect(t, c, "select n from t union all select n from later", "20, 3, 4, 5")
		expect(t, c, "select count(distinct id) from t", "3")
	})
}
