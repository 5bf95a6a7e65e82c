package replica

import (
	"context"
	"sync"
	"time"

	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/database"
)

// mirror is this replica's part in one life of one database.
type mirror struct {
	*Replicator
	name string
	life int
	// lasting ends, by stop, once the database is no longer replicated.
	lasting context.Context
	stop    context.CancelFunc
	// poked has the store looked at again.
	poked chan struct{}
	// fetching is held for a transfer, so that two peers seldom send the same, and merging for one of a snapshot.
	fetching, merging chan struct{}
	// applying is held while the store takes batches.
	applying sync.Mutex

	mu sync.Mutex
	// changed is closed and replaced when anything below changes.
	changed chan struct{}
	// open says that the store has been looked at, and trouble why it could not be.
	open    bool
	trouble error
	// db is nil while there is no store. wanted asks for one.
	db     *database.Database
	wanted bool
	// level and lost are as in a record.
	level bool
	lost  []tree.Generation
	// returning says that this replica has been away, and has yet to try each peer.
	returning bool
	links     map[string]*link
}

func (r *Replicator) startMirror(view *ledger.View, name string, returning bool) *mirror {
	m := &mirror{Replicator: r, name: name, life: view.Life(name), returning: returning, changed: make(chan struct{}),
		poked: make(chan struct{}, 1), fetching: make(chan struct{}, 1), merging: make(chan struct{}, 1)}
	m.lasting, m.stop = context.WithCancel(r.running)
	r.work.Go(func() {
		for retry := backoff(0); ; view = r.Ledger.View() {
			err := m.serve(m.lasting, view)
			m.update(func() { m.trouble, m.returning = err, true })
			if err == nil {
				retry = 0
			}
			if !pause(m.lasting, retry.next(), m.poked) {
				return
			}
		}
	})
	return m
}

func (m *mirror) poke() {
	select {
	case m.poked <- struct{}{}:
	default:
	}
}

// serve replicates one store, until it is wanted back. The cluster's tables are judged as of view.
func (m *mirror) serve(ctx context.Context, view *ledger.View) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	held, err := m.Stores.Hold(ctx, m.name, m.life, false)
	if err != nil {
		return err
	}
	var work sync.WaitGroup
	defer func() {
		cancel()
		work.Wait()
		m.report("could not note how far a database has got", m.save())
		m.update(func() { m.open, m.db, m.wanted, m.links = false, nil, false, nil })
		held.Release()
	}()
	if err := m.assess(held, view); err != nil {
		return err
	}
	work.Go(func() { m.tend(ctx) })
	for {
		view := m.Ledger.View()
		m.relink(ctx, view, &work)
		select {
		case <-held.Context.Done():
			return nil
		case <-view.Replaced():
		case <-m.poked:
		}
		if held.DB != nil {
			continue
		}
		made, err := m.Stores.Hold(ctx, m.name, m.life, locked(m, func() bool { return m.wanted }))
		if err != nil {
			return err
		}
		held.Release()
		held = made
		m.update(func() { m.db = made.DB })
	}
}

func (m *mirror) report(what string, err error) {
	if err != nil {
		m.Log.Warn(what, "database", m.name, "error", err)
	}
}

func vectorOf(db *database.Database) batch.Vector {
	if db == nil {
		return nil
	}
	return db.Vector()
}

// update changes the mirror's state, draws the consequences for its readiness, and wakes those who wait.
func (m *mirror) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.judge(time.Now())
	close(m.changed)
	m.changed = make(chan struct{})
}

func locked[T any](m *mirror, read func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return read()
}

// await waits until a condition on the mirror and its vector holds, and reports whether that came before ctx ended.
func (m *mirror) await(ctx context.Context, holds func() bool) bool {
	for {
		var written <-chan struct{}
		m.mu.Lock()
		if m.db != nil {
			written = m.db.Changed()
		}
		changed, done := m.changed, holds()
		m.mu.Unlock()
		if done {
			return true
		}
		select {
		case <-changed:
		case <-written:
		case <-ctx.Done():
			return false
		}
	}
}

// awaitFor is await with a limit.
func (m *mirror) awaitFor(ctx context.Context, limit time.Duration, holds func() bool) bool {
	if locked(m, holds) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return m.await(ctx, holds)
}
