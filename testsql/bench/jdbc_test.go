package bench

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/testsql/jdbc"
)

// BenchmarkJDBC shows whether the query node streams a large result to a client that has a fetch size.
func BenchmarkJDBC(b *testing.B) {
	const rows, fetchSize, memoryLimit = 10_000_000, 1000, 300e6
	program := jdbc.Compile(b, "testdata")
	r := newRun(b.Context(), b, os.Stdout, Options{Seed: *seed})
	s := r.start(tributary)
	r.load(s, span{origin, origin.Add(rows / hostCount * tick)})
	want := strings.Fields(string(r.must(s.conn, "select count(*), sum(usage_user)::bigint from cpu")))
	address, err := url.Parse(s.url)
	r.check(err)
	gateway := s.nodes[0].PID()
	afterLoad := peakMemory(gateway)

	for b.Loop() {
		client := exec.CommandContext(r.ctx, "java", "-cp", program, "Fetch", jdbc.URL(address), fmt.Sprint(fetchSize))
		client.Stderr = b.Output()
		out, err := client.Output()
		r.check(err)
		if got := strings.Fields(string(out)); !slices.Equal(got, want) || got[0] != fmt.Sprint(rows) {
			b.Fatalf("of %d rows, the client counts and sums %s, and the network %s", rows, got, want)
		}
	}
	peak := peakMemory(gateway)
	r.header("Rows", "Read in", "Query node's peak after the load", "After the read", "Larger operator's")
	r.row(grouped(rows), seconds(b.Elapsed()/time.Duration(b.N)), size(afterLoad), size(peak),
		size(max(peakMemory(s.nodes[1].PID()), peakMemory(s.nodes[2].PID()))))
	if peak >= memoryLimit {
		b.Errorf("the query node must stay under %s", size(memoryLimit))
	}
}
