package database

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/batch"
)

// Definitions gives a table's present definition, nil if it has been dropped, or an error if that is not known yet.
// It is called while writers wait, so it must not wait or call the database.
type Definitions func(tree.Generation) (*schema.Table, error)

// Applied is what a call of Apply changed.
type Applied struct {
	Batches, Rows int64
	// Tables are those that were changed and are stored here, and Discarded those that were changed and no longer are.
	Tables, Discarded []tree.Generation
}

var errUnfinished = pgerr.New(pgerr.ProtocolViolation, "the parts of a replicated batch end before the batch does")

// Apply applies whole batches of other origins in one commit, or none of them. It skips those that are here already.
// Each must come after all that its sender had applied before it.
func (db *Database) Apply(ctx context.Context, definitions Definitions, parts batch.Parts) (applied Applied, err error) {
	if db.hasAll(parts) {
		return applied, nil
	}
	err = db.shared(ctx, func(tx *transaction) error {
		r := replay{tx: tx, definitions: definitions}
		for part, err := range parts {
			if err == nil {
				err = r.read(part)
			}
			if err != nil {
				return err
			}
		}
		if r.within {
			return errUnfinished
		}
		applied = Applied{Batches: r.batches, Rows: r.rows}
		for _, g := range r.changed {
			if tx.catalog.tables[g] != nil {
				applied.Tables = append(applied.Tables, g)
			} else {
				applied.Discarded = append(applied.Discarded, g)
			}
		}
		return nil
	})
	if err != nil {
		return Applied{}, err
	}
	return applied, nil
}

func (db *Database) hasAll(parts batch.Parts) bool {
	all := db.progress.Load().origins
	for part, err := range parts {
		if err != nil {
			return false
		}
		if h, err := batch.ReadHead(part); err != nil || h.Sequence > all.named(h.Origin).sequence {
			return false
		}
	}
	return true
}

// read applies a part, and keeps it as it is for other replicas.
func (r *replay) read(part []byte) error {
	tx := r.tx
	h, err := batch.ReadHead(part)
	if err != nil {
		return err
	}
	switch have := tx.origins.named(h.Origin).sequence; {
	case r.within && h.Mark != r.mark:
		return errUnfinished
	case h.Sequence <= have:
		return nil
	case h.Sequence > have+1 || h.Origin == tx.author.origin:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "batch %d of origin %s cannot follow its batch %d", h.Sequence, h.Origin, have)
	}
	if _, err = tx.enroll(h.Origin); err == nil && tx.keep {
		err = tx.keepPart(h, part)
	}
	if r.mark, r.within = h.Mark, !h.Last; err == nil {
		err = r.decoder.Read(part, r.step)
	}
	if err != nil {
		return pgerr.From(err).WithDetail("Batch %d of origin %s was not applied. %s", h.Sequence, h.Origin, pgerr.From(err).Detail)
	}
	return tx.job.ctx.Err()
}

// prepare makes a table able to take rows of the target's columns, and reports false if it has been dropped.
func (tx *transaction) prepare(definitions Definitions, target batch.Target) (bool, error) {
	def, err := definitions(target.Generation)
	if err != nil || def == nil {
		return false, err
	}
	if err := tx.follow(def, extended); err != nil {
		return false, err
	}
	stored := tx.catalog.tables[target.Generation].Definition
	for _, c := range target.Columns {
		at := stored.Position(c.ID)
		if slices.Contains(def.Dropped, c.ID) && at < 0 || slices.Contains(stored.Dropped, c.ID) {
			continue
		}
		if at < 0 || !c.Type.Equal(stored.Columns[at].Type) && !schema.Widens(c.Type, stored.Columns[at].Type) {
			return false, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "rows of table %q have a column of type %s that its definition here does not have yet", def.Name, c.Type).
				WithHint("If two sites gave the column different types at once, drop it.")
		}
	}
	return true, nil
}
