package replica

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/operator/batch"
	"tributary/operator/remote"
)

const (
	// needsWait is how long a statement waits for its connection's writes to arrive.
	needsWait = 500 * time.Millisecond
	// reachWait is how long a write waits for links that may be about to come up. It outlasts a pause between calls.
	reachWait = lastRetry + 250*time.Millisecond
	// acksWait is how long a commit waits for peers that stay connected.
	acksWait = 30 * time.Second
)

// AwaitVector fails with remote.Behind unless this replica soon holds all of a vector.
func (r *Replicator) AwaitVector(ctx context.Context, name string, needs batch.Vector) error {
	if m := r.mirror(name); m != nil {
		if m.awaitFor(ctx, needsWait, func() bool { return vectorOf(m.db).Covers(needs) }) || ctx.Err() != nil {
			return ctx.Err()
		}
		return remote.Behind(r.Node.Cluster, r.Node.Name)
	}
	held, err := r.Stores.Hold(ctx, name, r.Ledger.View().Life(name), false)
	if err != nil {
		return err
	}
	defer held.Release()
	if !vectorOf(held.DB).Covers(needs) {
		return remote.Behind(r.Node.Cluster, r.Node.Name)
	}
	return nil
}

// count gives how many replicas, this one included, meet a condition. The caller holds mu.
func (m *mirror) count(meets func(*link) bool) int {
	n := 1
	for _, l := range m.links {
		if meets(l) {
			n++
		}
	}
	return n
}

// Reaches fails with remote.AskAnother unless so many replicas, this one included, could take a write now.
func (r *Replicator) Reaches(ctx context.Context, name string, acks int) error {
	reached := 1
	if acks <= reached {
		return nil
	}
	if m := r.mirror(name); m != nil {
		m.awaitFor(ctx, reachWait, func() bool {
			reached = m.count(func(l *link) bool { return l.connected })
			return reached >= acks
		})
	}
	if reached >= acks || ctx.Err() != nil {
		return ctx.Err()
	}
	return r.askAnother(fmt.Sprintf("reaches %d of the %d replicas that tributary.ack_replicas asks for", reached, acks)).
		WithDetail("Nothing was written.")
}

// AwaitAcks waits until so many replicas hold all of a vector, as this one does. It fails only with 08007.
func (r *Replicator) AwaitAcks(ctx context.Context, name string, written batch.Vector, acks int) error {
	holders := 1
	if acks <= holders {
		return nil
	}
	if m := r.mirror(name); m != nil {
		m.awaitFor(ctx, acksWait, func() bool {
			holders = m.count(func(l *link) bool { return l.holds().Covers(written) })
			return holders >= acks || m.count(func(l *link) bool { return l.connected || l.holds().Covers(written) }) < acks
		})
	}
	if holders >= acks {
		return nil
	}
	return pgerr.New(pgerr.TransactionResolutionUnknown,
		"the write is stored on %d of the %d replicas of cluster %q that tributary.ack_replicas asks for", holders, acks, r.Node.Cluster).
		WithDetail("It is committed on node %q, and will reach the others when they answer.", r.Node.Name).
		WithHint("Do not repeat it.")
}

// vectors asks each peer afresh what it holds, and leaves out those that do not say.
func (m *mirror) vectors(ctx context.Context) (list []batch.Vector) {
	for _, node := range m.Peers() {
		stream, err := call(ctx, m, node, watchMethod, m.requestOf(node))
		if err != nil {
			continue
		}
		if n, err := stream.Recv(); err == nil {
			list = append(list, n.Vector)
		}
		stream.Close()
	}
	return list
}

// settleWait bounds an exchange that is only worth a short wait.
const settleWait = 5 * time.Second

// Settle reports whether this replica soon holds all that the peers that answer hold now.
func (r *Replicator) Settle(ctx context.Context, name string) bool {
	m := r.mirror(name)
	if m == nil {
		return true
	}
	theirs := m.vectors(ctx)
	return m.awaitFor(ctx, settleWait, func() bool {
		return !slices.ContainsFunc(theirs, func(v batch.Vector) bool { return !vectorOf(m.db).Covers(v) })
	})
}

// Spread waits a while for the connected peers to hold all of a vector.
func (r *Replicator) Spread(ctx context.Context, name string, written batch.Vector) {
	if m := r.mirror(name); m != nil {
		m.awaitFor(ctx, settleWait, func() bool {
			return m.count(func(l *link) bool { return l.connected && !l.holds().Covers(written) }) == 1
		})
	}
}

// HeldElsewhere reports whether some peer says that it holds all of a vector.
func (r *Replicator) HeldElsewhere(ctx context.Context, name string, vector batch.Vector) bool {
	m := r.mirror(name)
	if m == nil {
		return false
	}
	r.Spread(ctx, name, vector)
	return slices.ContainsFunc(m.vectors(ctx), func(v batch.Vector) bool { return v.Covers(vector) })
}

// Vector is what this replica holds of a database that is replicated.
func (r *Replicator) Vector(name string) batch.Vector {
	if m := r.mirror(name); m != nil {
		return locked(m, func() batch.Vector { return vectorOf(m.db) })
	}
	return nil
}
