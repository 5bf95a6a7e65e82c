package bench

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"tributary/gossip"
	"tributary/internal/peer"
	"tributary/internal/secret"
	"tributary/ledger"
	"tributary/testsql/process"
)

const (
	spreadNodes  = 20
	spreadTarget = 2 * time.Second
)

// gossiper is the part of a node that keeps the ledger: its file, its peer port and its gossip.
type gossiper struct {
	*gossip.Gossip
	ledger *ledger.Ledger
}

// startGossiper also gives its peer address.
func startGossiper(b *testing.B, self ledger.Node, join ...string) (gossiper, string) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	ring, err := secret.NewRing(process.Secret, secret.SafeLength)
	must(err)
	security := peer.Security{Ring: ring}
	l, err := ledger.Open(ledger.Config{Path: filepath.Join(b.TempDir(), "ledger.db"), Node: self.Name})
	must(err)
	b.Cleanup(func() { must(l.Close()) })
	server, err := security.Listen("127.0.0.1:0", "")
	must(err)
	b.Cleanup(server.Close)
	pool := security.NewPool()
	b.Cleanup(pool.Close)
	log := slog.New(slog.NewTextHandler(b.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	g, err := gossip.Start(b.Context(), gossip.Config{Node: self, Join: join, Ledger: l, Server: server, Pool: pool, Log: log})
	must(err)
	b.Cleanup(g.Stop)
	return gossiper{g, l}, server.Address()
}

func startGossipers(b *testing.B, first ledger.Role) (nodes []gossiper) {
	var join []string
	for i := range spreadNodes {
		self := ledger.Node{Name: fmt.Sprint("node", i), Roles: []ledger.Role{ledger.Query}}
		if i == 0 {
			self.Roles[0] = first
		}
		n, address := startGossiper(b, self, join...)
		nodes, join = append(nodes, n), []string{address}
	}
	return nodes
}

// BenchmarkSpread times a policy from the start of its publication until the last of 20 nodes has it on disk.
func BenchmarkSpread(b *testing.B) {
	announce := func(n gossiper, c ledger.Change) error { return n.Publish(b.Context(), c) }
	write := func(n gossiper, c ledger.Change) error { return n.ledger.Publish(c) }
	for _, c := range []struct {
		name    string
		first   ledger.Role
		publish func(gossiper, ledger.Change) error
		atOnce  int
	}{
		{"published", ledger.Query, announce, 1},
		{"sealed", ledger.Master, announce, 1},
		{"gossip alone", ledger.Query, write, 1},
		{"published by all at once", ledger.Query, announce, spreadNodes},
		{"sealed for all at once", ledger.Master, announce, spreadNodes},
	} {
		b.Run(c.name, func(b *testing.B) {
			nodes := startGossipers(b, c.first)
			var took []float64
			for round := range b.N * spreadNodes {
				kind, start := fmt.Sprint("round", round), time.Now()
				var publishing sync.WaitGroup
				for i := range c.atOnce {
					publishing.Go(func() {
						policy := ledger.Policy{Type: kind, ID: fmt.Sprint(i), Fields: []byte(`{}`)}
						if err := c.publish(nodes[(round+i)%spreadNodes], ledger.PutPolicy(policy)); err != nil {
							b.Error(err)
						}
					})
				}
				publishing.Wait()
				for _, n := range nodes {
					if _, err := n.ledger.Wait(b.Context(), func(v *ledger.View) bool { return b.Failed() || len(v.Policies(kind)) == c.atOnce }); err != nil {
						b.Fatal(err)
					}
				}
				took = append(took, time.Since(start).Seconds()*1000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(took), "median-ms")
			b.ReportMetric(slices.Max(took), "slowest-ms")
			if c.atOnce == 1 && slices.Max(took) > float64(spreadTarget.Milliseconds()) {
				b.Errorf("a policy took longer than %v", spreadTarget)
			}
		})
	}
}
