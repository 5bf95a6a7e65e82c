package writeset

import (
	"bytes"
	"io"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// layout lays out a log's rows as the columns that a reader wants.
type layout struct {
	to, from []schema.Column
	same     bool
	convert  func(dst, src rows.Row) error
}

// apply gives r's rows in the wanted columns. Where a log does not record a row's place, that is its number.
func (l *layout) apply(r run) ([]rows.Row, error) {
	if l.convert == nil || !sameLayout(l.from, r.columns) {
		l.from, l.same = r.columns, sameLayout(r.columns, l.to)
		l.convert = converter(l.from, l.to, types.Context{Zone: datetime.UTC})
	}
	if l.same {
		return r.rows, nil
	}
	chunk := rows.NewChunk(len(r.rows), len(l.to))
	for i, row := range r.rows {
		if err := l.convert(chunk[i], row); err != nil {
			return nil, err
		}
	}
	for at, c := range l.to {
		if c.ID != tree.AttrSegment && c.ID != tree.AttrRow {
			continue
		}
		for i, row := range chunk {
			if row[at].IsNull() {
				if row[at] = types.NewInt(Pending); c.ID == tree.AttrRow {
					row[at] = types.NewInt(r.first + int64(i))
				}
			}
		}
	}
	return chunk, nil
}

// Added streams the added rows that are left, as columns, which may include AttrSegment and AttrRow.
func (t *Table) Added(columns []schema.Column) rows.Reader {
	return t.stream(&t.added, columns, t.live)
}

// Additions streams the added rows that are left, as columns. If any stored row was
// removed, each is followed by the AttrRow of the one that it replaces, or NULL.
func (t *Table) Additions(columns []schema.Column) rows.Reader {
	if t.Removes() {
		columns = withOrigin(columns)
	}
	return t.Added(columns)
}

// Removals streams the removed stored rows as they were read, as Placed(columns).
func (t *Table) Removals(columns []schema.Column) rows.Reader {
	return t.stream(&t.removed, Placed(columns), func(int64) bool { return true })
}

func (t *Table) stream(l *log, columns []schema.Column, keep func(int64) bool) rows.Reader {
	next, end, layout := int64(0), l.len(), layout{to: columns}
	return rows.Func(func() ([]rows.Row, error) {
		if next >= end {
			return nil, io.EOF
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		chunk := make([]rows.Row, 0, min(end-next, rows.ChunkSize))
		for next < end && len(chunk) <= rows.ChunkSize-blockRows {
			r, err := l.from(next)
			if err != nil {
				return nil, err
			}
			laidOut, err := layout.apply(r)
			if err != nil {
				return nil, err
			}
			for _, row := range laidOut {
				if next < end && keep(next) {
					chunk = append(chunk, row)
				}
				next++
			}
		}
		return chunk, nil
	}, nil)
}

// Finder looks up added rows by the values of some columns.
type Finder struct {
	table      *Table
	index      *index
	columns    layout
	want, have []byte
}

// Finder makes a Finder that gives rows of columns. The index behind it is kept for later statements.
func (t *Table) Finder(key, columns []schema.Column) *Finder {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.IndexFunc(t.indexes, func(x *index) bool {
		return sameLayout(x.key.to, key) && slices.EqualFunc(x.key.to, key, func(a, b schema.Column) bool { return a.Missing == b.Missing })
	})
	if at < 0 {
		empty := buffer{scratch: t.killed.scratch}
		at, t.indexes = len(t.indexes), append(t.indexes, &index{key: layout{to: key}, heads: empty, nodes: empty})
	}
	return &Finder{table: t, index: t.indexes[at], columns: layout{to: columns}}
}

// Find gives the rows whose key equals values. It gives up if there may be more than limit.
func (f *Finder) Find(values rows.Row, limit int) (found []rows.Row, complete bool, err error) {
	t, x := f.table, f.index
	t.mu.Lock()
	defer t.mu.Unlock()
	var whole bool
	if f.want, whole = appendKey(f.want[:0], x.key.to, values); !whole {
		return nil, true, nil
	}
	if err := t.list(x, x.upTo, t.added.len()); err != nil {
		return nil, false, err
	}
	x.upTo = t.added.len()
	hits, complete := x.find(hashOf(f.want), t.live, limit)
	for _, n := range hits {
		key, err := t.one(n, &x.key)
		if err != nil {
			return nil, false, err
		}
		if f.have, _ = appendKey(f.have[:0], x.key.to, key); bytes.Equal(f.have, f.want) {
			row, err := t.one(n, &f.columns)
			if err != nil {
				return nil, false, err
			}
			found = append(found, row)
		}
	}
	return found, complete, x.err()
}

func (t *Table) one(n int64, l *layout) (rows.Row, error) {
	r, err := t.added.from(n)
	if err != nil {
		return nil, err
	}
	r.rows = r.rows[:1]
	laidOut, err := l.apply(r)
	if err != nil {
		return nil, err
	}
	return laidOut[0], nil
}

// list puts in an index the live rows from first up to end.
func (t *Table) list(x *index, first, end int64) error {
	for n := first; n < end; n++ {
		if !t.live(n) {
			continue
		}
		values, err := t.one(n, &x.key)
		if err != nil {
			return err
		}
		var whole bool
		if x.space, whole = appendKey(x.space[:0], x.key.to, values); whole {
			x.add(hashOf(x.space), n)
		}
	}
	return x.err()
}
