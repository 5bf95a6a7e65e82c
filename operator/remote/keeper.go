package remote

import (
	"context"
	"errors"

	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/partition"
)

// Keeper is an operator as the commands that look after its tables see it.
type Keeper interface {
	// CatchUp makes sure that its ledger holds all that of the node at an address, which has that digest.
	CatchUp(ctx context.Context, caller string, digest ledger.Digest) error
	Inventory(ctx context.Context, s Survey) Inventory
	// Host makes a table in the store and has the cluster host it. It reports whether that was needed.
	Host(ctx context.Context, table *tree.TableRef, caller string) (bool, error)
	// Unhost removes a table from the store, and the cluster from its hosts. It reports whether there was anything to remove.
	Unhost(ctx context.Context, table *tree.TableRef, caller string) (bool, error)
	// DropPartitions gives the names of those that were there.
	DropPartitions(ctx context.Context, table *tree.TableRef, keys []partition.Key) ([]string, error)
	// DropConflicts removes a table's rows that are set aside, and counts them.
	DropConflicts(ctx context.Context, table *tree.TableRef) (int64, error)
}

// errand is a request of a Keeper.
type errand struct {
	Caller     string          `json:"caller"`
	Digest     ledger.Digest   `json:"digest"`
	Survey     Survey          `json:"survey,omitzero"`
	Table      tree.TableRef   `json:"table,omitzero"`
	Partitions []partition.Key `json:"partitions,omitempty"`
}

const (
	inventory      peer.Unary[errand, Inventory] = "Operator/Inventory"
	host           peer.Unary[errand, bool]      = "Operator/Host"
	unhost         peer.Unary[errand, bool]      = "Operator/Unhost"
	dropPartitions peer.Unary[errand, []string]  = "Operator/DropPartitions"
	dropConflicts  peer.Unary[errand, int64]     = "Operator/DropConflicts"
)

// ServeKeeper answers for k on a peer port.
func ServeKeeper(server *peer.Server, k Keeper) {
	serveErrand(server, k, inventory, func(ctx context.Context, e *errand) (Inventory, error) { return k.Inventory(ctx, e.Survey), nil })
	serveErrand(server, k, host, func(ctx context.Context, e *errand) (bool, error) { return k.Host(ctx, &e.Table, e.Caller) })
	serveErrand(server, k, unhost, func(ctx context.Context, e *errand) (bool, error) { return k.Unhost(ctx, &e.Table, e.Caller) })
	serveErrand(server, k, dropConflicts, func(ctx context.Context, e *errand) (int64, error) { return k.DropConflicts(ctx, &e.Table) })
	serveErrand(server, k, dropPartitions, func(ctx context.Context, e *errand) ([]string, error) {
		return k.DropPartitions(ctx, &e.Table, e.Partitions)
	})
}

func serveErrand[Reply any](server *peer.Server, k Keeper, method peer.Unary[errand, Reply], run func(context.Context, *errand) (Reply, error)) {
	method.Handle(server, func(ctx context.Context, e *errand) (_ *Reply, err error) {
		defer pgerr.Recover(&err)
		if err := k.CatchUp(ctx, e.Caller, e.Digest); err != nil {
			return nil, err
		}
		reply, err := run(ctx, e)
		return &reply, err
	})
}

// sendErrand fails as a conversation does: with 57P03, or with 08007 if the operator may have made a change.
func sendErrand[Reply any](ctx context.Context, c Client, operator ledger.Node, method peer.Unary[errand, Reply], e errand, changes bool) (none Reply, _ error) {
	e.Caller, e.Digest = c.Address, c.Ledger.View().Digest()
	call, end := context.WithCancel(ctx)
	defer end()
	defer context.AfterFunc(c.lifetime(), end)()
	reply, err := method.Call(peer.To(call, operator.Name), c.Pool, operator.Address(), &e)
	if cause := context.Cause(c.lifetime()); err != nil && cause != nil {
		err = &peer.Unreachable{Address: operator.Address(), Sent: true, Cause: cause}
	}
	if unreachable, ok := errors.AsType[*peer.Unreachable](err); ok {
		return none, lost(operator, unreachable, changes)
	}
	if err != nil {
		return none, err
	}
	return *reply, nil
}

// Host is Keeper's.
func (c Client) Host(ctx context.Context, operator ledger.Node, table *tree.TableRef) (bool, error) {
	return sendErrand(ctx, c, operator, host, errand{Table: *table}, true)
}

// Unhost is Keeper's.
func (c Client) Unhost(ctx context.Context, operator ledger.Node, table *tree.TableRef) (bool, error) {
	return sendErrand(ctx, c, operator, unhost, errand{Table: *table}, true)
}

// DropPartitions is Keeper's.
func (c Client) DropPartitions(ctx context.Context, operator ledger.Node, table *tree.TableRef, keys []partition.Key) ([]string, error) {
	return sendErrand(ctx, c, operator, dropPartitions, errand{Table: *table, Partitions: keys}, true)
}

// DropConflicts is Keeper's.
func (c Client) DropConflicts(ctx context.Context, operator ledger.Node, table *tree.TableRef) (int64, error) {
	return sendErrand(ctx, c, operator, dropConflicts, errand{Table: *table}, true)
}
