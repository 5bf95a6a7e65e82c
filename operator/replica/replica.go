// Package replica keeps an operator's databases level with those of the other operators of its cluster.
//
// For each database and peer there is a link. Down it the peer sends a notice whenever its vector changes, which
// is both its acknowledgement and the news that there is something to fetch. A replica fetches only what it lacks,
// from the peer's log or else as a snapshot. Both ends spool a transfer, so that no store waits for the network,
// and no writer ever waits for a peer. A cluster of one operator runs nothing of this.
package replica

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tributary/internal/peer"
	"tributary/internal/state"
	"tributary/ledger"
	"tributary/operator/database"
)

// DefaultLogLimit is the most bytes of rows that a database's log keeps for replicas that are away.
const DefaultLogLimit = 1 << 30

// Stores is the operator, as the keeper of the databases.
type Stores interface {
	// Hold keeps one life of a database open. If create is set, it makes the store if there is none.
	Hold(ctx context.Context, name string, life int, create bool) (Held, error)
	// CatchUp makes sure that the ledger holds all that of the node at an address, which has that digest.
	CatchUp(ctx context.Context, address string, digest ledger.Digest) error
	// Tend brings a database's tables, and what the ledger says of them, in line with what has arrived.
	Tend(ctx context.Context, name string) error
}

// Held is a database that stays open until Release.
type Held struct {
	// DB is nil if there is no store, and Vanished then says that this node once made one.
	DB       *database.Database
	Vanished bool
	// Context ends when the database is wanted back.
	Context context.Context
	Release func()
}

// Config is what replication needs of its node.
type Config struct {
	Node   ledger.Node
	Ledger *ledger.Ledger
	Pool   *peer.Pool
	Stores Stores
	// DataDir is the node's folder, and TempDir where transfers are spooled.
	DataDir, TempDir string
	LogLimit         int64
	Log              *slog.Logger
}

// Replicator is one operator's part in its cluster.
type Replicator struct {
	Config
	records *state.File[records]
	// running ends all the goroutines, which work counts.
	running context.Context
	stop    context.CancelFunc
	work    sync.WaitGroup

	mu sync.Mutex
	// mirrors has one for each database of view, unless the operator is alone in its cluster.
	view    *ledger.View
	mirrors map[string]*mirror
}

// Open reads what the node remembers of its databases. Nothing runs until Start.
func Open(config Config) (_ *Replicator, err error) {
	r := &Replicator{Config: config, mirrors: map[string]*mirror{}}
	r.running, r.stop = context.WithCancel(context.Background())
	r.records, err = state.Open[records](filepath.Join(config.DataDir, RecordFile))
	return r, err
}

// Start follows the ledger until Close.
func (r *Replicator) Start() {
	follow := func() *ledger.View {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.follow()
	}
	view := follow()
	r.work.Go(func() {
		for {
			select {
			case <-view.Replaced():
				view = follow()
			case <-r.running.Done():
				return
			}
		}
	})
}

// Close stops all transfers, and gives the databases back.
func (r *Replicator) Close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.work.Wait()
}

// follow starts and stops mirrors as the ledger now requires. The caller holds mu.
func (r *Replicator) follow() *ledger.View {
	view := r.Ledger.View()
	if view == r.view || r.running.Err() != nil {
		return view
	}
	replicated := Replicated(view, r.Node)
	for name, m := range r.mirrors {
		if !replicated || !view.HasDatabase(name) || view.Life(name) != m.life {
			m.stop()
			delete(r.mirrors, name)
		}
	}
	for _, name := range view.Databases() {
		if replicated && r.mirrors[name] == nil {
			r.mirrors[name] = r.startMirror(view, name, r.view == nil)
		}
	}
	r.view = view
	return view
}

// mirror gives nil if the database is not replicated, as the ledger is at this moment.
func (r *Replicator) mirror(name string) *mirror {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.follow()
	return r.mirrors[name]
}

// all lists the mirrors by name.
func (r *Replicator) all() (list []*mirror) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range r.follow().Databases() {
		if m := r.mirrors[name]; m != nil {
			list = append(list, m)
		}
	}
	return list
}

// Moved says that a database's store was opened, or that it was disconnected.
func (r *Replicator) Moved(name string) {
	if m := r.mirror(name); m != nil {
		m.update(func() { m.trouble = nil })
		m.poke()
	}
}

// Replicated reports whether an operator's cluster has another.
func Replicated(view *ledger.View, self ledger.Node) bool {
	operators := view.Operators(self.Cluster)
	return len(operators) > 1 && slices.ContainsFunc(operators, func(n ledger.Node) bool { return n.Name == self.Name })
}

// Peers lists the other operators of the cluster.
func (r *Replicator) Peers() []ledger.Node { return r.peersIn(r.Ledger.View()) }

func (r *Replicator) peersIn(view *ledger.View) []ledger.Node {
	return slices.DeleteFunc(slices.Clone(view.Operators(r.Node.Cluster)), func(n ledger.Node) bool { return n.Name == r.Node.Name })
}

// The least and the most time before something that failed is tried again.
const (
	firstRetry = 20 * time.Millisecond
	lastRetry  = time.Second
)

// backoff is the next pause after a failure.
type backoff time.Duration

func (b *backoff) next() time.Duration {
	*b = backoff(min(max(2*time.Duration(*b), firstRetry), lastRetry))
	return time.Duration(*b)
}

// pause reports whether ctx outlasted it. A value on wake cuts it short.
func pause(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
