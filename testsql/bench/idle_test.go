package bench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

const (
	// idleTarget is the most bytes that an idle node may have resident.
	idleTarget = 80_000_000
	// A node rests once within firstRest, and again within secondRest if it must. It is then looked at for watching.
	firstRest, secondRest, watching = 20 * time.Second, time.Minute, 3 * time.Second

	idlePassword = "the password of an idle node"
)

// BenchmarkIdle prints what nodes have resident when they have been left alone, and fails above the target.
// They are one on its own, and a query node with two replicas that have a secret and a password.
func BenchmarkIdle(b *testing.B) {
	alone := process.New(b, "alone")
	alone.Secret = ""
	query := process.New(b, "query", "--role", "query", "--admin-password", idlePassword)
	nodes := []*process.Node{alone, query}
	for _, name := range []string{"replica_1", "replica_2"} {
		nodes = append(nodes, process.New(b, name, "--cluster", "site", "--join", query.Peer, "--admin-password", idlePassword))
	}
	urls := []string{alone.URL("postgres"), "postgres://admin@" + query.PG + "/postgres?sslmode=require&password=" + strings.ReplaceAll(idlePassword, " ", "%20")}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	_, _ = fmt.Fprintln(table, "MB resident\tnode\tat once\tidle\tof it not files")
	measure := func(state string, settling time.Duration) {
		atOnce, most, own := make([]int64, len(nodes)), make([]int64, len(nodes)), make([]int64, len(nodes))
		for i, n := range nodes {
			atOnce[i] = memoryOf(n.PID(), "VmRSS:")
		}
		awaitQuiet(nodes)
		time.Sleep(settling)
		for end := time.Now().Add(watching); time.Now().Before(end); time.Sleep(watching / 10) {
			for i, n := range nodes {
				most[i], own[i] = max(most[i], memoryOf(n.PID(), "VmRSS:")), max(own[i], memoryOf(n.PID(), "RssAnon:"))
			}
		}
		for i, n := range nodes {
			_, _ = fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\n", state, n.Name, atOnce[i]/1e6, most[i]/1e6, own[i]/1e6)
			if most[i] == 0 || most[i] > idleTarget {
				b.Errorf("%s, %s has %d bytes resident, and the target is %d", state, n.Name, most[i], idleTarget)
			}
		}
	}

	for _, n := range nodes {
		n.Start()
	}
	measure("fresh", firstRest)

	for _, url := range urls {
		workHard(b, url)
	}
	measure("after heavy work", secondRest)
	conn := client.Connect(b, urls[0])
	for _, when := range []string{"first", "second"} {
		began := time.Now()
		conn.Must(idleQueries[0])
		b.Logf("the %s query after a rest takes %v", when, time.Since(began).Round(100*time.Microsecond))
	}

	for _, n := range nodes {
		n.Stop()
		n.Start()
	}
	for _, url := range urls {
		conn := client.Connect(b, url)
		for _, sql := range idleQueries {
			conn.Must(sql)
		}
	}
	measure("restarted, and asked a little", firstRest)
}

// awaitQuiet waits, for a minute at most, until no node is copying or replicating.
func awaitQuiet(nodes []*process.Node) {
	moved := func() (bytes int64) {
		for _, n := range nodes {
			bytes += bytesMoved(n.PID())
		}
		return bytes
	}
	for before, end := int64(0), time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(2 * time.Second) {
		now := moved()
		if now-before < 1<<20 && before > 0 {
			return
		}
		before = now
	}
}

var idleQueries = []string{
	"select * from readings where device = 'd7' order by ts desc limit 10",
	"select device, avg(value), max(ts) from readings group by device order by 2 desc limit 5",
	"select count(*) from pg_class c join pg_attribute a on a.attrelid = c.oid",
	"select count(*) from tributary.partitions",
}

// workHard loads two million rows, joins and sorts them, and then queries from many connections at once.
func workHard(b *testing.B, url string) {
	conn := client.Connect(b, url)
	defer conn.Close()
	conn.Must("create table readings (ts timestamp, device text, value float8); create index on readings (device, ts)")
	conn.Must("partition postgres readings using ts by day")
	conn.Must("insert into readings select timestamp '2026-01-01' + i * interval '0.5 s', 'd' || i % 1000, i % 977 from generate_series(1, 2000000) i")
	conn.Must("select count(*) from readings a join readings b using (ts, device)")
	conn.Must("select max(n) from (select row_number() over (order by value, device, ts) n from readings) s")
	var clients sync.WaitGroup
	for range 16 {
		conn := client.Connect(b, url)
		clients.Go(func() {
			defer conn.Close()
			for _, sql := range idleQueries {
				if err := conn.Simple(sql).Err; err != nil {
					b.Error(err)
				}
			}
		})
	}
	clients.Wait()
}
