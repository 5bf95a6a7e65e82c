package node

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"

	"tributary/gateway/command/status"
	"tributary/gateway/computed"
	"tributary/gateway/views"
	"tributary/ledger"
	"tributary/operator/columnar"
	"tributary/operator/replica"
)

// showItself gives the node its views, its list of services, and its answers to other nodes that ask after it.
func (n *Node) showItself() {
	g, server := n.gateway, n.peers
	gatherer := &computed.Gatherer{Node: n.config.Name, Ledger: g.Ledger, Pool: n.pool, TempDir: n.path(tempFolder)}
	shown := views.Node{Gateway: g, Gatherer: gatherer, Journal: &n.journal, Rejected: n.rejected}
	if n.operator != nil {
		shown.Operator = n.operator
	}
	g.Statements.Faults, g.Statements.Ended = n.config.Log, n.queries.Observe
	g.Computed.Add(views.Tables(shown)...)
	gatherer.Serve(server)
	status.Serve(server, n.config.Name)

	n.processes.Add("wire protocol", func() (status.State, string) {
		return runningIf(n.serving.Load()), fmt.Sprintf("%s; sessions: %d", n.PG, g.Sessions())
	})
	n.processes.Add("rest", func() (status.State, string) { return runningIf(!n.httpFailed.Load()), n.HTTP })
	n.processes.Add("gossip", func() (status.State, string) {
		return runningIf(n.gossip.Running()), fmt.Sprintf("%s; nodes alive: %d of %d", n.Peer, len(n.gossip.Members()), len(g.View().Nodes()))
	})
	n.processes.Add("peer encryption", n.encryptionState)
	n.processes.Add("master", n.masterState)
	n.processes.Add("operator", n.operatorState)
	n.processes.Add("replication", n.replicationState)
	n.processes.Add("columnar copies", n.copiesState)
}

func (n *Node) status() status.Node {
	return status.Node{Self: n.self, View: n.gateway.View, Pool: n.pool, Processes: &n.processes, Journal: &n.journal, Checks: n.checks, Intake: n.intake}
}

func (n *Node) self() status.Self {
	c := n.config
	host, _, _ := net.SplitHostPort(n.Peer)
	advertised := func(address string) string {
		_, port, _ := net.SplitHostPort(address)
		return net.JoinHostPort(host, port)
	}
	return status.Self{Name: c.Name, Cluster: c.Cluster, Roles: c.Roles, Started: n.started, Serving: n.serving.Load(), Peer: n.Peer, Listeners: []status.Listener{
		{Type: "pg", Listening: n.PG, Advertised: advertised(n.PG)},
		{Type: "http", Listening: n.HTTP, Advertised: advertised(n.HTTP)},
		{Type: "peer", Listening: n.peers.Listening(), Advertised: n.Peer},
	}}
}

func runningIf(running bool) status.State {
	if running {
		return status.Running
	}
	return status.Stopped
}

func (n *Node) masterState() (status.State, string) {
	detail := "the network has no master"
	if address, ok := n.gossip.Master(); ok {
		detail = "the master is at " + address
	}
	if !slices.Contains(n.config.Roles, ledger.Master) {
		return status.Off, detail
	}
	return runningIf(n.gossip.Running()), detail
}

func (n *Node) operatorState() (status.State, string) {
	if n.operator == nil {
		return status.Off, "the node is no operator"
	}
	return runningIf(n.operator.Running()), fmt.Sprintf("cluster %s; databases: %d; create_table = %t",
		n.config.Cluster, len(n.operator.Connected()), n.intake.CreatesTables())
}

func (n *Node) replicationState() (status.State, string) {
	if n.operator == nil {
		return status.Off, "the node is no operator"
	}
	replicas := n.operator.Replicas()
	if len(replicas.Peers()) == 0 {
		return status.Off, "the cluster has one operator"
	}
	reached := map[string]bool{}
	for _, l := range replicas.Links() {
		if l.State != replica.Unreachable && l.State != replica.Closed {
			reached[l.Peer] = true
		}
	}
	return runningIf(n.operator.Running()), fmt.Sprintf("peers reached: %d of %d; the node %s",
		len(reached), len(replicas.Peers()), cmp.Or(replicas.Status().Unready, "is ready"))
}

func (n *Node) copiesState() (status.State, string) {
	switch {
	case n.operator == nil:
		return status.Off, "the node is no operator"
	case n.config.Copies == columnar.Off:
		return status.Off, "--copies off"
	}
	return runningIf(n.operator.Running()), fmt.Sprint("--copies ", n.config.Copies)
}

// checks lists what test node tests.
func (n *Node) checks() []status.Check {
	probe := func(name, detail string, run func(context.Context, string) error) status.Check {
		return status.Check{Name: name, Run: func(ctx context.Context) (string, error) { return detail, run(ctx, detail) }}
	}
	var checks []status.Check
	// These doors open after the node's script has run.
	if n.serving.Load() {
		checks = append(checks, probe("wire protocol", n.PG, status.ProbePG), probe("rest", n.HTTP, status.ProbeHTTP))
	}
	checks = append(checks,
		probe("peer", n.Peer, func(ctx context.Context, address string) error {
			return status.ProbePeer(ctx, n.pool, address, n.config.Name)
		}),
		status.Check{Name: "ledger", Run: func(context.Context) (string, error) {
			found, err := n.gateway.Ledger.Verify()
			return fmt.Sprintf("entries: %d; chains: %d", found.Entries, found.Chains), err
		}},
		probe("folder", n.path(tempFolder), func(_ context.Context, dir string) error { return status.ProbeFolder(dir) }))
	if n.operator == nil {
		return checks
	}
	checks = append(checks, status.Check{Name: "store", Run: func(ctx context.Context) (string, error) {
		return n.config.location().Place(ledger.DefaultDatabase).Kind, n.operator.ProbeDefault(ctx)
	}})
	for _, name := range n.operator.Connected() {
		checks = append(checks, status.Check{Name: "database " + name, Run: func(ctx context.Context) (string, error) {
			at, err := n.operator.Status(name)
			if err == nil {
				err = n.operator.Probe(ctx, name)
			}
			return at.Place.Address, err
		}})
	}
	return checks
}
