package database

import (
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/internal/ceiling"
	"tributary/operator/batch"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// Rows wait until there are this many, or their strings take this many bytes, so that
// each segment gets long runs of them even when they arrive mixed.
const maxWaitingRows, maxWaitingBytes = 8192, 8 << 20

// router takes one effect's rows to their segments.
type router struct {
	tx         *transaction
	generation tree.Generation
	keys       []schema.Index
	// rule is nil if every row goes to the base table. It reads the column at position at.
	rule   *schema.Partitioning
	column schema.Column
	at     int

	base       *lane
	partitions []*lane // by their start; the ranges of one rule do not overlap
	recent     *lane
	waiting    []*lane
	rows, size int
	// baseEmpty says that no key need be looked for in the base table.
	baseEmpty bool
	// accepted says that another replica has accepted the rows, so that a key cannot refuse them.
	accepted bool
	// found is how many segments the table had at the start.
	found int
}

// lane holds the rows that wait for one segment.
type lane struct {
	segment  *segment
	from, to int64
	rows     []rows.Row
}

func (l *lane) compare(n int64) int {
	switch {
	case l.to <= n:
		return -1
	case l.from > n:
		return 1
	}
	return 0
}

func (tx *transaction) newRouter(e batch.Effect) (*router, error) {
	t := tx.catalog.tables[e.Generation]
	r := &router{tx: tx, generation: e.Generation, keys: t.Definition.Keys(), base: &lane{segment: t.segments[0]}, recent: &lane{}, found: len(t.segments)}
	if e.Partitioning == nil {
		return r, nil
	}
	if err := partition.Check(*e.Partitioning); err != nil {
		return nil, err
	}
	// Rows with the same key must take the same lane, so a key that the writer did not know of may overrule it.
	r.at = t.Definition.Position(e.Partitioning.Column)
	if r.at < 0 || slices.ContainsFunc(r.keys, func(x schema.Index) bool { return !x.Has(e.Partitioning.Column) }) {
		return r, nil
	}
	r.rule, r.column = e.Partitioning, t.Definition.Columns[r.at]
	if len(r.keys) == 0 {
		return r, nil
	}
	some, err := store.Collect(tx, store.Table{Name: r.base.segment.Name}.Scan().Limited(tree.Int8(1), nil))
	r.baseEmpty = len(some) == 0
	return r, err
}

// table is the latest description, with the partitions made so far.
func (r *router) table() *table { return r.tx.catalog.tables[r.generation] }

// checkNew refuses a chunk that would make too many partitions before it makes any, as that is slow.
func (r *router) checkNew(chunk []rows.Row) error {
	if r.rule == nil || r.accepted {
		return nil
	}
	segments, needed := r.table().segments, map[partition.Range]bool{}
	var last lane
	for _, row := range chunk {
		v := row[r.at]
		if v.IsNull() || last.compare(v.Int()) == 0 {
			continue
		}
		if at, known := slices.BinarySearchFunc(r.partitions, v.Int(), (*lane).compare); known {
			last.from, last.to = r.partitions[at].from, r.partitions[at].to
		} else if span, ok := partition.Of(*r.rule, r.column.Type, v); ok {
			needed[span] = true
			last.from, last.to = span.Bounds(r.column.Type)
		}
	}
	room := ceiling.NewPartitions - (len(segments) - r.found)
	for i := 0; i < len(segments) && len(needed) > room; i++ {
		if s := segments[i]; s.Range != nil && s.Column == r.column.ID {
			delete(needed, *s.Range)
		}
	}
	if len(needed) > room {
		return pgerr.New(pgerr.ProgramLimitExceeded, "one write may make at most %d partitions of a table", ceiling.NewPartitions).
			WithHint("Check the values of column %q, send the rows in parts, or choose longer partitions.", r.column.Name)
	}
	return nil
}

func (r *router) route(chunk []rows.Row) error {
	if err := r.checkNew(chunk); err != nil {
		return err
	}
	for _, row := range chunk {
		l, err := r.laneOf(row)
		if err != nil {
			return err
		}
		if len(l.rows) == 0 {
			r.waiting = append(r.waiting, l)
		}
		l.rows = append(l.rows, row)
		for i := range row {
			r.size += len(row[i].Str())
		}
	}
	r.rows += len(chunk)
	return nil
}

func (r *router) laneOf(row rows.Row) (*lane, error) {
	if r.rule == nil || row[r.at].IsNull() {
		return r.base, nil
	}
	v := row[r.at]
	if r.recent.compare(v.Int()) == 0 {
		return r.recent, nil
	}
	at, known := slices.BinarySearchFunc(r.partitions, v.Int(), (*lane).compare)
	if !known {
		span, ok := partition.Of(*r.rule, r.column.Type, v)
		if !ok {
			return r.base, nil
		}
		s, err := r.tx.partition(r.generation, r.column, span)
		if err != nil {
			return nil, err
		}
		from, to := span.Bounds(r.column.Type)
		r.partitions = slices.Insert(r.partitions, at, &lane{segment: s, from: from, to: to})
	}
	r.recent = r.partitions[at]
	return r.recent, nil
}

func (r *router) flush() error {
	t := r.table()
	for _, l := range r.waiting {
		if err := r.store(t, l); err != nil {
			return err
		}
		l.rows = nil
	}
	r.waiting, r.rows, r.size = r.waiting[:0], 0, 0
	return nil
}

func (r *router) store(t *table, l *lane) error {
	if r.accepted {
		return r.tx.admit(r.generation, l.segment, l.rows)
	}
	if err := r.checkRivals(t, l); err != nil {
		return err
	}
	return r.tx.Insert(t.physical(l.segment), l.rows)
}

// checkRivals looks for a lane's keys in the other segments that could hold them.
func (r *router) checkRivals(t *table, l *lane) error {
	segments := t.segments
	if r.baseEmpty {
		segments = segments[1:]
	}
	for _, x := range r.keys {
		k := t.key(x)
		rivals := k.rivals(l.segment, segments)
		if len(rivals) == 0 {
			continue
		}
		matches, err := k.find(r.tx, pick(l.rows, k.positions), rivals)
		if err != nil {
			return err
		}
		if at := firstMatch(matches); at >= 0 {
			return Duplicate(t.Definition, x, l.rows[at])
		}
	}
	return nil
}
