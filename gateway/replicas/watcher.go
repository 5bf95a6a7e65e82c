// Package replicas chooses which operator of a cluster a gateway asks, and which it asks next.
//
// A gateway watches the operators of a cluster that has several, from the first time that it
// needs one. A cluster of one operator is never watched.
package replicas

import (
	"context"
	"slices"
	"sync"
	"time"

	"tributary/ledger"
	"tributary/operator/remote"
)

// firstWait is how long the first choice in a cluster waits to hear from its replicas.
const firstWait = 250 * time.Millisecond

// Watcher knows the state of replicas. A nil one knows nothing, and chooses in the ledger's order.
type Watcher struct {
	client remote.Client
	self   string

	alive   context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	watches map[identity]*watch
}

// identity tells a node from an earlier one of its name.
type identity struct {
	name, cluster, ip string
	port              int
}

func identityOf(n ledger.Node) identity { return identity{n.Name, n.Cluster, n.IP, n.Port} }

// NewWatcher makes the watcher of the node named self. It must be closed.
func NewWatcher(client remote.Client, self string) *Watcher {
	w := &Watcher{client: client, self: self, watches: map[identity]*watch{}}
	w.alive, w.stop = context.WithCancel(context.Background())
	return w
}

// Close stops all watching.
func (w *Watcher) Close() {
	w.mu.Lock()
	w.stop()
	w.mu.Unlock()
	w.running.Wait()
}

// Self is the name of the watcher's own node.
func (w *Watcher) Self() string {
	if w == nil {
		return ""
	}
	return w.self
}

// look gives what is known of each of the operators.
func (w *Watcher) look(operators []ledger.Node) []candidate {
	all := make([]candidate, len(operators))
	for i, node := range operators {
		all[i] = candidate{Node: node, watch: w.watchOf(node)}
	}
	for i := range all {
		if c := &all[i]; c.watch != nil {
			c.sight = c.watch.await()
		}
	}
	return all
}

func (w *Watcher) watchOf(node ledger.Node) *watch {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	id := identityOf(node)
	if known := w.watches[id]; known != nil || w.alive.Err() != nil {
		return known
	}
	started := newWatch(w.client, node)
	w.watches[id] = started
	w.running.Go(func() {
		started.run(w.alive)
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.watches, id)
	})
	return started
}

// isReplica reports whether a node is still one of several in its cluster.
func isReplica(view *ledger.View, node ledger.Node) bool {
	operators := view.Operators(node.Cluster)
	return len(operators) > 1 && slices.ContainsFunc(operators, func(n ledger.Node) bool { return identityOf(n) == identityOf(node) })
}

// Anywhere reports whether some cluster has several operators.
func Anywhere(view *ledger.View) bool {
	return slices.ContainsFunc(view.Clusters(), func(cluster string) bool { return len(view.Operators(cluster)) > 1 })
}
