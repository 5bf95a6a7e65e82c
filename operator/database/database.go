package database

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/schema"
	"tributary/operator/store"
)

// closeTimeout is how long Close waits for a store that does not answer.
const closeTimeout = 10 * time.Second

// Database is one logical database. It is safe for concurrent use.
type Database struct {
	store  store.Store
	traits store.Traits
	owner  string
	now    func() time.Time

	// catalog is the latest one known to be committed. While unsure is set, the store may hold a later one.
	catalog   atomic.Pointer[catalog]
	unsure    atomic.Bool
	reshapes  reshapes
	counters  counters
	effort    effort
	progress  atomic.Pointer[progress]
	keep      atomic.Bool
	following following
	// linger is how many nanoseconds a batch waits for others to share its commit.
	linger atomic.Int64

	// The writer goroutine takes jobs until life ends, and then closes stopped. Only it touches state.
	jobs    chan *job
	life    context.Context
	end     context.CancelFunc
	stopped chan struct{}
	state   state
	closing sync.Once
}

// Open takes over s, also when it fails, for the node with that identity. It refuses another node's database.
func Open(ctx context.Context, s store.Store, owner string) (*Database, error) {
	db := &Database{store: s, traits: s.Traits(), owner: owner, now: time.Now, jobs: make(chan *job), stopped: make(chan struct{})}
	db.life, db.end = context.WithCancel(context.Background())
	db.unsure.Store(true) // so the first transaction reads the books
	db.progress.Store(&progress{passed: make(chan struct{})})
	go db.serve()
	if err := db.alone(ctx, func(*transaction) error { return nil }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close closes the store. Snapshots must have been closed.
func (db *Database) Close() (err error) {
	db.closing.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		err = db.returnReserved(ctx)
		db.end()
		<-db.stopped
		db.following.timer.Wait()
		err = errors.Join(err, db.store.Close())
	})
	return err
}

// SetLinger has each commit wait so long for more batches.
func (db *Database) SetLinger(wait time.Duration) { db.linger.Store(int64(wait)) }

// SetClock replaces the time of day. It must come before any other use of the database.
func (db *Database) SetClock(now func() time.Time) { db.now = now }

// Kind names the store: "sqlite" or "psql".
func (db *Database) Kind() string { return db.traits.Name }

// Tables lists the definitions that the stored tables follow, oldest first.
func (db *Database) Tables() []*schema.Table { return db.catalog.Load().definitions() }
