package operator

import (
	"context"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/database"
	"tributary/operator/remote"
)

// manner says whether a commit waits for a statement that has a table to itself.
type manner int

const (
	// waitsToRemove lets a batch that only adds rows go ahead, so that no update holds up ingest.
	waitsToRemove manner = iota
	waitsAlways
	// hasTheTable is the manner of the statement for which others wait.
	hasTheTable
)

// commit applies the write set as one batch, laid out as the ledger now defines its tables.
func (t *transaction) commit(ctx context.Context, m manner) error {
	if t.broken != nil {
		return t.broken
	}
	changes, err := t.changes(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	h, err := t.operator.databases.create(ctx, t.last.Database)
	if err != nil {
		return err
	}
	return h.use(ctx, func(ctx context.Context) error {
		for _, c := range changes {
			if rewriters := h.table(c.Table.Generation).rewriters; m == waitsAlways || m == waitsToRemove && (c.Removed != nil || c.Truncate) {
				if err := rewriters.Acquire(ctx, 1); err != nil {
					return err
				}
				defer rewriters.Release(1)
			}
		}
		for _, c := range changes {
			release, err := h.keepHosted(ctx, c, t.caller)
			if err != nil {
				return err
			}
			defer release()
		}
		if err := h.db.Commit(ctx, changes...); err != nil {
			return err
		}
		t.note(h)
		t.commitRestarts(context.WithoutCancel(ctx), h)
		return nil
	})
}

// note keeps the position of a commit that has just returned, or of a later one.
func (t *transaction) note(h *handle) {
	written := h.db.Written()
	t.committed = remote.Position{Origin: written.Origin, Sequence: written.Sequence}
}

// changes lists what there is to commit, in the order of the tables' generations.
func (t *transaction) changes(ctx context.Context) (changes []database.Change, err error) {
	c := &t.operator.config
	view := c.Ledger.View()
	for _, writes := range t.writes.Tables() {
		written := writes.Definition()
		hosted := c.hosts(view, written.Generation)
		def := view.TableOf(written.Generation)
		if slices.Contains(t.discarded, written.Generation) {
			continue
		}
		if def == nil {
			return nil, noTable(written.Name)
		}
		change := database.Change{Table: def, Partitioning: view.Partitioning(def), Truncate: writes.Truncated()}
		if writes.Adds() {
			change.Added = func() (rows.Reader, error) { return writes.Additions(def.Columns), nil }
		}
		if writes.Removes() {
			change.Removed = func() (rows.Reader, error) { return rows.Map(writes.Removals(def.Columns), removals), nil }
		}
		if change.Added == nil && change.Removed == nil && (!change.Truncate || !hosted) {
			continue
		}
		if err := t.recheck(def, t.last.env(ctx)); err != nil {
			return nil, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

func removals(chunk []rows.Row) ([]rows.Row, error) {
	named := make([]rows.Row, len(chunk))
	for i, row := range chunk {
		width := len(row) - 2
		named[i] = database.Removal(row[width], row[width+1], row[:width])
	}
	return named, nil
}

// exclude keeps out of a table, until release, every other commit that changes or removes its stored rows.
func (t *transaction) exclude(ctx context.Context, def *schema.Table) (release func(), err error) {
	h, err := t.operator.databases.create(ctx, def.Database)
	if err != nil {
		return nil, err
	}
	rewriters := h.table(def.Generation).rewriters
	if err := rewriters.Acquire(ctx, alone); err != nil {
		return nil, err
	}
	return func() { rewriters.Release(alone) }, nil
}
