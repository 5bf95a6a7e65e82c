package database

import (
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/operator/limits"
	"tributary/operator/store"
)

// A row that only SQLite can hold would stop a PostgreSQL replica for good, even one that joins later.
// So where PostgreSQL does not refuse it itself, we do.

// withinLimits fails a source of def's rows at the first that is too large.
func (tx *transaction) withinLimits(def *schema.Table, source rows.Source) rows.Source {
	if source == nil || tx.traits.Name == store.Postgres {
		return source
	}
	sizes := limits.NewSizes(def)
	return func() (rows.Reader, error) {
		stream, err := source()
		if err != nil {
			return nil, err
		}
		return rows.Map(stream, func(chunk []rows.Row) ([]rows.Row, error) { return chunk, sizes.CheckAll(chunk) }), nil
	}
}

// checkIndexable makes sure that a segment's rows fit an index that it is about to get.
func (tx *transaction) checkIndexable(t *table, s *segment, x index) error {
	values := &schema.Table{Name: t.Definition.Name, Indexes: []index{x}}
	for _, at := range t.Definition.Positions(x) {
		values.Columns = append(values.Columns, t.Definition.Columns[at])
	}
	if tx.traits.Name == store.Postgres || !slices.ContainsFunc(values.Columns, func(c schema.Column) bool { return c.Type.Length() < 0 }) {
		return nil
	}
	return tx.eachOf(t.key(x).values(s), limits.NewSizes(values).CheckAll)
}
