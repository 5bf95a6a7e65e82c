package operator

import (
	"context"
	"errors"
	"slices"
	"time"

	"tributary/dialect/tree"
)

// The least and most time before a database that could not be levelled is tried again.
const (
	firstRetry = time.Second
	lastRetry  = time.Minute
)

// follow keeps the databases level with the ledger until the operator stops.
func (o *Operator) follow() {
	defer close(o.followed)
	for pause := firstRetry; ; {
		view := o.config.Ledger.View()
		var retry <-chan time.Time
		for _, name := range o.databases.names() {
			if err := o.levelDatabase(o.running, name); err != nil && o.running.Err() == nil {
				o.config.Log.Warn("could not bring a database level with the ledger", "database", name, "error", err)
				retry = time.After(pause)
			}
		}
		if pause = min(2*pause, lastRetry); retry == nil {
			pause = firstRetry
		}
		select {
		case <-view.Replaced():
		case <-retry:
		case <-o.running.Done():
			return
		}
	}
}

func (o *Operator) levelDatabase(ctx context.Context, name string) error {
	if o.databases.entry(name).Disconnected {
		return nil
	}
	h, err := o.databases.find(ctx, name)
	if h == nil {
		return err
	}
	return errors.Join(h.levelAll(ctx), h.levelLog(ctx))
}

// levelLog has the log keep rows just while the cluster has another operator.
func (h *handle) levelLog(ctx context.Context) error {
	replicated := h.config.replicated()
	if h.db.KeepRows(replicated); replicated || h.db.LogBytes() == 0 {
		return nil
	}
	return h.use(ctx, func(ctx context.Context) error { return h.db.Trim(ctx, h.db.Vector(), 0) })
}

// levelTables is the request to level some tables now. Those that are not stored here need nothing.
func (o *Operator) levelTables(ctx context.Context, tables []*tree.TableRef) error {
	for _, t := range tables {
		if !slices.Contains(o.databases.names(), t.Database) && !o.config.hosts(o.config.Ledger.View(), t.Generation) {
			continue
		}
		if o.databases.entry(t.Database).Disconnected && !o.config.hosts(o.config.Ledger.View(), t.Generation) {
			continue
		}
		h, err := o.databases.find(ctx, t.Database)
		if h != nil {
			err = h.level(ctx, t.Generation, false)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
