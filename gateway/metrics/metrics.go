// Package metrics shows a node to Prometheus. The services count with plain atomics and know nothing of it, and a scrape
// reads those counts. It asks no other node, and leaves out what the node's disk or stores do not tell in time.
//
// Every label takes its values from a fixed list, so the number of series does not grow, and none holds a user's text.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tributary/gateway/publisher"
	"tributary/gateway/session"
	"tributary/operator"
)

const (
	prefix = "tributary_"
	// mostScrapes bounds those under way, as --max-connections does not.
	mostScrapes = 16
)

// Node is what a scrape reads.
type Node struct {
	Gateway *session.Gateway
	Queries *Queries
	Doors   *Doors
	// Operator and Publisher are nil on a node without that role.
	Operator  *operator.Operator
	Publisher *publisher.Publisher
	// Requests counts the HTTP requests under way.
	Requests func() int
	// MQTT and OPCUA count the clients, and those of them that are subscribed.
	MQTT, OPCUA func() (all, subscribed int)
	Process     Process
}

// Handler answers scrapes from a registry of its own.
func Handler(n Node) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(n.Queries.outcomes, n.Queries.durations,
		section(n.fetches), section(n.connections), section(n.ingest), section(n.links), section(n.network), section(n.process),
		&slowSection{read: n.spool}, &slowSection{read: n.backlog}, &slowSection{read: n.ledger()})
	// A compressor would take more memory than the text.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true, MaxRequestsInFlight: mostScrapes})
}
