package operator

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/columnar"
	"tributary/operator/database"
	"tributary/operator/serial"
)

// handle is an open database, which can be taken from its users at any moment.
type handle struct {
	config *Config
	db     *database.Database
	// copies is nil if the database has none.
	copies *columnar.Copies
	// defining orders the changes to tables' physical forms, so that none goes back to an older revision.
	defining turns

	// open ends, with the reason, when the database is retired. users counts those that it must then wait for.
	open  context.Context
	end   context.CancelCauseFunc
	users sync.WaitGroup

	mu     sync.Mutex
	tables map[tree.Generation]*tableState
}

// tableState is what the operator remembers of a table while it runs.
type tableState struct {
	// level is the revision that the physical table is known to follow.
	level atomic.Pointer[schema.Table]
	// announced says that the live nodes have been told that this cluster hosts the table.
	announced atomic.Bool
	// rewriters is shared by commits that depend on stored rows, and held alone by a statement that has lost a race to one.
	rewriters *semaphore.Weighted
	// hosting is shared by commits, and held alone while the cluster gives the table up. It is taken after rewriters.
	hosting *semaphore.Weighted
	// discarded says that the cluster has given the table up at some time, so that a snapshot may rightly lack it.
	discarded atomic.Bool
	// drafters counts the transactions that have drawn serial numbers while the table was unpublished.
	drafters atomic.Int32
	serials  serial.Counters
}

// alone is the weight that keeps all others out.
const alone = 1 << 30

func newHandle(config *Config, at spot, db *database.Database) *handle {
	h := &handle{config: config, db: db, defining: newTurns(), tables: map[tree.Generation]*tableState{}}
	db.KeepRows(config.replicated())
	config.replicas.Moved(at.name)
	if !at.Memory {
		h.copies = columnar.Start(columnar.Config{Database: db, Engine: config.Engine, Folder: config.copyFolder(at.name), Mode: config.Copies, Log: config.Log})
	}
	h.open, h.end = context.WithCancelCause(context.Background())
	return h
}

func (h *handle) table(g tree.Generation) *tableState {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.tables[g] == nil {
		h.tables[g] = &tableState{
			rewriters: semaphore.NewWeighted(alone),
			hosting:   semaphore.NewWeighted(alone),
			serials:   serial.Counters{Node: h.config.Node.Name, Ledger: h.config.Ledger, Publish: h.config.Gossip.Publish, Database: h.db},
		}
	}
	return h.tables[g]
}

// enter keeps the database open until leave is called. The context ends when it is wanted back.
func (h *handle) enter(ctx context.Context) (_ context.Context, leave func(), err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := context.Cause(h.open); err != nil {
		return nil, nil, err
	}
	h.users.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(h.open, cancel)
	return ctx, sync.OnceFunc(func() {
		detach()
		cancel()
		h.users.Done()
	}), nil
}

// use runs work while the database is open.
func (h *handle) use(ctx context.Context, work func(context.Context) error) error {
	ctx, leave, err := h.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return h.explain(work(ctx))
}

// explain gives the reason why the database was retired, in place of an error that came of that.
func (h *handle) explain(err error) error {
	if cause := context.Cause(h.open); err != nil && cause != nil && !pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
		return cause
	}
	return err
}

// snapshot begins a reading, which lasts until it is released, ctx ends or the database is retired.
func (h *handle) snapshot(ctx context.Context) (_ *database.Snapshot, release func(), err error) {
	ctx, leave, err := h.enter(ctx)
	if err != nil {
		return nil, nil, err
	}
	if h.copies != nil && h.copies.Mode == columnar.Always {
		h.copies.CatchUp(ctx)
	}
	snapshot, err := h.db.Snapshot(ctx)
	if err != nil {
		leave()
		return nil, nil, h.explain(err)
	}
	end := sync.OnceFunc(func() {
		snapshot.Close()
		leave()
	})
	keep := context.AfterFunc(ctx, end)
	return snapshot, func() {
		keep()
		end()
	}, nil
}

// retire ends every use of the database, and waits for that.
func (h *handle) retire(reason error) {
	h.mu.Lock()
	h.end(reason)
	h.mu.Unlock()
	h.users.Wait()
	if h.copies != nil {
		h.copies.Stop()
	}
}
