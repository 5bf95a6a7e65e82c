package operator

import (
	"context"

	"tributary/dialect/tree"
	"tributary/operator/database"
)

// Conflicts visits the rows that are set aside in the databases that are stored here and connected.
func (o *Operator) Conflicts(ctx context.Context, visit func([]database.Conflict) error) error {
	for _, name := range o.Connected() {
		if err := o.read(ctx, name, func(s *database.Snapshot) error { return s.Conflicts(visit) }); err != nil {
			return err
		}
	}
	return nil
}

func (k keeper) DropConflicts(ctx context.Context, table *tree.TableRef) (count int64, err error) {
	h, err := k.databases.find(ctx, table.Database)
	if h == nil || err != nil {
		return 0, err
	}
	err = h.use(ctx, func(ctx context.Context) error {
		count, err = h.db.DropConflicts(ctx, table.Generation)
		return err
	})
	return count, err
}
