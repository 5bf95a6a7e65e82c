package operator

import (
	"context"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/remote"
)

// restart is TRUNCATE … RESTART IDENTITY before its commit, until which the transaction counts for itself.
type restart struct {
	generation tree.Generation
	made       remote.Savepoint
	used       map[tree.AttrID]int64
}

// draft is an unpublished table whose counters a transaction has used.
type draft struct {
	generation tree.Generation
	handle     *handle
}

func (t *transaction) restart(def *schema.Table) {
	t.restarts = append(t.restarts, restart{def.Generation, t.savepoint(), map[tree.AttrID]int64{}})
}

func (t *transaction) restartOf(g tree.Generation) *restart {
	for i, r := range slices.Backward(t.restarts) {
		if r.generation == g {
			return &t.restarts[i]
		}
	}
	return nil
}

// draw puts the next numbers of a serial column in dst.
func (t *transaction) draw(ctx context.Context, def *schema.Table, column tree.AttrID, dst []int64) error {
	h, err := t.operator.databases.create(ctx, def.Database)
	if err != nil {
		return err
	}
	g := def.Generation
	if h.config.Ledger.View().TableOf(g) == nil && !slices.ContainsFunc(t.drafts, func(d draft) bool { return d.generation == g }) {
		h.table(g).drafters.Add(1)
		t.drafts = append(t.drafts, draft{g, h})
	}
	return h.use(ctx, func(ctx context.Context) error {
		r := t.restartOf(g)
		if r == nil {
			return h.table(g).serials.Draw(ctx, def, column, dst)
		}
		used := r.used[column]
		r.used[column] += int64(len(dst))
		return h.table(g).serials.Peek(ctx, def, column, used, dst)
	})
}

// commitRestarts moves the counters once the rows have gone. The commit stands whatever becomes of that.
func (t *transaction) commitRestarts(ctx context.Context, h *handle) {
	for i, r := range t.restarts {
		if t.restartOf(r.generation) != &t.restarts[i] {
			continue
		}
		if err := h.table(r.generation).serials.Restart(ctx, r.generation, r.used); err != nil {
			h.config.Log.Error("could not restart serial columns after TRUNCATE", "database", t.last.Database, "error", err)
		}
	}
}

// releaseDrafts forgets the counters of tables that were never published. The same
// CREATE TABLE gives the same generation again, and its numbers must then start afresh.
func (t *transaction) releaseDrafts() {
	for _, d := range t.drafts {
		h, g := d.handle, d.generation
		if h.table(g).drafters.Add(-1) > 0 || h.config.Ledger.View().TableOf(g) != nil || h.stores(g) {
			continue
		}
		// A failure leaves only a gap.
		_ = h.use(t.operator.running, func(ctx context.Context) error { return h.table(g).serials.Restart(ctx, g, nil) })
	}
	t.drafts = nil
}
