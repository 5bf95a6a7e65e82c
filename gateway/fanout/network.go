// Package fanout runs plans: it asks the clusters in parallel, and merges what they
// send in the engine.
//
// A statement has one conversation with each operator, and so reads one snapshot of
// it. A conversation carries one result at a time, so every fetch but the last is
// spooled; the last streams, with back-pressure, if the final query reads it once.
// A transaction keeps the conversations on which it has written. What is read on
// those is always spooled, so that an open portal never blocks the next statement.
//
// When a replica fails a statement before the client has had a row, the whole plan runs again without that replica.
package fanout

import (
	"context"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Network is a node's means to run plans.
type Network struct {
	Operators remote.Client
	Replicas  *replicas.Watcher
	Engine    *engine.Engine
	TempDir   string
	// Inserted counts the rows of the INSERT and COPY statements that have been committed.
	Inserted atomic.Int64

	sizes sizes
}

// NewSpool makes a spool that overflows into the node's folder.
func (n *Network) NewSpool() *spool.Spool { return spool.New(n.TempDir) }

// Level has each of the clusters bring a table level with this node's ledger. It waits for them all,
// but not for replicas that are away, which follow the ledger by themselves.
func (n *Network) Level(ctx context.Context, table *tree.TableRef, clusters []string) error {
	view := n.Operators.Ledger.View()
	var group errgroup.Group
	for _, cluster := range clusters {
		group.Go(guarded(func() error {
			return n.Replicas.All(ctx, n.Operators, view, cluster, func(client remote.Client, operator ledger.Node) error {
				return client.Level(ctx, operator, table)
			})
		}))
	}
	return group.Wait()
}

// guarded keeps a panic on a goroutine of its own from ending the process.
func guarded(work func() error) func() error {
	return func() (err error) {
		defer pgerr.Recover(&err)
		return work()
	}
}

// AddDetail adds a sentence to an error's DETAIL.
func AddDetail(err error, sentence string) error {
	e := pgerr.From(err)
	return e.WithDetail("%s", strings.TrimSpace(e.Detail+" "+sentence))
}
