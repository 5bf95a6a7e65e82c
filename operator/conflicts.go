package operator

import (
	"cmp"
	"context"

	"tributary/dialect/tree"
	"tributary/operator/database"
)

// Conflicts visits the rows that are set aside in the databases that are stored here and connected.
// It fails if this replica is not ready in one of them.
func (o *Operator) Conflicts(ctx context.Context, visit func([]database.Conflict) error) error {
	names := o.Connected()
	if err := cmp.Or(o.refusals(ctx, names)...); err != nil {
		return err
	}
	for _, name := range names {
		if err := o.read(ctx, name, func(s *database.Snapshot) error { return s.Conflicts(visit) }); err != nil {
			return err
		}
	}
	return nil
}

func (k keeper) DropConflicts(ctx context.Context, table *tree.TableRef) (count int64, err error) {
	err = k.remove(ctx, table.Database, func(ctx context.Context, db *database.Database) error {
		count, err = db.DropConflicts(ctx, table.Generation)
		return err
	})
	return count, err
}
