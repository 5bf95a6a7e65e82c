package session

import (
	"context"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/catalog"
	"tributary/gateway/command"
	"tributary/gateway/settings"
)

// ErrTerminated is why a session ends that its node or another session has ended.
var ErrTerminated = pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")

var errSignal = pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot signal a session in a request that may change nothing")

// Connection is a session's link to its client. Any goroutine may use it.
type Connection interface {
	Address() netip.AddrPort
	// Cancel stops the present statement, if there is one.
	Cancel()
	// Terminate makes the connection end with ErrTerminated. It does not wait.
	Terminate()
}

// shownQuery is the most bytes of a statement that pg_stat_activity shows.
const shownQuery = 1023

var restingStates = map[Status]string{Idle: "idle", InBlock: "idle in transaction", Failed: "idle in transaction (aborted)"}

// backend is a session as the node's other sessions see it.
type backend struct {
	connection Connection
	settings   *settings.Settings
	// ended is closed once the session has rolled back.
	ended chan struct{}

	mu    sync.Mutex
	shown catalog.Backend
}

// backends holds, by process ID, those of a node's sessions that have a connection.
type backends struct {
	mu   sync.Mutex
	byID map[int32]*backend
}

// add lists a backend until remove is called.
func (all *backends) add(b *backend) (remove func()) {
	if b.connection == nil {
		return func() {}
	}
	id := b.shown.ProcessID
	b.shown.Client = b.connection.Address()
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byID == nil {
		all.byID = map[int32]*backend{}
	}
	all.byID[id] = b
	return sync.OnceFunc(func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.byID, id)
		close(b.ended)
	})
}

func (all *backends) find(id int32) *backend {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byID[id]
}

func (all *backends) list() (list []catalog.Backend) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(all.byID)) {
		b := all.byID[id]
		b.mu.Lock()
		shown := b.shown
		b.mu.Unlock()
		shown.Application, _ = b.settings.Current().Get("application_name")
		list = append(list, shown)
	}
	return list
}

// work shows that the session has turned to a statement.
func (s *Session) work(text string) {
	if len(text) > shownQuery {
		text = strings.Clone(text[:shownQuery])
	}
	b, now := s.backend, s.gateway.Now().UnixMicro()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shown.State, b.shown.Waiting, b.shown.Query = "active", false, command.Masked(strings.ToValidUTF8(text, ""))
	b.shown.QueryStart, b.shown.StateChanged = now, now
}

// Rest notes that the session has answered all that its client has asked.
func (s *Session) Rest() {
	b := s.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shown.State, b.shown.Waiting, b.shown.StateChanged = restingStates[s.Status()], true, s.gateway.Now().UnixMicro()
}

// setTransaction begins a transaction, or with nil ends one.
func (s *Session) setTransaction(tx *transaction) {
	s.tx = tx
	b := s.backend
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case tx == nil:
		b.shown.TransactionStart = 0
	case b.shown.Waiting:
		b.shown.TransactionStart = tx.start
	default:
		b.shown.TransactionStart = b.shown.QueryStart
	}
}

func (i identity) Cancel(processID int32) (bool, error) {
	if i.harmless {
		return false, errSignal
	}
	if processID == i.processID {
		return false, pgerr.From(context.Canceled)
	}
	b := i.gateway.backends.find(processID)
	if b == nil {
		return false, nil
	}
	if err := i.maySignal(b, "cancel superuser query", "query is being canceled"); err != nil {
		return false, err
	}
	b.connection.Cancel()
	return true, nil
}

func (i identity) Terminate(ctx context.Context, processID int32, wait time.Duration) (bool, error) {
	if i.harmless {
		return false, errSignal
	}
	b := i.gateway.backends.find(processID)
	if b == nil {
		return false, nil
	}
	if err := i.maySignal(b, "terminate superuser process", "process is being terminated"); err != nil {
		return false, err
	}
	b.connection.Terminate()
	if processID == i.processID {
		return false, ErrTerminated
	}
	if wait == 0 {
		return true, nil
	}
	select {
	case <-b.ended:
		return true, nil
	case <-time.After(wait):
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}
