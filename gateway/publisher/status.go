package publisher

import (
	"maps"
	"slices"
	"time"
)

// Status is how one cluster stands.
type Status struct {
	Cluster string
	Away    bool
	// Sent and Rejected count the rows that it has stored and refused since the node started.
	Sent, Rejected int64
	// Spooled counts the rows that wait for it, which take Bytes.
	Spooled, Bytes int64
	LastError      string
	Failed         time.Time
}

// Clusters lists by name those that the publisher has had rows for.
func (p *Publisher) Clusters() (all []Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(p.clusters)) {
		all = append(all, p.clusters[name].Status)
	}
	return all
}

// Usage is how full the spool is.
type Usage struct {
	Bytes, Limit int64
	// Undelivered counts the requests that have been set aside.
	Undelivered int
}

// Usage measures the spool.
func (p *Publisher) Usage() Usage {
	f := p.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	count := f.measureAside()
	return Usage{Bytes: f.used + f.aside, Limit: f.limit, Undelivered: count}
}
