// Package node builds a node from its configuration, and starts and stops its services.
// Nothing in it is global, so one process can run a whole network.
package node

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tributary/gateway/command/schedule"
	"tributary/gateway/command/status"
	"tributary/gateway/command/variables"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/intake"
	"tributary/gateway/metrics"
	"tributary/gateway/mqtt"
	"tributary/gateway/opcua"
	"tributary/gateway/publisher"
	"tributary/gateway/session"
	"tributary/gossip"
	"tributary/internal/journal"
	"tributary/internal/memory"
	"tributary/internal/peer"
	"tributary/internal/release"
	"tributary/operator"
)

// Addresses are where a node listens. Peer is what other nodes join.
type Addresses struct{ PG, HTTP, Peer string }

// Node is a running node.
type Node struct {
	Addresses

	config  Config
	memory  *memory.Budget
	gateway *session.Gateway
	// operator and intake are nil on a node without that role.
	operator   *operator.Operator
	intake     *intake.Rules
	rejected   *rejected.Store
	security   peer.Security
	pool       *peer.Pool
	peers      *peer.Server
	gossip     *gossip.Gossip
	dictionary *variables.Dictionary
	// sink is where every door sends its data, and ends in ingest.
	sink       ingest.Sink
	ingest     *ingest.Path
	publisher  *publisher.Publisher // nil on a node without that role
	scheduler  *schedule.Scheduler
	messages   *mqtt.Clients
	opcua      *opcua.Clients
	serving    atomic.Bool
	draining   atomic.Bool
	httpFailed atomic.Bool
	started    time.Time
	journal    journal.Journal
	queries    *metrics.Queries
	doors      metrics.Doors
	processes  status.Processes

	drainers []drainer
	// stops undo the start, from the last to the first.
	stops    []func() error
	stopping sync.Once
	stopErr  error
}

// Start returns once the node has joined the peers that answer, run its script and begun to serve. ctx bounds only that.
func Start(ctx context.Context, config Config) (*Node, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	n := &Node{config: config, started: time.Now(), queries: metrics.NewQueries()}
	n.config.Log = slog.New(n.journal.Handler(config.Log.With("node", config.Name).Handler()))
	if err := n.start(ctx); err != nil {
		return nil, errors.Join(n.withRemedy(err), n.Stop())
	}
	n.serving.Store(true)
	n.config.Log.Info("serving", "pg", n.PG, "http", n.HTTP, "peer", n.Peer, "roles", config.Roles, "version", release.Number)
	return n, nil
}

// Log is the node's own, whose lines name it and go to its event log too.
func (n *Node) Log() *slog.Logger { return n.config.Log }

// Serve lasts until ctx ends and the node has drained, or until the network refuses the node.
func (n *Node) Serve(ctx context.Context, drainTimeout time.Duration) error {
	select {
	case <-ctx.Done():
		return n.Drain(drainTimeout)
	case err := <-n.gossip.Refused():
		return errors.Join(err, n.Stop())
	}
}

// Stop ends the clients' connections, leaves the network and frees the folder. It may be called twice.
func (n *Node) Stop() error {
	n.stopping.Do(func() {
		n.serving.Store(false)
		for _, stop := range slices.Backward(n.stops) {
			n.stopErr = errors.Join(n.stopErr, stop())
		}
	})
	return n.stopErr
}

func (n *Node) ready(ctx context.Context) bool {
	return n.serving.Load() && n.gossip.Ready(ctx) && !n.shutOut()
}

func (n *Node) atStop(stop func() error) { n.stops = append(n.stops, stop) }

// infallible adapts a stop that has no error to give.
func infallible(stop func()) func() error {
	return func() error {
		stop()
		return nil
	}
}
