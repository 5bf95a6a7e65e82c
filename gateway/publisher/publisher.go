// Package publisher carries routed requests to their clusters, and keeps on disk those that a cluster cannot take now.
//
// Every request that leaves has a receipt, so any may be sent again. A cluster stores one only if its sequence is above
// the last of its source, so no source may overtake itself: a table's spooled requests go one at a time and before any
// new one, and a source that the publisher makes is used by one sender at a time, and by no later run of the process.
package publisher

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"

	"tributary/gateway/ingest"
)

// DefaultLimit is the size of a spool for which none is given.
const DefaultLimit = 1 << 30

// Config is what a publisher needs.
type Config struct {
	// Dir is the spool's folder, and Limit the bytes that it may hold.
	Dir   string
	Limit int64
	// Path stores a request in the cluster that it names.
	Path ingest.Sink
	// Reach fails unless a cluster answers.
	Reach func(ctx context.Context, cluster string) error
	// Replicated reports whether a cluster has several operators. If it is nil, none has.
	Replicated func(cluster string) bool
	Log        *slog.Logger
}

// Publisher is a route.Carrier. It is safe for concurrent use.
type Publisher struct {
	config Config
	folder *folder
	// run sets this process's sources apart from those of any other that has had the same disk, or a copy of it.
	run string

	// alive ends with Close, and the couriers with it.
	alive    context.Context
	stop     context.CancelFunc
	couriers sync.WaitGroup

	mu       sync.Mutex
	clusters map[string]*cluster
	// number is that of the last entry.
	number int64
	idle   []ingest.Receipt
	lanes  int
}

// Open reads the spool, and begins to deliver what it holds.
func Open(config Config) (*Publisher, error) {
	p := &Publisher{config: config, folder: &folder{dir: config.Dir, limit: config.Limit, log: config.Log}, run: rand.Text(), clusters: map[string]*cluster{}}
	entries, err := p.folder.open()
	if err != nil {
		return nil, err
	}
	p.alive, p.stop = context.WithCancel(context.Background())
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range entries {
		p.number = e.number
		p.cluster(e.Cluster).push(e)
	}
	return p, nil
}

// Delivered reports whether all that is left in the spool is for clusters that are away, or tables that refuse it.
func (p *Publisher) Delivered() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.clusters {
		for _, q := range c.queues {
			if !c.Away && q.retry.IsZero() {
				return false
			}
		}
	}
	return true
}

// Close ends the deliveries. What is spooled stays.
func (p *Publisher) Close() {
	p.mu.Lock()
	p.stop()
	p.mu.Unlock()
	p.couriers.Wait()
}

// cluster finds a cluster's state, and starts its courier the first time. The caller holds the lock.
func (p *Publisher) cluster(name string) *cluster {
	c := p.clusters[name]
	if c == nil {
		c = &cluster{Status: Status{Cluster: name}, queues: map[table]*queue{}, wake: make(chan struct{}, 1), gained: make(chan struct{})}
		p.clusters[name] = c
		if p.alive.Err() == nil {
			p.couriers.Go(func() { p.serve(c) })
		}
	}
	return c
}
