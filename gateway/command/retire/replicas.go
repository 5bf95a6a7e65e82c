package retire

import (
	"context"
	"time"

	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/replica"
)

// patience is how long a replica has to say how it stands.
const patience = 3 * time.Second

// standing asks a replica how it stands to the peer of that name.
const standing peer.Unary[string, []progress] = "Retire/Standing"

// progress is what a replica holds of a database, and what its peer last said that it held.
type progress struct {
	Database string       `json:"dbms"`
	Ready    bool         `json:"ready"`
	Ours     batch.Vector `json:"ours"`
	Theirs   batch.Vector `json:"theirs"`
}

// Serve answers on an operator's peer port.
func Serve(server *peer.Server, links func() []replica.Link) {
	standing.Handle(server, func(_ context.Context, name *string) (*[]progress, error) {
		var all []progress
		for _, l := range links() {
			if l.Peer == *name {
				all = append(all, progress{l.Database, l.Unready == "", l.Ours, l.Theirs})
			}
		}
		return &all, nil
	})
}

// checkReplicas objects unless the other operators can serve each database, and have all that the leaving one is known to have.
func (n Node) checkReplicas(ctx context.Context, p *plan, view *ledger.View, leaving ledger.Node, others []ledger.Node) {
	var heard []progress
	for _, other := range others {
		ctx, cancel := context.WithTimeout(ctx, patience)
		// One that does not answer vouches for nothing.
		if reply, err := standing.Call(peer.To(ctx, other.Name), n.Gateway.Network.Operators.Pool, other.Address(), &leaving.Name); err == nil {
			heard = append(heard, *reply...)
		}
		cancel()
	}
	for _, database := range view.Databases() {
		if len(view.HostedBy(database, leaving.Cluster)) == 0 {
			continue
		}
		switch ready, batches := stranded(heard, database); {
		case batches > 0:
			p.object("Batches of database %q that only %q holds are lost: %d at least.", database, leaving.Name, batches)
		case !ready:
			p.object("No other operator is running and has caught up with database %q, so rows that only %q holds are lost.", database, leaving.Name)
		}
	}
}

// stranded counts the batches of a database that some replica was told of, and none has.
func stranded(heard []progress, database string) (ready bool, batches int64) {
	held, told := batch.Vector{}, batch.Vector{}
	for _, p := range heard {
		if p.Database == database {
			ready = ready || p.Ready
			raise(held, p.Ours)
			raise(told, p.Theirs)
		}
	}
	return ready, held.Lacks(told)
}

func raise(v, to batch.Vector) {
	for origin, sequence := range to {
		v[origin] = max(v[origin], sequence)
	}
}
