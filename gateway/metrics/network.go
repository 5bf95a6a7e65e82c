package metrics

import (
	"context"

	"tributary/ledger"
)

func (n Node) network(p *page) {
	view, gossip := n.Gateway.View(), n.Gateway.Gossip
	alive := map[string]bool{}
	for _, member := range gossip.Members() {
		alive[member.Name] = true
	}
	nodes, reached := map[bool]int{}, map[string]bool{}
	for _, node := range view.Nodes() {
		nodes[alive[node.Name]]++
		if alive[node.Name] && node.Is(ledger.Operator) {
			reached[node.Cluster] = true
		}
	}
	clusters := map[bool]int{}
	for _, cluster := range view.Clusters() {
		clusters[reached[cluster]]++
	}
	for state, isAlive := range map[string]bool{"alive": true, "away": false} {
		p.gauge("gossip_members", "Nodes in the ledger, this one included.", float64(nodes[isAlive]), label{"state", state})
		p.gauge("gossip_clusters", "Clusters in the ledger. One is alive if any of its operators is.", float64(clusters[isAlive]), label{"state", state})
	}
	var entries int64
	for _, head := range view.Heads() {
		entries += head.Sequence
	}
	p.gauge("ledger_entries", "Entries in this node's ledger. Nodes that are level have as many.", float64(entries))
}

// ledger lists the policies only when they have changed, as a namespace may have very many.
func (n Node) ledger() func(context.Context, *page) {
	var counted ledger.Digest
	var policies int
	return func(_ context.Context, p *page) {
		if view := n.Gateway.View(); view.Digest() != counted {
			counted, policies = view.Digest(), len(view.Policies(ledger.AnyType))
		}
		p.gauge("ledger_policies", "Policies in force.", float64(policies))
	}
}
