package operator

import (
	"context"
	"errors"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/database"
	"tributary/operator/placement"
)

// Connect keeps a database in a place from now on, and makes it there if it is missing. The ledger need not have it yet.
// It refuses a place that lacks any of this cluster's rows. If it fails, the database stays where and as it was.
func (o *Operator) Connect(ctx context.Context, name string, p placement.Placement) error {
	d, c := o.databases, &o.config
	if (p.Memory || p.Unsynced) && c.replicated() {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "memory and unlog are refused on a replica, and cluster %q has several operators", c.Node.Cluster).
			WithDetail("A replica must not lose a batch that it has acknowledged to the others.")
	}
	to, err := d.spotAt(name, p)
	if err != nil {
		return err
	}
	if err := d.move(ctx, to); err != nil {
		return err
	}
	return o.resume(ctx, name)
}

// resume catches up with what the ledger did while a database was away. A place may bring back
// tables that the cluster had given up, whose rows must not stay hidden until the next write.
func (o *Operator) resume(ctx context.Context, name string) error {
	c := &o.config
	h, err := o.databases.find(ctx, name)
	if h == nil {
		return err
	}
	if err := h.levelAll(ctx); err != nil {
		c.Log.Warn("could not bring a database level with the ledger", "database", name, "error", err)
	}
	for _, stored := range h.db.Tables() {
		if c.replicated() && !stored.Registered {
			continue // Tend does that, once it knows that the others have not removed the rows
		}
		if err := h.rehost(ctx, stored.Generation); err != nil {
			return err
		}
	}
	return nil
}

func (h *handle) rehost(ctx context.Context, g tree.Generation) error {
	c, state := h.config, h.table(g)
	if err := state.hosting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer state.hosting.Release(1)
	view := c.Ledger.View()
	if def := view.TableOf(g); def != nil && h.stores(g) && !c.hosts(view, g) {
		return c.Gossip.Publish(ctx, ledger.Host(def, c.Node.Cluster))
	}
	return nil
}

func (d *databases) move(ctx context.Context, to spot) error {
	name, p := to.name, to.Placement
	return d.inTurn(ctx, name, func(s *slot) error {
		// The first check spares running statements if the move is refused. The second sees what they committed.
		exists, err := d.checkMove(ctx, to)
		before, life := d.entry(name), d.config.Ledger.View().Life(name)
		if err != nil || exists && s.handle != nil && before == (entry{Life: life, Placement: p}) {
			return err
		}
		if s.handle != nil {
			if err := s.shut(reconnected(name)); err != nil {
				return err
			}
			if exists, err = d.checkMove(ctx, to); err != nil {
				return err
			}
		}
		if before.Life != 0 && before.Life < life {
			// What is left of a dropped database must not hold up its successor.
			if err := d.remove(ctx, s, name, life); err != nil {
				d.config.Log.Warn("could not remove a dropped database", "database", name, "error", err)
			}
		}
		db, err := d.openAt(ctx, to)
		if err == nil {
			if err = d.record(name, entry{Life: life, Placement: p}); err == nil {
				s.handle = newHandle(d.config, to, db)
				return nil
			}
			err = errors.Join(err, db.Close())
		}
		if !exists {
			_ = to.location.Remove(context.WithoutCancel(ctx), name) // the first error tells more
		}
		return err
	})
}

// checkMove fails unless a place can be reached, is free, and holds all of this cluster's rows of its database.
func (d *databases) checkMove(ctx context.Context, to spot) (exists bool, err error) {
	if err := d.checkVacant(to); err != nil {
		return false, err
	}
	there, exists, err := d.survey(ctx, to)
	hosted := d.hosted(to.name)
	if err != nil || len(hosted) == 0 {
		return exists, err
	}
	from, err := d.spot(to.name)
	if err != nil {
		return exists, err
	}
	refusal := func(format string, args ...any) error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "%s lacks rows that cluster %q has stored in database %q",
			to.place().Address, d.config.Node.Cluster, to.name).WithDetail(format, args...).
			WithHint("Connect the place that has them, or a whole copy of it. To give them up, use disconnect dbms and drop dbms.")
	}
	for _, def := range hosted {
		if !holds(there, def) && !d.config.replicated() {
			return exists, refusal("Table %q is not there. It was stored in %s.", def.Name, from.place().Address)
		}
	}
	if from.place().Same(to.place()) {
		return exists, nil
	}
	if to.Memory {
		return exists, refusal("They would be gone after a restart.")
	}
	here, _, err := d.survey(ctx, from)
	if err != nil { // so the copy is the best that there is
		d.config.Log.Warn("could not compare a database's copy with the original", "database", to.name, "error", err)
	}
	switch {
	case there.Vector.Covers(here.Vector) || d.config.replicas.HeldElsewhere(ctx, to.name, here.Vector):
		return exists, ctx.Err()
	case d.config.replicated():
		return exists, refusal("No other replica that answers has the last writes to %s.", from.place().Address)
	}
	return exists, refusal("It is a copy from before the last writes to %s.", from.place().Address)
}

func holds(c database.Contents, def *schema.Table) bool {
	return slices.ContainsFunc(c.Tables, func(t *schema.Table) bool { return t.Generation == def.Generation })
}

func reconnected(name string) error {
	return pgerr.New(pgerr.SerializationFailure, "database %q was connected anew while the statement ran", name).
		WithHint("The statement might succeed if retried.")
}

// Status says where a database is, or would be made.
func (o *Operator) Status(name string) (placement.Status, error) {
	e := o.databases.entry(name)
	at, err := o.databases.spotAt(name, e.Placement)
	if err != nil {
		return placement.Status{}, err
	}
	return placement.Status{Placement: e.Placement, Place: at.place(), Made: e.Life != 0}, nil
}

// Placed lists the databases that this node has made or has a place for, which the ledger may have dropped since.
func (o *Operator) Placed() (names []string) {
	for name := range o.databases.all() {
		names = append(names, name)
	}
	return names
}
