package replica

import (
	"context"
	"slices"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
)

// link is what a mirror knows of one peer. The mirror's mu guards it.
type link struct {
	node ledger.Node
	stop context.CancelFunc

	connected bool
	// These are the peer's first notice, the first in which it was level, and the last. They are nil until then.
	first, firstLevel, latest *notice
	// met says that this replica holds all of first.
	met bool
	// target is what the peer held at targetSince, when this replica last reached such a target.
	target      batch.Vector
	targetSince time.Time
	// trimmed says that the peer's log cannot serve this fetch, snapshot that it takes one, and stuck that the last failed.
	trimmed, snapshot, stuck bool
	snapshots                int64
	// failure is the last, even if all has gone well since.
	failure  error
	failedAt time.Time
}

// holds is what the peer has acknowledged.
func (l *link) holds() batch.Vector {
	if l.latest == nil {
		return nil
	}
	return l.latest.Vector
}

// relink has one link for each peer in view, whose goroutines end with ctx.
func (m *mirror) relink(ctx context.Context, view *ledger.View, work *sync.WaitGroup) {
	peers := m.peersIn(view)
	m.update(func() {
		for name, l := range m.links {
			if !slices.ContainsFunc(peers, func(n ledger.Node) bool { return n.Name == name && n.Address() == l.node.Address() }) {
				l.stop()
				delete(m.links, name)
			}
		}
		for _, node := range peers {
			if m.links[node.Name] == nil {
				ctx, stop := context.WithCancel(ctx)
				l := &link{node: node, stop: stop}
				m.links[node.Name] = l
				work.Go(func() { m.watch(ctx, l) })
				work.Go(func() { m.pull(ctx, l) })
			}
		}
	})
}

// watch takes the peer's notices, and calls again whenever they end.
func (m *mirror) watch(ctx context.Context, l *link) {
	for retry := backoff(0); ; {
		err := m.listen(ctx, l)
		if ctx.Err() != nil {
			return
		}
		var was bool
		m.update(func() { was, l.connected, l.failure, l.failedAt = l.connected, false, err, time.Now() })
		if was {
			retry = 0
			m.Log.Info("lost the link to a replica", "database", m.name, "peer", l.node.Name, "error", err)
		}
		if !pause(ctx, retry.next(), nil) {
			return
		}
	}
}

func (m *mirror) listen(ctx context.Context, l *link) error {
	stream, err := call(ctx, m, l.node, watchMethod, m.requestOf(l.node))
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		n, err := stream.Recv()
		if err != nil {
			return err
		}
		m.update(func() {
			if !l.connected {
				l.target = nil
			}
			if l.connected, l.latest = true, n; !l.met && (l.first == nil || !n.Vector.Covers(l.first.Vector)) {
				l.first = n // a peer that has lost its store must not leave a goal that nobody can reach
			}
			if n.Level && (l.firstLevel == nil || !n.Vector.Covers(l.firstLevel.Vector)) {
				l.firstLevel = n
			} else if !n.Level {
				l.firstLevel = nil
			}
		})
	}
}

// call opens a stream whose caller sends one request.
func call[Reply any](ctx context.Context, m *mirror, node ledger.Node, method peer.Stream[request, Reply], q *request) (*peer.ClientStream[request, Reply], error) {
	stream, err := method.Open(ctx, m.Pool, node.Address())
	if err == nil {
		_ = stream.Send(q) // Recv gives the reason if it failed
	}
	return stream, err
}

// pull fetches whenever the peer has something that this replica lacks.
func (m *mirror) pull(ctx context.Context, l *link) {
	var retry backoff
	for m.await(ctx, func() bool { return m.lacks(l) }) && ctx.Err() == nil {
		err := m.fetch(ctx, l)
		if ctx.Err() != nil {
			return
		}
		var repeated bool
		m.update(func() {
			repeated, l.stuck, l.trimmed, l.snapshot = l.stuck, err != nil, false, false
			if err != nil {
				l.failure, l.failedAt = err, time.Now()
			}
		})
		if err == nil {
			retry = 0
			continue
		}
		if !repeated && !peer.IsUnreachable(err) && !pgerr.Is(err, pgerr.CannotConnectNow) {
			m.Log.Warn("could not take batches from a replica", "database", m.name, "peer", l.node.Name, "error", err)
		}
		pause(ctx, retry.next(), nil)
	}
}

// lacks reports whether there is something to fetch from a peer. The caller holds mu.
func (m *mirror) lacks(l *link) bool { return l.connected && !vectorOf(m.db).Covers(l.holds()) }
