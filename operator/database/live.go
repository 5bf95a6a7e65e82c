package database

import (
	"context"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/operator/store"
)

// replicated lists the tables whose rows replicas share.
func (c *catalog) replicated() []*table {
	return slices.DeleteFunc(c.inOrder(), func(t *table) bool { return t.Definition.Registered })
}

func eachChunk(r store.Reader, q *tree.Rel, visit func([]rows.Row) error) error {
	stream, _, err := r.Query(q, datetime.UTC)
	if err != nil {
		return err
	}
	return rows.Each(stream, visit)
}

// settled begins a reading of replicated state, and gives its origins.
func (db *Database) settled(ctx context.Context) (*Snapshot, origins, error) {
	s, err := db.Snapshot(ctx)
	if err != nil {
		return nil, origins{}, err
	}
	all, err := readOrigins(s.reader)
	if err != nil {
		s.Close()
		return nil, origins{}, err
	}
	return s, all, nil
}

// eachIn passes on the rows of a segment that have an origin, as columns reads them.
func (s *Snapshot) eachIn(t *table, in *segment, columns store.Table, visit func([]rows.Row) error) error {
	err := eachChunk(s.reader, columns.Scan(), func(chunk []rows.Row) error {
		return visit(slices.DeleteFunc(chunk, func(row rows.Row) bool { return identity(row) >= store.ForeignRows }))
	})
	return s.vouch(t, err, in)
}
