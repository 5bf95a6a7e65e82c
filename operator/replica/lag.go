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

const (
	// markInterval is the least time between marks, and so the error of a short lag.
	markInterval = 50 * time.Millisecond
	maxMarks     = 256
)

// mark says when, by this node's own clock, its vector reached a value.
type mark struct {
	vector batch.Vector
	at     time.Time
}

// marks are in order of time, from the first that some peer lacks.
type marks []mark

// with adds a mark. When there are too many, every other one is folded into the one before, so an old lag errs on the long side.
func (list marks) with(next mark, acknowledged batch.Vector) marks {
	list = slices.DeleteFunc(append(list, next), func(k mark) bool { return acknowledged.Covers(k.vector) })
	if len(list) < maxMarks {
		return list
	}
	for i := range len(list) / 2 {
		list[i] = mark{vector: list[2*i+1].vector, at: list[2*i].at}
	}
	return list[:len(list)/2]
}

// age is how long this node has held something that a vector lacks.
func (list marks) age(have batch.Vector, now time.Time) time.Duration {
	for _, k := range list {
		if !have.Covers(k.vector) {
			return now.Sub(k.at)
		}
	}
	return 0
}

// mark notes the vector's progress until ctx ends.
func (m *mirror) mark(ctx context.Context) {
	var last batch.Vector
	for m.await(ctx, func() bool { return !maps.Equal(vectorOf(m.db), last) }) {
		m.mu.Lock()
		last = vectorOf(m.db)
		m.marks = m.marks.with(mark{last, time.Now()}, m.acknowledged())
		m.mu.Unlock()
		if !pause(ctx, markInterval, nil) {
			return
		}
	}
}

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
	Database, Peer string
	State          State
	// Unready is why this replica takes no statements for the database, if it does not.
	Unready string
	// Heard says that the peer has told what it holds. The figures mean nothing otherwise.
	Heard bool
	// Batches and Rows are what this replica has and the peer lacks, and Age how long it has had the oldest of that.
	// Rows is negative if the log cannot tell.
	Batches, Rows int64
	Age           time.Duration
	// Incoming counts the batches that the peer has and this replica lacks, and Snapshots those that it took from the peer.
	Incoming, Snapshots int64
	Failure             error
	FailedAt            time.Time

	holds batch.Vector
}

// Links lists them by database and peer, without Rows. It waits for no store.
func (r *Replicator) Links() (list []Link) {
	for _, m := range r.all() {
		list = append(list, m.describe()...)
	}
	return list
}

// Measure is Links with Rows.
func (r *Replicator) Measure(ctx context.Context) (list []Link) {
	for _, m := range r.all() {
		for _, l := range m.describe() {
			if l.Heard && l.Batches > 0 {
				// A store that fails leaves Rows unknown, and the link's state says so.
				_ = m.with(ctx, func(ctx context.Context, db *database.Database) error {
					if db == nil {
						return nil
					}
					lag, err := db.Behind(ctx, l.holds)
					if err == nil {
						l.Rows = lag.Rows
					}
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
		d := Link{Database: m.name, Peer: node.Name, State: Closed, Unready: m.unready(), Failure: m.trouble}
		if l := m.links[node.Name]; l != nil {
			d.holds, d.Heard, d.Snapshots, d.Failure, d.FailedAt = l.holds(), l.latest != nil, l.snapshots, l.failure, l.failedAt
			d.Batches, d.Incoming, d.Age = beyond(vector, d.holds), beyond(d.holds, vector), m.marks.age(d.holds, time.Now())
			if d.State = l.state(d.Batches+d.Incoming == 0); d.Batches > 0 {
				d.Rows = -1
			}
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

// beyond counts the batches of a that b lacks.
func beyond(a, b batch.Vector) (n int64) {
	for origin, sequence := range a {
		n += max(sequence-b[origin], 0)
	}
	return n
}
