package metrics

import (
	"context"
	"time"

	"tributary/operator/database"
	"tributary/operator/replica"
)

func (n Node) replicated() bool { return n.Operator != nil && len(n.Operator.Replicas().Peers()) > 0 }

func (n Node) links(p *page) {
	if !n.replicated() {
		return
	}
	replicas := n.Operator.Replicas()
	states := map[replica.State]int{replica.Level: 0, replica.Streaming: 0, replica.Snapshot: 0, replica.Failing: 0, replica.Unreachable: 0, replica.Closed: 0}
	var ready, lag, incoming, logged, held int64 = 1, 0, 0, 0, 0
	counted := map[string]bool{}
	for _, l := range replicas.Links() {
		states[l.State]++
		if l.Unready != "" {
			ready = 0
		}
		if l.Heard {
			lag, incoming = max(lag, l.Batches), max(incoming, l.Incoming)
		}
		if !counted[l.Database] {
			counted[l.Database], logged = true, logged+l.LogBytes
			for _, sequence := range l.Ours {
				held += sequence
			}
		}
	}
	for state, count := range states {
		p.gauge("replication_links", "Pairs of a database and another replica.", float64(count), label{"state", string(state)})
	}
	p.gauge("replication_ready", "1 if this replica takes statements for every database.", float64(ready))
	p.gauge("replication_batches", "Batches that this replica has applied, over all its databases.", float64(held))
	p.gauge("replication_lag_batches", "The most batches of a database that another replica lacks.", float64(lag))
	p.gauge("replication_incoming_batches", "The most batches of a database that another replica has and this one lacks.", float64(incoming))
	p.gauge("replication_log_bytes", "What the logs keep for other replicas.", float64(logged))
}

// backlog is what only the stores can tell.
func (n Node) backlog(ctx context.Context, p *page) {
	if !n.replicated() {
		return
	}
	var age time.Duration
	ready := true
	for _, l := range n.Operator.Replicas().Measure(ctx) {
		age, ready = max(age, l.Age), ready && l.Unready == ""
	}
	p.gauge("replication_lag_seconds", "The age of the oldest batch in the logs that another replica lacks.", age.Seconds())
	conflicts := 0
	if ready && n.Operator.Conflicts(ctx, func(some []database.Conflict) error { conflicts += len(some); return nil }) == nil {
		p.gauge("replication_conflicts", "Rows that are set aside, as another row has their key.", float64(conflicts))
	}
}
