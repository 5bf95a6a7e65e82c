package scan

import (
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/database"
)

// probe asks the store a question with a short answer.
func (t *Table) probe(segment database.Segment, q *tree.Rel, zone *datetime.Zone) ([]rows.Row, error) {
	reader, _, err := t.Snapshot.Run(segment, q, zone)
	if err != nil {
		return nil, err
	}
	return rows.Collect(reader)
}

// inIndexOrder is the values of a column of r, other than NULL, as an index on it would give them.
func inIndexOrder(r *tree.Rel, column tree.Column, descending bool) *tree.Rel {
	order := tree.SortKey{Expr: column.Ref(), Descending: descending, NullsFirst: descending}
	return r.Filtered(tree.Not(tree.IsNull(order.Expr))).Sorted([]tree.SortKey{order}).Projected(tree.Pass([]tree.Column{column}))
}

// sharedIndexes lists the indexes that all the segments have.
func sharedIndexes(segments []database.Segment) []schema.Index {
	if len(segments) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(segments[0].Indexes), func(index schema.Index) bool {
		return slices.ContainsFunc(segments[1:], func(s database.Segment) bool {
			return !slices.ContainsFunc(s.Indexes, func(other schema.Index) bool { return slices.Equal(index.Columns, other.Columns) })
		})
	})
}

// A skip pays unless a sample of so many entries of the index has more than so many keys.
const (
	sampledEntries = 128
	mostKeys       = sampledEntries / 4
)

// indexes implements split.Indexes.
type indexes struct{ *abilities }

func (x indexes) Sorts(scan *tree.Rel, conditions []*tree.Expr, column *tree.Expr) bool {
	return slices.ContainsFunc(sharedIndexes(x.tables[scan.Table.Generation].Segments), func(index schema.Index) bool {
		a := accessBy(index, scan, conditions)
		return a.sorts(attrOf(scan, column)) && len(a.served) == len(conditions)
	})
}

func (x indexes) Skips(scan *tree.Rel, conditions []*tree.Expr, key, next *tree.Expr) (opposed, ok bool) {
	t := x.tables[scan.Table.Generation]
	for _, index := range sharedIndexes(t.Segments) {
		if c := index.Columns; c[0].ID == attrOf(scan, key) && (next == nil || len(c) > 1 && c[1].ID == attrOf(scan, next)) {
			listed := accessBy(index, scan, conditions).depth >= 2
			return next != nil && c[0].Descending != c[1].Descending, listed || x.repeats(t, scan, conditions, key)
		}
	}
	return false, false
}

// repeats samples a segment in the middle, as the newest may have only just begun.
func (x indexes) repeats(t *Table, scan *tree.Rel, conditions []*tree.Expr, key *tree.Expr) bool {
	segments := prune(t.Segments, scan, conditions, x.zone)
	if len(segments) == 0 {
		return false
	}
	sample := inIndexOrder(scan, tree.Column{ID: key.Column, Type: key.Type}, false).Limited(tree.Int8(sampledEntries), nil)
	keys, err := t.probe(segments[len(segments)/2], sample, x.zone)
	if err != nil { // the read will meet it too
		return false
	}
	return len(keys) < sampledEntries || len(slices.CompactFunc(keys, slices.Equal)) <= mostKeys
}
