package replica

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"tributary/operator/batch"
	"tributary/operator/database"
)

// State says how a link stands.
type State string

// The states of a link.
const (
	Level       State = "level"
	Streaming   State = "streaming"
	Snapshot    State = "snapshot"
	Failing     State = "failing"
	Unreachable State = "unreachable"
	Closed      State = "closed"
)

// Link is how one peer stands to this replica in one database.
type Link struct {
	Cluster, Database, Peer string
	State                   State
	// Unready is why this replica takes no statements for the database, if it does not.
	Unready string
	// Heard says that the peer has told what it holds. The figures mean nothing otherwise.
	Heard bool
	// Batches is what this replica has and the peer lacks. If Measured is set, Rows counts what they change,
	// and Age is how long this replica has had the oldest. It is not set if the log no longer has them all.
	Batches, Rows int64
	Age           time.Duration
	Measured      bool
	// LogBytes is what this replica's log keeps for all its peers.
	LogBytes int64
	// Incoming counts the batches that the peer has and this replica lacks, and Snapshots those that it took from the peer.
	Incoming, Snapshots int64
	Failure             error
	FailedAt            time.Time
	// Ours is this replica's vector, and Theirs the last that the peer told.
	Ours, Theirs batch.Vector
}

// Origins lists, in order, those that either vector counts.
func (l Link) Origins() []batch.Origin {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(l.Ours)), maps.Keys(l.Theirs)))))
}

// Links lists them by database and peer, unmeasured. It waits for no store.
func (r *Replicator) Links() (list []Link) {
	for _, m := range r.all() {
		list = append(list, m.describe()...)
	}
	return list
}

// Measure is Links with what the logs tell of each lag.
func (r *Replicator) Measure(ctx context.Context) (list []Link) {
	for _, m := range r.all() {
		for _, l := range m.describe() {
			if l.Measured = l.Heard && l.Batches == 0; l.Heard && !l.Measured {
				// A store that fails leaves the lag unmeasured, and the link's state says so.
				_ = m.with(ctx, func(ctx context.Context, db *database.Database) error {
					if db == nil {
						return nil
					}
					lag, err := db.Behind(ctx, l.Theirs)
					l.Rows, l.Age, l.Measured = lag.Rows, lag.Age, err == nil && !lag.NeedsSnapshot
					return err
				})
			}
			list = append(list, l)
		}
	}
	return list
}

func (m *mirror) describe() (list []Link) {
	peers := m.Peers()
	m.mu.Lock()
	defer m.mu.Unlock()
	vector := vectorOf(m.db)
	for _, node := range peers {
		d := Link{Cluster: m.Node.Cluster, Database: m.name, Peer: node.Name, State: Closed, Ours: vector, Unready: m.unready(), Failure: m.trouble}
		if m.db != nil {
			d.LogBytes = m.db.LogBytes()
		}
		if l := m.links[node.Name]; l != nil {
			d.Theirs, d.Heard, d.Snapshots, d.Failure, d.FailedAt = l.holds(), l.latest != nil, l.snapshots, l.failure, l.failedAt
			d.Batches, d.Incoming = d.Theirs.Lacks(vector), vector.Lacks(d.Theirs)
			d.State = l.state(d.Batches+d.Incoming == 0)
		}
		list = append(list, d)
	}
	slices.SortFunc(list, func(a, b Link) int { return cmp.Compare(a.Peer, b.Peer) })
	return list
}

func (l *link) state(equal bool) State {
	switch {
	case !l.connected:
		return Unreachable
	case equal:
		return Level
	case l.snapshot:
		return Snapshot
	case l.stuck:
		return Failing
	}
	return Streaming
}
