package database

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// Change is what a commit does to one table: Truncate, then Removed, then Added. Either source may be nil.
// They are read while other writers wait, perhaps more than once, so they must not wait or call the database.
type Change struct {
	// Table lays out the rows. If the table or a column of it is not stored yet, it is added.
	// Any other difference, such as a new key, takes a Define.
	Table        *schema.Table
	Partitioning *schema.Partitioning
	// Truncate removes every row, and the partitions with them.
	Truncate bool
	// Removed gives rows made by Removal, each once.
	Removed rows.Source
	// Added gives rows of Table's columns. The new form of a removed row has one more value, its AttrRow; NULL there means a new row.
	Added rows.Source
}

// Removal names a row to remove by its AttrSegment and AttrRow, and the values that were read of all its table's columns.
// It is three bigints.
func Removal(segment, row types.Value, values rows.Row) rows.Row {
	return batch.Removal(segment, row, values)
}

// Commit applies the changes as one durable batch. A removed row that has gone or changed gives 40001,
// and a duplicate key 23505 with the row's ordinal in its Added. Only after 08007 is the outcome unknown.
func (db *Database) Commit(ctx context.Context, changes ...Change) error {
	if len(changes) == 0 {
		return nil
	}
	return db.shared(ctx, func(tx *transaction) error {
		b := tx.nextBatch()
		for _, c := range changes {
			if err := tx.follow(c.Table, extended); err != nil {
				return err
			}
			c.Added = tx.withinLimits(c.Table, c.Added)
			b.Effects = append(b.Effects, tx.effectOf(c))
		}
		return tx.apply(b)
	})
}

func (tx *transaction) effectOf(c Change) batch.Effect {
	e := batch.Effect{Generation: c.Table.Generation, Partitioning: c.Partitioning, Truncate: c.Truncate, Removed: c.Removed}
	e.Columns = columnsOf(c.Table)
	if c.Added != nil {
		e.Added = tx.identified(c)
	}
	return e
}

func columnsOf(def *schema.Table) (columns []batch.Column) {
	for _, c := range def.Columns {
		columns = append(columns, batch.Column{ID: c.ID, Type: c.Type})
	}
	return columns
}

// identified gives each added row its identity, the same one each time that it is read.
func (tx *transaction) identified(c Change) rows.Source {
	width, a, before := len(c.Table.Columns), &tx.author, int64(-1)
	// Another program's row has an identity within its segment only, so it cannot take that to another.
	mayMove := c.Partitioning != nil || len(tx.catalog.tables[c.Table.Generation].segments) > 1
	return func() (rows.Reader, error) {
		stream, err := c.Added()
		if err != nil {
			return nil, err
		}
		if before < 0 {
			before = a.row
		}
		n := before
		return rows.Map(stream, func(chunk []rows.Row) ([]rows.Row, error) {
			whole := rows.NewChunk(len(chunk), width+1)
			for i, row := range chunk {
				if len(row) != width && len(row) != width+1 {
					return nil, pgerr.New(pgerr.InternalError, "a row of %d values was added to a table of %d columns", len(row), width)
				}
				copy(whole[i], row)
				if id := &whole[i][width]; id.IsNull() || mayMove && id.Int() >= store.ForeignRows {
					n++
					*id = types.NewInt(batch.RowID(a.slot, n))
				}
			}
			a.row = max(a.row, n)
			return whole, nil
		}), nil
	}
}
