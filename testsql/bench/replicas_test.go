package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

var (
	lagRate = flag.Int("lag-rate", 50_000, "rows a second under which replication lag is measured")
	lagTime = flag.Duration("lag-time", 15*time.Second, "for how long")
)

const (
	failovers = 10
	lagTarget = time.Second
	// alone makes a query read the node's own rows.
	alone = "sql " + database + " "
)

// startReplicas starts one cluster with a replica on each store, and gives it a first PUT.
func startReplicas(b *testing.B, d *devices, rows int, stores ...string) (replicas []*process.Node) {
	for i, store := range stores {
		replica := process.New(b, fmt.Sprint("replica_", i), "--cluster", "site", "--store", store, "--log-level", "error")
		if i > 0 {
			replica.Flags = append(replica.Flags, "--join", replicas[0].Peer)
		}
		replica.Start()
		replicas = append(replicas, replica)
	}
	put(b, replicas[0], d.lines(rows))
	awaitRows(b, d, replicas...)
	return replicas
}

// awaitRows waits until each replica has all that the devices have made.
func awaitRows(b *testing.B, d *devices, replicas ...*process.Node) {
	for _, replica := range replicas {
		process.Await(b, replica.Name+" to have every row", func() bool {
			conn, err := pgconn.Connect(b.Context(), replica.URL(database))
			if err != nil {
				return false
			}
			defer conn.Close(b.Context())
			got, _ := ask(b.Context(), conn, alone+"select _node, count(*), sum(level) from readings group by 1")
			return string(got) == replica.Name+"\t"+d.totals()
		})
	}
}

func (d *devices) totals() string { return fmt.Sprintf("%d\t%d\t\n", d.made, d.sum) }

// BenchmarkFailover runs one query after another through a query node, takes away the replica
// that answers them, and gives the time of the slowest. None may fail or be wrong.
func BenchmarkFailover(b *testing.B) {
	for _, fault := range []struct {
		name       string
		begin, end func(*process.Node)
		target     time.Duration
	}{
		{"killed", (*process.Node).Kill, (*process.Node).Start, time.Second},
		{"frozen", (*process.Node).Freeze, (*process.Node).Thaw, 3 * time.Second},
	} {
		b.Run(fault.name, func(b *testing.B) {
			d := &devices{dice: rand.New(rand.NewPCG(*seed, 0))}
			replicas := startReplicas(b, d, 100_000, "sqlite", "sqlite", "sqlite")
			front := process.New(b, "front", "--role", "query", "--join", replicas[0].Peer, "--log-level", "error")
			front.Start()
			conn := pgtest.Connect(b, front.URL(database))
			query := func() (from *process.Node, milliseconds float64) {
				start := time.Now()
				got, err := ask(b.Context(), conn, "select _node, count(*), sum(level) from readings group by 1")
				name, totals, _ := strings.Cut(string(got), "\t")
				if err != nil || totals != d.totals() {
					b.Fatalf("the query gives %q, %v; want %q", got, err, d.totals())
				}
				return replicas[slices.IndexFunc(replicas, func(n *process.Node) bool { return n.Name == name })], time.Since(start).Seconds() * 1000
			}
			var usual, delayed []float64
			for range failovers {
				var victim *process.Node
				// The fault falls anywhere between two of the replica's signs of life.
				for until := time.Now().Add(time.Second + time.Duration(d.dice.IntN(500))*time.Millisecond); time.Now().Before(until); {
					from, took := query()
					victim, usual = from, append(usual, took)
				}
				var striking sync.WaitGroup
				striking.Go(func() { fault.begin(victim) })
				slowest := 0.0
				for fromOthers := 0; fromOthers < 20; {
					from, took := query()
					if slowest = max(slowest, took); from != victim {
						fromOthers++
					}
				}
				striking.Wait()
				delayed = append(delayed, slowest)
				fault.end(victim)
				awaitRows(b, d, victim)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(usual), "usual-ms")
			b.ReportMetric(median(delayed), "median-ms")
			b.ReportMetric(slices.Max(delayed), "slowest-ms")
			if slices.Max(delayed) > float64(fault.target.Milliseconds()) {
				b.Errorf("a query took longer than %v: %.0f ms", fault.target, delayed)
			}
		})
	}
}

