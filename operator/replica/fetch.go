package replica

import (
	"context"
	"errors"
	"io"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/internal/spool"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/database"
)

// patience is how long a fetch leaves the field to one from another peer, which may be bringing the same batches.
const patience = 500 * time.Millisecond

// otherLogsWait is how long a snapshot is put off while another peer's log may make it needless.
const otherLogsWait = 2 * time.Second

var errTrimmed = errors.New("the peer's log does not reach back far enough")

// fetch takes from a peer what it has now, from its log if that can be.
func (m *mirror) fetch(ctx context.Context, l *link) error {
	db := m.store(ctx)
	if db == nil {
		return ctx.Err()
	}
	// A snapshot that is on its way will bring most of what any peer has.
	release, err := take(ctx, m.merging, nil)
	if err != nil {
		return err
	}
	release()
	if err := m.fetchLog(ctx, l, db); !errors.Is(err, errTrimmed) {
		return err
	}
	if m.awaitOtherLogs(ctx, l) {
		if err := m.fetchLog(ctx, l, db); !errors.Is(err, errTrimmed) {
			return err
		}
	}
	m.update(func() { l.snapshot = true })
	select {
	case m.merging <- struct{}{}:
		defer func() { <-m.merging }()
		return m.fetchSnapshot(ctx, l, db)
	default:
		return nil // another peer's came first, after which this one's log may do
	}
}

// awaitOtherLogs gives the other peers a moment to bring what one peer's log lacks, as it does after that peer has
// itself taken a snapshot. It reports whether any was worth waiting for.
func (m *mirror) awaitOtherLogs(ctx context.Context, l *link) (waited bool) {
	var target batch.Vector
	m.update(func() { l.trimmed, target = true, l.holds() })
	m.awaitFor(ctx, otherLogsWait, func() bool {
		hopeful := m.count(func(other *link) bool { return !other.trimmed && !other.stuck && m.lacks(other) }) > 1
		waited = waited || hopeful
		return !hopeful || vectorOf(m.db).Covers(target)
	})
	return waited || locked(m, func() bool { return vectorOf(m.db).Covers(target) })
}

// store has the store made if there is none. It gives nil if ctx ends first.
func (m *mirror) store(ctx context.Context) (db *database.Database) {
	m.await(ctx, func() bool {
		if db = m.db; db == nil && !m.wanted {
			m.wanted = true
			m.poke()
		}
		return db != nil
	})
	return db
}

// take waits for a turn, or goes on without it when impatient fires.
func take(ctx context.Context, turn chan struct{}, impatient <-chan time.Time) (release func(), _ error) {
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-impatient:
		return func() {}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (m *mirror) fetchLog(ctx context.Context, l *link, db *database.Database) error {
	release, err := take(ctx, m.fetching, time.After(patience))
	if err != nil {
		return err
	}
	defer release()
	// Only a wait for another peer is cut short. One for this node's own store is not, as a second fetch would add to it.
	m.applying.Lock()
	q := m.requestOf(l.node)
	q.Have = db.Vector()
	m.applying.Unlock()
	if locked(m, func() bool { return !l.connected || q.Have.Covers(l.holds()) }) {
		return nil
	}
	received := parts{spool.New(m.TempDir)}
	defer received.Close()
	err = m.transfer(ctx, l.node, q, func(next func() ([]byte, error)) error {
		for {
			part, err := next()
			if err == nil {
				err = received.add(part)
			}
			if err != nil {
				return err
			}
		}
	})
	if !errors.Is(err, io.EOF) {
		return err
	}
	m.applying.Lock()
	defer m.applying.Unlock()
	_, err = db.Apply(ctx, m.definition, received.all)
	return err
}

// definition implements database.Definitions.
func (m *mirror) definition(g tree.Generation) (*schema.Table, error) {
	view := m.Ledger.View()
	if def := view.TableOf(g); def != nil || view.Dropped(g) {
		return def, nil
	}
	return nil, pgerr.New(pgerr.UndefinedTable, "the ledger does not have the table of generation %s", g)
}

func (m *mirror) fetchSnapshot(ctx context.Context, l *link, db *database.Database) (err error) {
	q, started := m.requestOf(l.node), time.Now()
	q.Snapshot = true
	if q.Seen, err = db.Seen(ctx); err != nil {
		return err
	}
	err = m.transfer(ctx, l.node, q, func(next func() ([]byte, error)) error {
		_, err := db.Merge(ctx, m.definition, next, m.TempDir)
		return err
	})
	if err == nil {
		m.update(func() { l.snapshots++ })
		m.Log.Info("merged a replica's snapshot", "database", m.name, "peer", l.node.Name, "took", time.Since(started))
	}
	return err
}

// transfer lets read take the parts, once this node's ledger defines all that they name. After the last comes io.EOF.
func (m *mirror) transfer(ctx context.Context, node ledger.Node, q *request, read func(next func() ([]byte, error)) error) error {
	stream, err := call(ctx, m, node, fetchMethod, q)
	if err != nil {
		return err
	}
	defer stream.Close()
	receive := func(kind byte) ([]byte, error) {
		switch f, err := stream.Recv(); {
		case err != nil:
			return nil, err
		case (*f)[0] == kind:
			return (*f)[1:], nil
		case (*f)[0] == trimmedFrame:
			return nil, errTrimmed
		}
		return nil, errMalformed
	}
	digest, err := receive(ledgerFrame)
	if err == nil {
		err = m.Stores.CatchUp(ctx, node.Address(), ledger.Digest(digest))
	}
	if err != nil {
		return err
	}
	return read(func() ([]byte, error) { return receive(partFrame) })
}
