package database

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/batch"
)

// add stores an effect's rows. A careful job checks each chunk against all before it, to name the first duplicate.
func (tx *transaction) add(e batch.Effect) (int64, error) {
	if e.Added == nil {
		return 0, nil
	}
	r, err := tx.newRouter(e)
	if err != nil {
		return 0, err
	}
	conform := conformer(e.Columns, r.table().Definition)
	var before int64
	count, err := tx.each(e.Added, func(chunk []rows.Row) error {
		chunk, err := conform(chunk)
		if err == nil && tx.job.careful {
			err = tx.firstDuplicate(r.table(), chunk, before)
		}
		if before += int64(len(chunk)); err == nil {
			err = r.route(chunk)
		}
		if err == nil && (tx.job.careful || r.rows >= maxWaitingRows || r.size >= maxWaitingBytes) {
			err = r.flush()
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, r.flush()
}

// conformer gives the function that lays out an effect's rows as they are stored, which differs if its writer's definition is older.
func conformer(given []batch.Column, stored *schema.Table) func([]rows.Row) ([]rows.Row, error) {
	if slices.EqualFunc(given, stored.Columns, func(a batch.Column, b schema.Column) bool { return a.ID == b.ID && a.Type.Equal(b.Type) }) {
		return func(chunk []rows.Row) ([]rows.Row, error) { return chunk, nil }
	}
	return func(chunk []rows.Row) (whole []rows.Row, err error) {
		whole = rows.NewChunk(len(chunk), len(stored.Columns)+1)
		for to, c := range stored.Columns {
			from := slices.IndexFunc(given, func(g batch.Column) bool { return g.ID == c.ID })
			var cast func(types.Value, types.Context) (types.Value, error)
			if from >= 0 && !given[from].Type.Equal(c.Type) {
				cast = types.Caster(given[from].Type, c.Type, false)
			}
			for i, row := range chunk {
				v := c.Missing
				if from >= 0 {
					v = row[from]
				}
				if cast != nil && !v.IsNull() {
					if v, err = cast(v, types.Context{Zone: datetime.UTC}); err != nil {
						return nil, err
					}
				}
				whole[i][to] = v
			}
		}
		for i, row := range chunk {
			whole[i][len(stored.Columns)] = row[len(given)]
		}
		return whole, nil
	}
}
