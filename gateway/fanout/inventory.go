package fanout

import (
	"context"
	"sync"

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
func (n *Network) Inventory(ctx context.Context, view *ledger.View, clusters []string, s remote.Survey) []Holding {
	holdings := make([]Holding, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		h := &holdings[i]
		h.Cluster = cluster
		asking.Go(func() {
			h.Err = guarded(func() (err error) {
				if h.Operator, err = OperatorOf(view, cluster); err == nil {
					h.Inventory, err = n.Operators.Inventory(ctx, h.Operator, s)
				}
				return err
			})()
		})
	}
	asking.Wait()
	return holdings
}
