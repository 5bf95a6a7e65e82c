//go:build linux

package limits

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

var soak = flag.Duration("soak", 0, "how long the soak lasts; if 0, each connection takes one step")

const (
	soakConnections = 500
	soakMemory      = 1 << 30
	// Each site has readings of so many devices, with the values 1 to perDevice.
	devices, perDevice = 50, 100
	// kept is how many events a worker keeps, so that the data stays level.
	kept = 20
)

// worker is a connection, and what its own rows must be.
type worker struct {
	*pgx.Conn
	id               int
	site             string
	written, balance int
}

func (w *worker) expect(ctx context.Context, want int, sql string, args ...any) error {
	var got int
	if err := w.QueryRow(ctx, sql, args...).Scan(&got); err != nil {
		return fmt.Errorf("%s: %w", sql, err)
	}
	if got != want {
		return fmt.Errorf("%s %v gives %d, and want %d", sql, args, got, want)
	}
	return nil
}

func (w *worker) step(ctx context.Context, random *rand.Rand) (err error) {
	const sumOfDevice = 2 * perDevice * (perDevice + 1) / 2
	device := random.IntN(devices)
	switch random.IntN(12) {
	case 0, 1:
		w.written++
		_, err = w.Exec(ctx, "insert into events values ($1, $2, $3)", w.id, w.written, strings.Repeat("x", 100))
	case 2:
		_, err = w.CopyFrom(ctx, pgx.Identifier{"events"}, []string{"worker", "number"}, pgx.CopyFromSlice(5, func(int) ([]any, error) {
			w.written++
			return []any{w.id, w.written}, nil
		}))
	case 3:
		if _, err = w.Exec(ctx, "delete from events where worker = $1 and number <= $2", w.id, w.written-kept); err == nil {
			err = w.expect(ctx, min(w.written, kept), "select count(*) from events where worker = $1", w.id)
		}
	case 4:
		w.balance++
		err = pgx.BeginFunc(ctx, w, func(pgx.Tx) error {
			return w.expect(ctx, w.balance, "update accounts set balance = balance + 1 where worker = $1 and _cluster = $2 returning balance", w.id, w.site)
		})
	case 5:
		err = w.expect(ctx, w.balance, "select balance from accounts where worker = $1", w.id)
	case 6, 7:
		// A text that is seldom the same must not gather anywhere.
		err = w.expect(ctx, sumOfDevice, fmt.Sprintf("select sum(value) from readings where device = %d and value > -%d", device, random.Int32()), pgx.QueryExecModeSimpleProtocol)
	case 8:
		err = w.expect(ctx, devices, "select count(*) from (select device from readings group by device having sum(value) = $1) whole", sumOfDevice)
	case 9:
		err = w.expect(ctx, 2*perDevice, "select count(*) from readings r join devices d using (device) where d.name = $1", fmt.Sprint("device ", device))
	case 10:
		err = w.expect(ctx, perDevice, "select max(place) from (select dense_rank() over (order by value) as place from readings where device = $1) ranked", device)
	case 11:
		rows, _ := w.Query(ctx, "select value from readings where device = $1 order by value desc limit 50", device)
		var values []int
		if values, err = pgx.CollectRows(rows, pgx.RowTo[int]); err == nil && (len(values) != 50 || values[49] != perDevice-24) {
			err = fmt.Errorf("the greatest values are %v", values)
		}
	}
	return err
}

// soakNetwork is a query node and two clusters.
func soakNetwork(t *testing.T) []node {
	query := start(t, "query", soakMemory, "--role", "query")
	nodes := []node{query, start(t, "north", soakMemory, "--join", query.Peer), start(t, "south", soakMemory, "--join", query.Peer)}
	c := client.Connect(t, query.URL("system_query"))
	process.Await(t, "both clusters", func() bool {
		return c.Simple("set tributary.cluster = north; set tributary.cluster = south").Err == nil
	})
	c = query.withDatabase(t).connect(t)
	c.Must(`create table readings (device int, value int); create index on readings (device, value);
		create table devices (device int, name text); create table accounts (worker int primary key, balance int);
		create table events (worker int, number int, note text); create index on events (worker)`)
	for i, site := range nodes[1:] {
		c.Must("set tributary.cluster = " + site.Name)
		c.Must(fmt.Sprintf("insert into readings select d, v from generate_series(0, %d) d, generate_series(1, %d) v", devices-1, perDevice))
		c.Must(fmt.Sprintf("insert into accounts select w, 0 from generate_series(%d, %d, 2) w", i, soakConnections-1))
		c.Must("insert into events values (-1, 0)")
	}
	c.Must(fmt.Sprintf("insert into devices select d, 'device ' || d from generate_series(0, %d) d", devices-1))
	return nodes
}

// Every connection works without a pause, and checks every answer.
func TestSoak(t *testing.T) {
	nodes := soakNetwork(t)
	workers := make([]*worker, soakConnections)
	for id := range workers {
		site := nodes[1+id%2].Name
		conn, err := pgx.Connect(t.Context(), nodes[0].URL("plant")+"&tributary.cluster="+site)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(t.Context())
		workers[id] = &worker{Conn: conn, id: id, site: site}
	}
	var steps, failures atomic.Int64
	var working sync.WaitGroup
	end := time.Now().Add(*soak)
	ctx, cancel := context.WithDeadline(t.Context(), end.Add(2*time.Minute))
	defer cancel()
	for _, w := range workers {
		working.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(w.id)))
			for i := 0; failures.Load() == 0 && (i == 0 || time.Now().Before(end)); i++ {
				if err := w.step(ctx, random); err != nil && failures.Add(1) <= 10 {
					t.Errorf("worker %d: %v", w.id, err)
				}
				steps.Add(1)
			}
		})
	}
	resident := make([][]int64, len(nodes))
	for second := 1; failures.Load() == 0 && time.Now().Before(end); second++ {
		time.Sleep(time.Second)
		line := fmt.Sprintf("%4d s: %d steps", second, steps.Load())
		for i, n := range nodes {
			resident[i] = append(resident[i], n.memory("VmRSS")>>20)
			line += fmt.Sprintf(", %s %d MiB", n.Name, resident[i][second-1])
		}
		if second%15 == 0 {
			t.Log(line)
		}
	}
	working.Wait()
	t.Logf("%d steps, of which %d failed", steps.Load(), failures.Load())
	if *soak >= time.Minute && !t.Failed() {
		for i, n := range nodes {
			checkLevel(t, n.Name, resident[i])
		}
	}
}

// checkLevel compares the last quarter of a node's samples with the second, by when its caches have filled.
func checkLevel(t *testing.T, name string, mebibytes []int64) {
	median := func(quarter int) int64 {
		size := len(mebibytes) / 4
		return slices.Sorted(slices.Values(mebibytes[quarter*size:][:size]))[size/2]
	}
	early, late := median(1), median(3)
	t.Logf("%s held %d MiB in the second quarter, and %d MiB in the last", name, early, late)
	if late > early+early/10+16 {
		t.Errorf("the memory of %s is not level", name)
	}
}
