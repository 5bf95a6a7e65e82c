package operator

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tributary/internal/ceiling"
	"tributary/operator/remote"
)

const shuttingDown = "is shutting down"

// workload is what the conversations have under way.
type workload struct {
	// answering counts the requests, and holding the conversations that are within a statement or have writes to commit.
	answering, holding atomic.Int64
	// own is nil until Drain, and then the peer address of this node's gateway.
	own atomic.Pointer[string]
	// heard is the Unix nanosecond of the last answer to one that is holding, or else of the first Drain.
	heard atomic.Int64
}

// Drain sends other nodes' new statements to other replicas, and reports whether those that have begun are through.
// It is called again and again. The node's own gateway, which has the peer address own, is still served.
func (o *Operator) Drain(own string) (done bool) {
	w := &o.workload
	if w.own.CompareAndSwap(nil, &own) {
		w.heard.Store(time.Now().UnixNano())
	}
	return w.answering.Load() == 0 && (w.holding.Load() == 0 || time.Since(time.Unix(0, w.heard.Load())) > ceiling.DrainSilence)
}

// HandOver ends the conversations, and waits a while for the replicas that are connected to hold all that this one does.
func (o *Operator) HandOver() {
	o.stop(o.config.stopping())
	var spreading sync.WaitGroup
	for _, name := range o.config.Ledger.View().Databases() {
		spreading.Go(func() { o.config.replicas.Spread(context.Background(), name, o.config.replicas.Vector(name)) })
	}
	spreading.Wait()
}

// status is what the gateways that watch this replica are told.
func (o *Operator) status() remote.Status {
	s := o.config.replicas.Status()
	if o.workload.own.Load() != nil {
		s.Unready = shuttingDown
	}
	return s
}

// turnAway refuses a request that would give a draining operator new work. One of a transaction that has written here is not new.
func (s *session) turnAway(request *remote.Request) error {
	own, node := s.operator.workload.own.Load(), s.operator.config.Node
	if own == nil || *own == request.Caller || request.Statement == nil || s.transaction.savepoint() != 0 {
		return nil
	}
	return remote.AskAnother(node.Cluster, node.Name, shuttingDown)
}

// account brings the session's part in the workload up to date.
func (s *session) account() {
	w, holds := &s.operator.workload, s.statement != nil || s.transaction.savepoint() != 0
	switch {
	case holds && !s.holds:
		w.holding.Add(1)
	case s.holds && !holds:
		w.holding.Add(-1)
	}
	if s.holds = holds; holds && w.own.Load() != nil {
		w.heard.Store(time.Now().UnixNano())
	}
}
