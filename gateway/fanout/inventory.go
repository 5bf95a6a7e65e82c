package fanout

import (
	"context"
	"sync"

	"tributary/gateway/replicas"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Holding is what one cluster says that it has.
type Holding struct {
	Cluster string
	// Operator is the node that was asked.
	Operator ledger.Node
	remote.Inventory
	// Err says why the inventory is empty, or lacks a database.
	Err error
}

// Inventory asks the clusters at once what they have, and gives a holding for each, in their order.
// An operator speaks for its own cluster, and the freshest replica for any other.
func (n *Network) Inventory(ctx context.Context, view *ledger.View, clusters []string, s remote.Survey) []Holding {
	holdings := make([]Holding, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		h := &holdings[i]
		h.Cluster = cluster
		asking.Go(func() {
			want := replicas.Want{Cluster: cluster, Database: s.Database, Holder: n.Replicas.Self(), Insist: true}
			h.Err = n.Replicas.Any(ctx, n.Operators, view, want, func(client remote.Client, operator ledger.Node) error {
				found, err := client.Inventory(ctx, operator, s)
				if err == nil || len(found.Tables) >= len(h.Tables) {
					h.Operator, h.Inventory = operator, found
				}
				return err
			})
		})
	}
	asking.Wait()
	return holdings
}
