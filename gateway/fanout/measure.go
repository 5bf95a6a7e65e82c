package fanout

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tributary/gateway/replicas"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Measure sums the bytes that a database, or something in it, takes on the clusters that host it, on one replica of each.
func (n *Network) Measure(ctx context.Context, view *ledger.View, database string, m remote.Measure) (int64, error) {
	clusters := view.Clusters()
	if m.Table != nil {
		if err := view.Conflict(m.Table.Generation); err != nil {
			return 0, err
		}
		clusters = view.Hosts(m.Table.Generation)
	}
	var total atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, cluster := range clusters {
		group.Go(guarded(func() error {
			want := replicas.Want{Cluster: cluster, Database: database}
			return n.Replicas.Any(ctx, n.Operators, view, want, func(client remote.Client, operator ledger.Node) error {
				bytes, err := client.Measure(ctx, operator, database, m)
				if err == nil {
					total.Add(bytes)
				}
				return err
			})
		}))
	}
	err := group.Wait()
	return total.Load(), err
}
