package session

import (
	"context"
	"slices"
	"time"

	"tributary/gateway/catalog"
	"tributary/gateway/command"
	"tributary/gateway/computed"
	"tributary/gateway/fanout"
	"tributary/gateway/querylog"
	"tributary/gossip"
	"tributary/internal/memory"
	"tributary/ledger"
)

// Gateway is what the sessions of a node share.
type Gateway struct {
	Ledger   *ledger.Ledger
	Network  *fanout.Network
	Gossip   *gossip.Gossip
	Commands *command.Registry
	Memory   *memory.Budget
	// Cluster is the node's own, or empty if it is no operator.
	Cluster string
	Now     func() time.Time
	// Computed is the views of schema tributary and the tables of the local databases, of which Results keeps system_query's.
	Computed computed.Registry
	Results  *computed.Results
	// Statements is those that run, and those that ran last.
	Statements querylog.Log

	connected connected
	backends  backends
	catalogs  catalog.Cache
}

// View is the ledger as it is now.
func (g *Gateway) View() *ledger.View { return g.Ledger.View() }

// Publish makes changes durable here, and known to every live node.
func (g *Gateway) Publish(ctx context.Context, changes ...ledger.Change) error {
	// What is published must be announced, and what is withdrawn must go, whatever becomes of the statement.
	return g.Gossip.Publish(context.WithoutCancel(ctx), changes...)
}

func (g *Gateway) isCluster(name string) bool { return slices.Contains(g.View().Clusters(), name) }
