package faults_test

import (
	"fmt"
	"testing"

	"tributary/internal/mqtttest"
	"tributary/ledger/uns"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestKillsAmongNewTopicsLeaveEachWithItsRowsAndItsNode(t *testing.T) {
	t.Parallel()
	const kills, bound, beyond = 3, 45, 5
	b, n := mqtttest.Start(t), process.New(t, "one")
	n.Start()
	client.Connect(t, n.URL("postgres")).Must(fmt.Sprintf("run msg client where broker = %s and "+
		"topic = (name = k/# and dbms = postgres and dynamic = true and max_tables = %d)", b.Address(), bound))
	n.Kill()
	for i := range bound + beyond {
		b.Publish(fmt.Sprint("k/", i), "1", "2")
	}
	const tables = " from pg_tables where schemaname = 'public'"
	for kill := range kills {
		n.Start()
		c := client.Connect(t, n.URL("postgres"))
		process.Await(t, "more tables", func() bool { return text(c.Must(fmt.Sprint("select count(*) > ", kill*bound/kills, tables))) == "t" })
		n.Kill()
	}
	n.Start()
	c := client.Connect(t, n.URL("postgres"))
	b.Publish("k/0", "0") // stored after all the others
	process.Await(t, "the last message", func() bool { return text(c.Simple("select min(value) from "+uns.TableName("k/0"))) == "0" })
	// That message may share a batch with others, whose nodes follow the batch's rows.
	process.Await(t, "the nodes", func() bool {
		return text(c.Must(fmt.Sprint("select count(table_name) >= ", bound, " from tributary.uns"))) == "t"
	})
	expect(t, c, "select count(table_name), (select count(*)"+tables+"), (select count(*) from tributary.rejected_rows) from tributary.uns",
		fmt.Sprint(bound, " | ", bound, " | ", 2*beyond))
	for i := range bound {
		expect(t, c, "select sum(value) from "+uns.TableName(uns.Path(fmt.Sprint("k/", i))), "3")
	}
}
