package retire

import (
	"context"
	"time"

	"tributary/ledger"
	"tributary/operator/remote"
)

// patience is how long a replica has to say how it stands.
const patience = 3 * time.Second

// checkReplicas objects unless another operator is known to have all that the leaving one has.
func (n Node) checkReplicas(ctx context.Context, p *plan, leaving ledger.Node, others []ledger.Node) {
	for _, other := range others {
		if status := n.statusOf(ctx, other); status != nil && status.Unready == "" {
			return
		}
	}
	p.object("No other operator of cluster %q is running and has caught up, so rows that only %q holds are lost.", leaving.Cluster, leaving.Name)
}

// statusOf is nil if the operator does not answer.
func (n Node) statusOf(ctx context.Context, operator ledger.Node) (status *remote.Status) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = n.Gateway.Network.Operators.Watch(ctx, operator, func(heard remote.Status) {
		status = &heard
		cancel()
	})
	return status
}
