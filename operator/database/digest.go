package database

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/partition"
)

// Digests describes one state of a database. Replicas with equal vectors have equal digests of each table that has the same shape.
type Digests struct {
	Vector batch.Vector `json:"vector"`
	// Tables are in the order of their generations.
	Tables []Digest `json:"tables"`
}

// Digest describes a table's live rows, those set aside included, whatever their store, order and partitions.
type Digest struct {
	Generation tree.Generation `json:"generation"`
	Name       string          `json:"name"`
	Rows       int64           `json:"rows"`
	// Hash is the sum of a hash of each row's identity and values, and Shape a hash of the columns' IDs and types.
	Hash  uint64 `json:"hash"`
	Shape uint64 `json:"shape"`
}

// Of gives a table's digest. One that is not stored has the Rows and Hash of an empty one.
func (d Digests) Of(g tree.Generation) Digest {
	if at := slices.IndexFunc(d.Tables, func(t Digest) bool { return t.Generation == g }); at >= 0 {
		return d.Tables[at]
	}
	return Digest{Generation: g}
}

// Digests reads every replicated row.
func (db *Database) Digests(ctx context.Context) (Digests, error) {
	if err := db.Adopt(ctx); err != nil {
		return Digests{}, err
	}
	s, all, err := db.settled(ctx)
	if err != nil {
		return Digests{}, err
	}
	defer s.Close()
	digests := Digests{Vector: all.vector()}
	for _, t := range s.catalog.replicated() {
		d, err := s.digest(t, all)
		if err != nil {
			return Digests{}, err
		}
		digests.Tables = append(digests.Tables, d)
	}
	slices.SortFunc(digests.Tables, func(a, b Digest) int { return cmp.Compare(a.Generation, b.Generation) })
	return digests, nil
}

func (s *Snapshot) digest(t *table, all origins) (Digest, error) {
	d := Digest{Generation: t.generation(), Name: t.Definition.Name}
	// Replicas may have learned of columns in different orders.
	columns := columnsOf(t.Definition)
	slices.SortFunc(columns, func(a, b batch.Column) int { return cmp.Compare(a.ID, b.ID) })
	positions := make([]int, len(columns))
	for i, c := range columns {
		positions[i], d.Shape = t.Definition.Position(c.ID), xxh3.HashStringSeed(fmt.Sprint(c.ID, " ", c.Type), d.Shape)
	}
	var packed []byte
	add := func(whole []rows.Row) error {
		for _, row := range whole {
			o, counter := all.of(identity(row))
			packed = types.AppendPacked(append(packed[:0], o.name...), types.NewInt(counter))
			for i, at := range positions {
				packed = appendComparable(packed, columns[i].Type, row[at])
			}
			d.Rows, d.Hash = d.Rows+1, d.Hash+xxh3.Hash(packed)
		}
		return nil
	}
	for _, in := range t.segments {
		if err := s.eachIn(t, in, t.physical(in), add); err != nil {
			return d, err
		}
	}
	err := eachAside(s.reader, t, func(_ partition.Key, whole []rows.Row) error { return add(whole) })
	return d, err
}

// appendComparable writes a value exactly, but for the bits of floats, as stores differ in which NaN they keep.
func appendComparable(dst []byte, t types.Type, v types.Value) []byte {
	if t.Kind == types.KindFloat4 || t.Kind == types.KindFloat8 {
		return types.AppendKey(dst, t, v)
	}
	return types.AppendPacked(dst, v)
}