// BenchmarkLag sends PUTs to one replica at a steady rate, and times each from its acknowledgement
// until a query on the last of the other replicas has shown its rows.
func BenchmarkLag(b *testing.B) {
	for _, stores := range [][]string{{"sqlite", "sqlite"}, {"sqlite", "sqlite", "sqlite"}, {"sqlite", "sqlite", "postgres"}} {
		b.Run(strings.Join(stores, "+"), func(b *testing.B) {
			if i := slices.Index(stores, "postgres"); i >= 0 {
				server, err := pgtest.Start()
				if err != nil {
					b.Fatal(err)
				}
				b.Cleanup(server.Stop)
				stores = slices.Replace(slices.Clone(stores), i, i+1, server.URL("postgres"))
			}
			measureLag(b, stores)
		})
	}
}

func measureLag(b *testing.B, stores []string) {
	const interval = 100 * time.Millisecond
	rows, requests := *lagRate/int(time.Second/interval), int(*lagTime/interval)
	d := &devices{dice: rand.New(rand.NewPCG(*seed, 0))}
	replicas := startReplicas(b, d, rows, stores...)

	ctx, cancel := context.WithTimeout(b.Context(), *lagTime+time.Minute)
	defer cancel()
	shown := make([][]time.Time, len(replicas)-1)
	var watching sync.WaitGroup
	for i, replica := range replicas[1:] {
		conn := pgtest.Connect(b, replica.URL(database))
		watching.Go(func() { shown[i] = watchArrivals(ctx, b, conn, rows, requests) })
	}
	acknowledged, start := make([]time.Time, requests), time.Now()
	for i := range requests {
		body := d.lines(rows)
		time.Sleep(time.Until(start.Add(time.Duration(i) * interval)))
		put(b, replicas[0], body)
		acknowledged[i] = time.Now()
	}
	rate := float64(rows*requests) / max(time.Since(start), *lagTime).Seconds()
	if watching.Wait(); b.Failed() {
		return
	}
	awaitRows(b, d, replicas...)

	lags := make([]float64, requests)
	for _, times := range shown {
		for i, at := range times {
			lags[i] = max(lags[i], at.Sub(acknowledged[i]).Seconds()*1000)
		}
	}
	slices.Sort(lags)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "rows/s")
	b.ReportMetric(median(lags), "median-ms")
	b.ReportMetric(lags[len(lags)*99/100], "p99-ms")
	b.ReportMetric(slices.Max(lags), "slowest-ms")
	if slices.Max(lags) > float64(lagTarget.Milliseconds()) || rate < 0.98*float64(*lagRate) {
		b.Errorf("the lag reached %.0f ms (median %.0f) at %.0f rows/s; want under %v at %d", slices.Max(lags), median(lags), rate, lagTarget, *lagRate)
	}
}

// watchArrivals gives the time at which a replica first showed the rows of each request after the first.
func watchArrivals(ctx context.Context, b *testing.B, conn *pgconn.PgConn, rows, requests int) (shown []time.Time) {
	for ; len(shown) < requests; time.Sleep(20 * time.Millisecond) {
		got, err := ask(ctx, conn, alone+`select max("timestamp") from readings`)
		var newest time.Time
		if err == nil {
			newest, err = time.Parse(time.DateTime, strings.TrimSpace(string(got)))
		}
		if err != nil {
			b.Error(err)
			return nil
		}
		for arrived := int(newest.Sub(origin)/readingInterval) / rows; len(shown) < arrived; {
			shown = append(shown, time.Now())
		}
	}
	return shown
}
