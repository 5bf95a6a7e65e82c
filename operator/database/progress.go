package database

import (
	"context"
	"time"

	"tributary/operator/batch"
)

// progress is what the last commit left of the log. It does not change.
type progress struct {
	origins origins
	kept    extent
	latest  batch.Mark
	// passed is closed once the vector is a later one.
	passed chan struct{}
}

// publish follows a commit.
func (db *Database) publish(advanced bool) {
	before := db.progress.Load()
	now := &progress{origins: db.state.origins, kept: db.state.kept, latest: db.state.latest, passed: before.passed}
	if advanced {
		now.passed = make(chan struct{})
		defer close(before.passed)
	}
	db.progress.Store(now)
}

// KeepRows says whether the log keeps batches for replicas, from the next transaction on. At first it does not.
// Other programs' writes are captured for as long, and those since the last call are lost to replicas once it says no.
func (db *Database) KeepRows(keep bool) {
	db.keep.Store(keep)
	db.followOthers(keep)
}

// Vector says which batches have been committed. It does not read the store.
func (db *Database) Vector() batch.Vector { return db.progress.Load().origins.vector() }

// Changed gives a channel that is closed when the vector may have advanced. Take it before the Vector.
func (db *Database) Changed() <-chan struct{} { return db.progress.Load().passed }

// Written names the last batch that this process made. A replica that has it has every write that had returned before the call.
func (db *Database) Written() batch.Mark { return db.progress.Load().latest }

// LogBytes is about the space that the batches kept for replicas take.
func (db *Database) LogBytes() int64 {
	kept := db.progress.Load().kept
	return kept.end - kept.start
}

// Lag is how far a vector is behind the database.
type Lag struct {
	Batches int64
	// Rows counts those that the batches change, and Age is for how long the oldest has been here.
	// If NeedsSnapshot is set, they are of only those batches that the log still has.
	Rows          int64
	Age           time.Duration
	NeedsSnapshot bool
}

// Behind measures what a replica with that vector lacks. No clock but our own enters into it.
func (db *Database) Behind(ctx context.Context, have batch.Vector) (lag Lag, _ error) {
	all, after := db.progress.Load().origins, map[int64]int64{}
	for _, o := range all.bySlot {
		lag.Batches += max(0, o.sequence-have[o.name])
		lag.NeedsSnapshot = lag.NeedsSnapshot || have[o.name] < o.floor
		if from := max(have[o.name], o.floor); from < o.sequence {
			after[o.slot] = from
		}
	}
	if len(after) == 0 {
		return lag, nil
	}
	r, err := db.store.Snapshot(ctx)
	if err != nil {
		return lag, err
	}
	defer r.Close()
	heads, err := firstParts(r, after)
	for _, head := range heads {
		lag.Rows += all.bySlot[head[partSlot].Int()].changed - head[partChanged].Int()
		lag.Age = max(lag.Age, db.now().Sub(time.UnixMicro(head[partTime].Int())))
	}
	return lag, err
}
