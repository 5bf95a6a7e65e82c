package operator

import (
	"context"
	"errors"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/remote"
	"tributary/operator/replica"
)

// Replicas is the operator's part in its cluster.
func (o *Operator) Replicas() *replica.Replicator { return o.config.replicas }

// replicated reports whether the cluster has another operator.
func (c *Config) replicated() bool { return replica.Replicated(c.Ledger.View(), c.Node) }

// stores implements replica.Stores.
type stores struct{ *Operator }

func (s stores) Hold(ctx context.Context, name string, life int, create bool) (held replica.Held, err error) {
	open := s.databases.find
	if create {
		open = s.databases.remake
	}
	h, err := open(ctx, name)
	switch {
	case err != nil:
		return held, err
	case s.config.Ledger.View().Life(name) != life:
		return held, noDatabase(name)
	case h == nil:
		return replica.Held{Vanished: s.databases.entry(name).Life == life, Context: ctx, Release: func() {}}, nil
	}
	held.DB = h.db
	held.Context, held.Release, err = h.enter(ctx)
	return held, err
}

func (s stores) Tend(ctx context.Context, name string) error {
	h, err := s.databases.find(ctx, name)
	if h == nil {
		return err
	}
	c := &s.config
	err = h.levelAll(ctx)
	// A table that has no rows yet is made all the same, so that it is not missed once this replica is the last.
	for _, def := range s.databases.hosted(name) {
		if !def.Registered && !h.stores(def.Generation) && c.replicas.Awaits(name, def.Generation) {
			err = errors.Join(err, h.level(ctx, def.Generation, true))
		}
	}
	for _, def := range h.db.Tables() {
		if !def.Registered && !c.hosts(c.Ledger.View(), def.Generation) {
			err = errors.Join(err, h.hostSurvivors(ctx, def))
		}
	}
	return err
}

// hostSurvivors has the cluster host a table again if it has rows that the replica which dropped it had not seen.
func (h *handle) hostSurvivors(ctx context.Context, def *schema.Table) error {
	// The ledger may have brought the drop before the batch that removes the rows has come.
	if found, err := h.hasRows(ctx, def); !found || !h.config.replicas.Settle(ctx, def.Database) {
		return err
	}
	if found, err := h.hasRows(ctx, def); !found {
		return err
	}
	return h.rehost(ctx, def.Generation)
}

func (h *handle) hasRows(ctx context.Context, def *schema.Table) (bool, error) {
	snapshot, release, err := h.snapshot(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	for _, segment := range snapshot.Segments(def.Generation) {
		if n, err := countRows(def, snapshot, segment); n > 0 || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

// unhostReplicated removes the rows that this replica has seen, and has the cluster give the table up unless others
// are left. The empty table stays in each store, as rows may be on their way to it.
func (h *handle) unhostReplicated(ctx context.Context, def *schema.Table, caller string) (was bool, err error) {
	c, g := h.config, def.Generation
	if !c.hosts(c.Ledger.View(), g) {
		return false, nil
	}
	c.replicas.Settle(ctx, def.Database)
	if err := h.level(ctx, g, true); err != nil {
		return false, err
	}
	if err := h.db.Empty(ctx, g); err != nil {
		return false, err
	}
	ctx = context.WithoutCancel(ctx)
	c.replicas.Spread(ctx, def.Database, h.db.Vector())
	c.replicas.Settle(ctx, def.Database)
	state := h.table(g)
	if err := state.hosting.Acquire(ctx, alone); err != nil {
		return true, err
	}
	defer state.hosting.Release(alone)
	survivors, err := h.hasRows(ctx, def)
	if err == nil && !survivors {
		state.announced.Store(false)
		err = c.publish(ctx, caller, ledger.Unhost(def, c.Node.Cluster))
	}
	if err != nil {
		return true, pgerr.New(pgerr.TransactionResolutionUnknown, "the rows of table %q have gone, but the cluster may still host it: %s", def.Name, pgerr.From(err).Message)
	}
	return true, nil
}

// absent is the error for a table that the cluster hosts and the store lacks, or nil if it only has no rows here yet.
func (c *Config) absent(t *tree.TableRef) error {
	def := c.Ledger.View().TableOf(t.Generation)
	switch {
	case def == nil || !c.replicated():
	case def.Registered:
		return remote.AskAnother(c.Node.Cluster, c.Node.Name, fmt.Sprintf("does not have the registered table %q", t.Name))
	case c.replicas.Awaits(t.Database, t.Generation):
		return nil
	}
	return c.missing(t)
}
