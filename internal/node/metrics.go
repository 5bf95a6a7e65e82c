package node

import (
	"cmp"
	"net/http"

	"tributary/gateway/ingest"
	"tributary/gateway/metrics"
	"tributary/gateway/rest"
	"tributary/internal/ceiling"
)

func (n *Node) metrics(door *rest.Door) http.Handler {
	l := n.config.Limits
	return metrics.Handler(metrics.Node{Gateway: n.gateway, Queries: n.queries, Doors: &n.doors, Operator: n.operator, Publisher: n.publisher,
		Requests: door.Requests, MQTT: n.messages.Count, OPCUA: n.opcua.Count,
		Process: metrics.Process{Started: n.started, MemoryLimit: cmp.Or(l.Memory, ceiling.DefaultMemory), MaxConnections: l.ofWire().Connections}})
}

// topic is the sink for what is posted to a topic, counted.
func (n *Node) topic(name string) (ingest.Sink, error) {
	sink, err := n.messages.Topic(name)
	if err != nil {
		return nil, err
	}
	return n.doors.POST.Counting(sink), nil
}
