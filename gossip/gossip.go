// Package gossip knows which nodes are alive, brings their ledgers level, and publishes through the master if there is one.
//
// memberlist detects failures and spreads each ledger's digest; entries travel
// over peer calls. memberlist forgets a dead node and never heals a long split,
// so every node keeps calling the addresses that it was given and those in its
// ledger, which is thus also its list of saved peers.
//
// To memberlist each process is a new member. A node can therefore restart on
// another address at once, and a name is taken only if its holder answers.
package gossip

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/memberlist"

	"tributary/internal/peer"
	"tributary/ledger"
)

// maxNameBytes leaves room for two names in each of memberlist's packets.
const maxNameBytes = 255

// leaveBound is how long Stop waits for word of it to go out.
const leaveBound = 300 * time.Millisecond

// Config is what gossip needs of its node. The caller closes these after Stop.
type Config struct {
	// Node is registered in the ledger, with Server's address, and kept so.
	Node   ledger.Node
	Join   []string
	Ledger *ledger.Ledger
	Server *peer.Server
	Pool   *peer.Pool
	// Log is slog's default if nil.
	Log *slog.Logger
	// Pace is the time between probes, which all other timing follows. It is a second if zero.
	Pace time.Duration

	// transport is Server's if nil.
	transport memberlist.Transport
}

// Gossip is one node's part in the network.
type Gossip struct {
	config  Config
	self    identity
	settled atomic.Bool
	members members
	absent  absentees
	list    *memberlist.Memberlist
	rumours *memberlist.TransmitLimitedQueue

	witnesses witnesses
	// turn is held, on a master, for the node that is publishing.
	turn chan struct{}

	refused chan error
	// running counts the goroutines that spawn started. They stop when ctx ends.
	spawning sync.Mutex
	running  sync.WaitGroup
	ctx      context.Context
	cancel   context.CancelFunc
	stop     sync.Once
}

// Start joins whichever peers answer, levels the ledger with them, and registers the node. It
// succeeds if none answers, and fails if a live node has this one's name. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Gossip, error) {
	if name := config.Node.Name; name == "" || len(name) > maxNameBytes {
		return nil, fmt.Errorf("a node's name must have 1 to %d bytes, and %q has %d", maxNameBytes, name, len(name))
	}
	for _, address := range config.Join {
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
			return nil, fmt.Errorf("the address to join, %q, is not host:port", address)
		}
	}
	config.Log, config.Pace = cmp.Or(config.Log, slog.Default()), cmp.Or(config.Pace, time.Second)
	config.Node.IP, config.Node.Port = config.Server.HostPort()
	g := &Gossip{config: config, refused: make(chan error, 1), turn: make(chan struct{}, 1)}
	g.witnesses.self, g.witnesses.heads = config.Node.Name, ledger.Heads{}
	g.self = identity{Name: config.Node.Name, Instance: rand.Text()[:instanceLength], Address: config.Server.Address(), Started: time.Now().UnixMicro()}
	g.members.byInstance, g.absent.byAddress = map[string]*member{}, map[string]*absentee{}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	if err := g.createList(); err != nil {
		g.cancel()
		return nil, fmt.Errorf("starting gossip: %w", err)
	}
	if err := g.enter(ctx); err != nil {
		g.Stop()
		return nil, err
	}
	g.spawn(g.spreadDigests)
	g.spawn(func() { g.every(config.Pace/4, g.rejoin) })
	g.spawn(func() { g.every(2*config.Pace, g.repair) })
	g.spawn(g.stayRegistered)
	return g, nil
}

func (g *Gossip) enter(ctx context.Context) error {
	g.config.Server.AnswerTo(g.self.Name)
	exchange.Handle(g.config.Server, g.answerExchange)
	hello.Handle(g.config.Server, g.answerHello)
	takeTurn.Handle(g.config.Server, g.answerTurn)
	g.meet(ctx, g.wanted())
	select {
	case err := <-g.refused:
		return err
	default:
	}
	if err := cmp.Or(ctx.Err(), g.register()); err != nil {
		return err
	}
	g.settled.Store(true)
	g.seal()
	// A member that has not answered by now would only be waited for again.
	return g.levelAll(ctx, func(m *member) bool { return m.answered() && g.behind(m) })
}

// Stop tells the other nodes that this one is leaving, and ends its goroutines.
func (g *Gossip) Stop() {
	g.stop.Do(func() {
		g.halt()
		if err := errors.Join(g.list.Leave(leaveBound), g.list.Shutdown()); err != nil {
			g.config.Log.Debug("left without telling every node", "error", err)
		}
		g.running.Wait()
	})
}

// Refused gives an error if a node that has a better right to this one's name turns
// up after Start, as when a split heals, or if this one is retired. Gossip has then ceased, and the node must stop.
func (g *Gossip) Refused() <-chan error { return g.refused }

// Running reports false once gossip has ceased.
func (g *Gossip) Running() bool { return g.ctx.Err() == nil }

func (g *Gossip) halt() {
	g.spawning.Lock()
	defer g.spawning.Unlock()
	g.cancel()
}

// spawn runs work in the background, and reports false if gossip has ceased.
func (g *Gossip) spawn(work func()) bool {
	g.spawning.Lock()
	defer g.spawning.Unlock()
	if g.ctx.Err() != nil {
		return false
	}
	g.running.Go(work)
	return true
}

// await runs work in the background for each item. It returns when all are done, the bound
// has passed or ctx has ended, and lists the items whose work is still going on.
func await[T comparable](ctx context.Context, g *Gossip, bound time.Duration, items []T, work func(T)) map[T]bool {
	if len(items) == 0 {
		return nil
	}
	pending, done := map[T]bool{}, make(chan T, len(items))
	for _, item := range items {
		if g.spawn(func() { work(item); done <- item }) {
			pending[item] = true
		}
	}
	ctx, cancel := context.WithTimeout(ctx, bound)
	defer cancel()
	for len(pending) > 0 && ctx.Err() == nil {
		select {
		case item := <-done:
			delete(pending, item)
		case <-ctx.Done():
		}
	}
	return pending
}

func (g *Gossip) every(interval time.Duration, work func()) {
	for g.sleep(interval) {
		work()
	}
}

// sleep reports false if gossip has ceased.
func (g *Gossip) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-g.ctx.Done():
		return false
	}
}
