package database

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/batch"
)

// add stores an effect's rows. A careful job names the first duplicate.
func (tx *transaction) add(e batch.Effect) (int64, error) {
	return tx.addFree(e, func(at int, before int64, duplicate *pgerr.Error) error {
		duplicate.Row = before + int64(at) + 1
		return duplicate
	})
}

// addFree stores an effect's rows. A careful job checks each chunk against all before it, and leaves out
// the duplicates, of which it tells skip where they stand in their chunk and how many rows came before that.
func (tx *transaction) addFree(e batch.Effect, skip func(at int, before int64, duplicate *pgerr.Error) error) (added int64, _ error) {
	if e.Added == nil {
		return 0, nil
	}
	r, err := tx.newRouter(e)
	if err != nil {
		return 0, err
	}
	conform := conformer(e.Columns, r.table().Definition)
	var before int64
	_, err = tx.each(e.Added, func(given []rows.Row) error {
		chunk, err := conform(given)
		if err == nil && tx.job.careful {
			chunk, err = tx.withoutDuplicates(r.table(), chunk, func(at int, duplicate *pgerr.Error) error { return skip(at, before, duplicate) })
		}
		if before, added = before+int64(len(given)), added+int64(len(chunk)); err == nil {
			err = tx.logRows(r.table(), chunk)
		}
		if err == nil {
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
	return added, r.flush()
}

// Conformer gives the function that lays out rows of one revision of a table for a later one. Each keeps one more value at its end.
func Conformer(from, to *schema.Table) func([]rows.Row) ([]rows.Row, error) {
	return conformer(columnsOf(from), to)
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
