package faults_test

import (
	"fmt"
	"strconv"
	"testing"

	"tributary/internal/mqtttest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func subscribe(t testing.TB) (*mqtttest.Broker, *process.Node) {
	b, n := mqtttest.Start(t), process.New(t, "one")
	n.Start()
	client.Connect(t, n.URL("postgres")).Must("run msg client where broker = " + b.Address() + ` and topic = (name = t and dbms = postgres and ` +
		`table = "bring [to]" and column.n.int = "bring [n]" and column.timestamp.timestamp = "bring [ts]" and column.value.float = "bring [v]")`)
	return b, n
}

// numbered are messages that go to the tables t0 and t1 in turn.
func numbered(from, count int) (payloads []string) {
	for n := from; n < from+count; n++ {
		payloads = append(payloads, fmt.Sprintf(`{"to": "t%d", "n": %d, "ts": %d, "v": %d.5}`, n%2, n, 1786482300+n, n%100))
	}
	return payloads
}

const bothTables = " from (select n from t0 union all select n from t1) t"

func awaitRows(t testing.TB, c *client.Conn, least int) {
	t.Helper()
	process.Await(t, fmt.Sprint(least, " rows"), func() bool {
		a := c.Simple("select count(*) >= " + strconv.Itoa(least) + bothTables)
		return a.Err == nil && text(a) == "t"
	})
}

func TestKillsUnderLoadNeitherLoseNorDoubleAMessage(t *testing.T) {
	t.Parallel()
	const rounds, each = 5, 20000
	b, n := subscribe(t)
	for round := range rounds {
		// Each kill, and the broker's restart, falls while the node works through what has piled up.
		n.Kill()
		b.Publish("t", numbered(round*each, each)...)
		n.Start()
		c := client.Connect(t, n.URL("postgres"))
		process.Await(t, "rows to be stored", func() bool { return c.Must("get msg client").Rows[0][7] != "0" })
		t.Log(text(c.Must("get msg client")))
	}
	b.Stop()
	b.Start()
	// Messages come in order, so all the rest is stored before the last of each table.
	const all = rounds*each + 2
	b.Publish("t", numbered(all-2, 2)...)
	c := client.Connect(t, n.URL("postgres"))
	process.Await(t, "the last messages", func() bool {
		return text(c.Simple(fmt.Sprint("select count(*)", bothTables, " where n >= ", all-2))) == "2"
	})
	t.Log(text(c.Must("get msg client")))
	expect(t, c, "select count(*), count(distinct n)"+bothTables, fmt.Sprint(all, " | ", all))
}

// BenchmarkMessages times a node from its start until it has stored what its broker had queued.
func BenchmarkMessages(b *testing.B) {
	broker, n := subscribe(b)
	n.Stop()
	count := max(b.N, 2)
	broker.Publish("t", numbered(0, count)...)
	b.ResetTimer()
	n.Start()
	awaitRows(b, client.Connect(b, n.URL("postgres")), count)
	b.ReportMetric(float64(count)/b.Elapsed().Seconds(), "messages/s")
}
