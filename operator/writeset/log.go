package writeset

import (
	"slices"
	"sort"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

// blockRows trades the cost of fetching one row against the size of a log's directory.
const blockRows = 64

// log is a list of rows, numbered from 0, that grows and shrinks at its end. Each is
// a few values of the log's own and then the columns of the definition that it was written under.
type log struct {
	packed buffer
	blocks []block
	// tail is the rows after the last block, and opened the block that was last unpacked.
	tail, opened run
	space        []byte
}

type block struct {
	first, offset, size int64
	columns             []schema.Column
}

// run is consecutive rows of one definition.
type run struct {
	first   int64
	rows    []rows.Row
	columns []schema.Column
}

func (r run) end() int64 { return r.first + int64(len(r.rows)) }

func (l *log) len() int64 { return l.tail.end() }

func (l *log) append(columns []schema.Column, chunk []rows.Row) error {
	if !sameLayout(l.tail.columns, columns) {
		l.seal(l.tail.rows)
		l.tail.columns = columns
	}
	for len(chunk) > 0 {
		n := min(len(chunk), blockRows-len(l.tail.rows))
		if l.tail.rows = append(l.tail.rows, chunk[:n]...); len(l.tail.rows) == blockRows {
			l.seal(l.tail.rows)
		}
		chunk = chunk[n:]
	}
	return l.packed.err
}

func (l *log) seal(tail []rows.Row) {
	if len(tail) == 0 {
		return
	}
	l.space = rows.AppendPacked(l.space[:0], tail)
	l.blocks = append(l.blocks, block{l.tail.first, l.packed.size, int64(len(l.space)), l.tail.columns})
	l.packed.write(l.space, l.packed.size)
	l.tail.first, l.tail.rows = l.len(), make([]rows.Row, 0, blockRows)
}

func (l *log) blockOf(n int64) int {
	return sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].first > n }) - 1
}

// from gives row n and some that follow it.
func (l *log) from(n int64) (run, error) {
	r := l.tail
	if n < r.first {
		if n < l.opened.first || n >= l.opened.end() {
			b := l.blocks[l.blockOf(n)]
			l.space = slices.Grow(l.space[:0], int(b.size))[:b.size]
			if l.packed.read(l.space, b.offset); l.packed.err != nil {
				return run{}, l.packed.err
			}
			chunk, err := rows.Unpack(l.space)
			if err != nil {
				return run{}, err
			}
			l.opened = run{b.first, chunk, b.columns}
		}
		r = l.opened
	}
	return run{n, r.rows[n-r.first:], r.columns}, nil
}

// cut keeps the first n rows.
func (l *log) cut(n int64) error {
	if n < l.tail.first {
		if _, err := l.from(n); err != nil {
			return err
		}
		at := l.blockOf(n)
		l.packed.resize(l.blocks[at].offset)
		l.blocks, l.tail, l.opened = l.blocks[:at], l.opened, run{}
	}
	l.tail.rows = slices.Clip(l.tail.rows[:n-l.tail.first])
	return nil
}

func sameLayout(a, b []schema.Column) bool {
	return slices.EqualFunc(a, b, func(a, b schema.Column) bool { return a.ID == b.ID && a.Type.Equal(b.Type) })
}

// converter lays out rows of one list of columns as another, matching them by ID. A
// column that the rows lack is Missing, as it is in stored rows that are older than it.
func converter(from, to []schema.Column, c types.Context) func(dst, src rows.Row) error {
	positions := make([]int, len(to))
	casts := make([]func(types.Value, types.Context) (types.Value, error), len(to))
	for i, column := range to {
		at := slices.IndexFunc(from, func(c schema.Column) bool { return c.ID == column.ID })
		if positions[i] = at; at >= 0 && !from[at].Type.Equal(column.Type) {
			casts[i] = types.Caster(from[at].Type, column.Type, false)
		}
	}
	return func(dst, src rows.Row) (err error) {
		for i, at := range positions {
			switch {
			case at < 0:
				dst[i] = to[i].Missing
			case casts[i] == nil || src[at].IsNull():
				dst[i] = src[at]
			default:
				if dst[i], err = casts[i](src[at], c); err != nil {
					return err
				}
			}
		}
		return nil
	}
}
