package metrics

import (
	"context"

	"tributary/gateway/ingest"
)

// Doors has a tally for each way by which records arrive, other than SQL.
type Doors struct{ PUT, POST, MQTT, OPCUA, File ingest.Tally }

func (n Node) ingest(p *page) {
	rows := func(door, outcome string, count int64) {
		p.counter("ingest_rows_total", "Rows that have come in by this node.", float64(count), label{"door", door}, label{"outcome", outcome})
	}
	rows("sql", "stored", n.Gateway.Network.Inserted.Load())
	d := n.Doors
	for door, tally := range map[string]*ingest.Tally{"put": &d.PUT, "post": &d.POST, "mqtt": &d.MQTT, "opcua": &d.OPCUA, "file": &d.File} {
		rows(door, "stored", tally.Stored.Load())
		rows(door, "spooled", tally.Spooled.Load())
		rows(door, "rejected", tally.Rejected.Load())
		p.counter("ingest_failures_total", "Tries to store a request or a batch that failed as a whole.", float64(tally.Failed.Load()), label{"door", door})
	}
	for door, count := range map[string]func() (int, int){"mqtt": n.MQTT, "opcua": n.OPCUA} {
		all, subscribed := count()
		for state, clients := range map[string]int{"subscribed": subscribed, "interrupted": all - subscribed} {
			p.gauge("ingest_clients", "Message clients and OPC UA clients.", float64(clients), label{"door", door}, label{"state", state})
		}
	}
}

func (n Node) spool(_ context.Context, p *page) {
	if n.Publisher == nil {
		return
	}
	var waiting int64
	for _, cluster := range n.Publisher.Clusters() {
		waiting += cluster.Spooled
	}
	usage := n.Publisher.Usage()
	p.gauge("spool_rows", "Rows that wait in the spool.", float64(waiting))
	p.gauge("spool_bytes", "What the spool holds.", float64(usage.Bytes))
	p.gauge("spool_limit_bytes", "The value of --spool-limit.", float64(usage.Limit))
	p.gauge("spool_undelivered_requests", "Spooled requests that were refused, and are set aside.", float64(usage.Undelivered))
}
