package operator

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/database"
	"tributary/operator/partition"
)

func (k keeper) Host(ctx context.Context, table *tree.TableRef, caller string) (bool, error) {
	if err := k.config.replicas.Ready(ctx, table.Database); err != nil {
		return false, err
	}
	view := k.config.Ledger.View()
	def := view.TableOf(table.Generation)
	if def == nil {
		return false, noTable(table.Name)
	}
	if def.Registered {
		return false, pgerr.New(pgerr.WrongObjectType, "table %q is a registered one, which another program makes", def.Name).WithHint("Use register table.")
	}
	h, err := k.databases.create(ctx, def.Database)
	if err != nil {
		return false, err
	}
	return !k.config.hosts(view, def.Generation), h.use(ctx, func(ctx context.Context) error {
		release, err := h.keepHosted(ctx, database.Change{Table: def}, caller)
		if err == nil {
			release()
		}
		return err
	})
}

// keepHosted has the cluster host the table of a change, and go on hosting it until release.
func (h *handle) keepHosted(ctx context.Context, c database.Change, caller string) (release func(), err error) {
	state := h.table(c.Table.Generation)
	if err := state.hosting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	release = func() { state.hosting.Release(1) }
	if c.Removed != nil && state.discarded.Load() && !h.stores(c.Table.Generation) {
		err = pgerr.New(pgerr.SerializationFailure, "could not serialize access due to a concurrent drop of table %q", c.Table.Name)
	} else {
		err = h.host(ctx, c.Table, caller)
	}
	// Duplicates that keep a new key from being built can still be deleted.
	if err != nil && (c.Added != nil || !pgerr.Is(err, pgerr.UniqueViolation)) {
		release()
		return nil, err
	}
	return release, nil
}

func (k keeper) Unhost(ctx context.Context, table *tree.TableRef, caller string) (was bool, err error) {
	if err := k.config.replicas.Ready(ctx, table.Database); err != nil {
		return false, err
	}
	c := &k.config
	def := c.Ledger.View().TableOf(table.Generation)
	if def == nil {
		return false, noTable(table.Name)
	}
	find := k.databases.find
	if c.hosts(c.Ledger.View(), def.Generation) {
		find = k.databases.remake // a cluster that has lost its store can still give the table up
	}
	h, err := find(ctx, def.Database)
	if h == nil || err != nil {
		return false, err
	}
	err = h.use(ctx, func(ctx context.Context) error {
		switch {
		case c.replicated() && !def.Registered:
			was, err = h.unhostReplicated(ctx, def, caller)
		case c.replicated() && !h.stores(def.Generation) && c.hosts(c.Ledger.View(), def.Generation):
			err = c.absent(table)
		default:
			was, err = h.unhost(ctx, def, caller)
		}
		return err
	})
	return was, err
}

// unhost goes in steps that each leave a sound state for a crash: the rows go while the table is hosted, so that
// they cannot come back with a later write, and the empty table goes once nothing says that it is here.
func (h *handle) unhost(ctx context.Context, def *schema.Table, caller string) (was bool, err error) {
	c, g, state := h.config, def.Generation, h.table(def.Generation)
	if err := state.hosting.Acquire(ctx, alone); err != nil {
		return false, err
	}
	defer state.hosting.Release(alone)
	if err := h.defining.take(ctx); err != nil {
		return false, err
	}
	defer h.defining.give()
	if !h.stores(g) && !c.hosts(c.Ledger.View(), g) {
		return false, nil
	}
	if !def.Registered { // whose rows are another program's, and stay
		if err := h.db.Empty(ctx, g); err != nil {
			return false, err
		}
	}
	state.discarded.Store(true)
	state.announced.Store(false)
	state.level.Store(nil)
	ctx = context.WithoutCancel(ctx)
	if err := c.publish(ctx, caller, ledger.Unhost(def, c.Node.Cluster)); err != nil {
		return true, pgerr.From(err).WithDetail("The rows have gone, but the cluster still hosts the table.")
	}
	if err := h.db.Discard(ctx, g); err != nil {
		c.Log.Warn("a dropped table is left empty in the store", "database", def.Database, "table", def.Name, "error", err)
	}
	return true, nil
}

func (k keeper) DropPartitions(ctx context.Context, table *tree.TableRef, keys []partition.Key) (names []string, err error) {
	err = k.remove(ctx, table.Database, func(ctx context.Context, db *database.Database) error {
		names, err = db.DropPartitions(ctx, table.Generation, keys)
		return err
	})
	return names, err
}
