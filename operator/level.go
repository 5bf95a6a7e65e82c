package operator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
)

// levelAll brings every stored table level with the ledger. One that fails holds up no other.
func (h *handle) levelAll(ctx context.Context) (err error) {
	for _, stored := range h.db.Tables() {
		err = errors.Join(err, h.level(ctx, stored.Generation, false))
	}
	return err
}

// level makes a table's physical form follow the ledger, which may mean dropping it. It creates one only if asked to.
func (h *handle) level(ctx context.Context, g tree.Generation, create bool) error {
	if def := h.config.Ledger.View().TableOf(g); def != nil && def == h.table(g).level.Load() {
		return nil
	}
	return h.use(ctx, func(ctx context.Context) error {
		if err := h.defining.take(ctx); err != nil {
			return err
		}
		defer h.defining.give()
		view := h.config.Ledger.View()
		// A dropped table goes first, as it may hold the name.
		if err := h.dropTables(ctx, view); err != nil {
			return err
		}
		def := view.TableOf(g)
		if def == nil || !create && !h.stores(g) {
			return nil
		}
		err := h.db.Define(ctx, def)
		if err == nil {
			h.table(g).level.Store(def)
		}
		return err
	})
}

func (h *handle) stores(g tree.Generation) bool {
	return slices.ContainsFunc(h.db.Tables(), func(t *schema.Table) bool { return t.Generation == g })
}

func (h *handle) dropTables(ctx context.Context, view *ledger.View) error {
	for _, stored := range h.db.Tables() {
		if g := stored.Generation; view.Dropped(g) {
			if err := h.db.Drop(ctx, g); err != nil {
				return err
			}
			h.mu.Lock()
			delete(h.tables, g)
			h.mu.Unlock()
		}
	}
	return nil
}

// host prepares for a batch of a table: it makes the physical table, and only then tells the network that it is here.
func (h *handle) host(ctx context.Context, def *schema.Table, caller string) error {
	c, state := h.config, h.table(def.Generation)
	if state.level.Load() == nil && c.hosts(c.Ledger.View(), def.Generation) && !h.stores(def.Generation) {
		if err := c.absent(def.Ref()); err != nil {
			return err
		}
	}
	if err := h.level(ctx, def.Generation, true); err != nil {
		return err
	}
	if state.announced.Load() && c.hosts(c.Ledger.View(), def.Generation) {
		return nil
	}
	state.announced.Store(false)
	err := cmp.Or(c.publish(ctx, caller, ledger.Host(def, c.Node.Cluster)), ctx.Err())
	state.announced.Store(err == nil)
	return err
}

// publish makes a change known to the live nodes, and to the caller at an address.
func (c *Config) publish(ctx context.Context, caller string, change ledger.Change) error {
	if err := c.Gossip.Publish(ctx, change); err != nil {
		return err
	}
	if caller != c.Node.Address() {
		// Gossip may not yet count the caller as alive. If it has gone, it will hear of the table as any node does.
		_ = c.Gossip.Pull(ctx, caller)
	}
	return nil
}

func (c *Config) hosts(view *ledger.View, g tree.Generation) bool {
	return slices.Contains(view.Hosts(g), c.Node.Cluster)
}

// missing is the error for a table that this cluster was said to host and that is not in the store.
func (c *Config) missing(t *tree.TableRef) error {
	if c.Ledger.View().Dropped(t.Generation) {
		return noTable(t.Name)
	}
	return pgerr.New(pgerr.DataCorrupted, "cluster %q hosts table %q of database %q, but node %q does not have it", c.Node.Cluster, t.Name, t.Database, c.Node.Name).
		WithHint("Check that the node was started with its own data folder and store.")
}

func noTable(name string) error {
	return pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
}
