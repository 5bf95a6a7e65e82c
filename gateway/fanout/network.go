// Package fanout runs plans: it asks the clusters in parallel, and merges what they
// send in the engine.
//
// A statement has one conversation with each operator, and so reads one snapshot of
// it. A conversation carries one result at a time, so every fetch but the last is
// spooled; the last streams, with back-pressure, if the final query reads it once.
// A transaction keeps the conversations on which it has written. What is read on
// those is always spooled, so that an open portal never blocks the next statement.
package fanout

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/internal/engine"
	"tributary/internal/spool"
	"tributary/ledger"
	"tributary/operator/remote"
)

// Network is a node's means to run plans.
type Network struct {
	Operators remote.Client
	Engine    *engine.Engine
	TempDir   string

	sizes sizes
}

// NewSpool makes a spool that overflows into the node's folder.
func (n *Network) NewSpool() *spool.Spool { return spool.New(n.TempDir) }

// OperatorOf chooses who answers for a cluster. Operators do not replicate, so only the first holds its rows.
func OperatorOf(view *ledger.View, cluster string) (ledger.Node, error) {
	operators := view.Operators(cluster)
	if len(operators) == 0 {
		return ledger.Node{}, pgerr.New(pgerr.CannotConnectNow, "cluster %q is unreachable: it has no operator", cluster)
	}
	return operators[0], nil
}

// Level has each of the clusters bring a table level with this node's ledger. It waits for them all.
func (n *Network) Level(ctx context.Context, table *tree.TableRef, clusters []string) error {
	view := n.Operators.Ledger.View()
	var group errgroup.Group
	for _, cluster := range clusters {
		group.Go(guarded(func() error {
			operator, err := OperatorOf(view, cluster)
			if err != nil {
				return err
			}
			return n.Operators.Level(ctx, operator, table)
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
