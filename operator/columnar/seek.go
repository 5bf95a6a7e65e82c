package columnar

import (
	"cmp"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Selection is some rows of a copy, which are read without the engine. That costs far less to begin, and more for each row.
type Selection struct {
	Copy *Copy
	Rows int64

	parts []part
}

// part is what is selected of one row group.
type part struct {
	group   *rowGroup
	extents []extent
	rows    int64
}

// Groups is how many row groups must be decoded.
func (s *Selection) Groups() int64 { return int64(len(s.parts)) }

// Seek selects a held copy's rows that have one of keys in the first column of its order, less those that their
// bounds in the second column rule out. It gives nil if it cannot tell where they lie.
func (c *Copies) Seek(held *Copy, keys []types.Value, mayMatter func(column tree.AttrID, b *Bounds) bool) *Selection {
	if !held.keyed() {
		return nil
	}
	d := c.directoryOf(held)
	if d == nil {
		return nil
	}
	s, compare := &Selection{Copy: held}, types.Comparer(held.Columns[held.position(held.Order[0])].Type)
	for _, g := range d {
		var extents []extent
		for _, key := range keys {
			if key.IsNull() || !g.least.IsNull() && !g.most.IsNull() && (compare(key, g.least) < 0 || compare(key, g.most) > 0) {
				continue
			}
			if g.blocks() == nil {
				return nil
			}
			blocks := g.blocks()[key]
			for i := range blocks {
				if b := &blocks[i]; !b.bounded || mayMatter(held.Order[1], &b.bounds) {
					extents = append(extents, b.extent)
				}
			}
		}
		if p := joined(g, extents); p.rows > 0 {
			s.parts, s.Rows = append(s.parts, p), s.Rows+p.rows
		}
	}
	return s
}

// joined puts blocks in order, each once although a key may be given twice, and makes one extent of neighbours.
func joined(g *rowGroup, blocks []extent) part {
	p := part{group: g}
	slices.SortFunc(blocks, func(a, b extent) int { return cmp.Compare(a.from, b.from) })
	for _, b := range slices.Compact(blocks) {
		if last := len(p.extents) - 1; last >= 0 && p.extents[last].to == b.from {
			p.extents[last].to = b.to
		} else {
			p.extents = append(p.extents, b)
		}
		p.rows += b.to - b.from
	}
	return p
}

// Read gives a Scan's columns of the selected rows.
func (s *Selection) Read(scan *tree.Rel) rows.Reader {
	rest := s.parts
	return rows.Func(func() ([]rows.Row, error) {
		if len(rest) == 0 {
			return nil, io.EOF
		}
		p := rest[0]
		rest = rest[1:]
		chunk := rows.NewChunk(int(p.rows), len(scan.Columns))
		for i, attr := range scan.Attrs {
			if err := s.fill(chunk, i, attr, p.group.columns, p.extents); err != nil {
				return nil, pgerr.New(pgerr.IOError, "could not read the columnar copy %s: %v", s.Copy.path, err)
			}
		}
		return chunk, nil
	}, nil)
}

// fill gives one column of a chunk its values.
func (s *Selection) fill(chunk []rows.Row, into int, attr tree.Attr, from []parquet.ColumnChunk, extents []extent) error {
	at := s.Copy.position(attr.ID)
	if at < 0 {
		for _, row := range chunk {
			row[into] = attr.Missing
		}
		return nil
	}
	column := s.Copy.Columns[at]
	if err := decode(from[at], column.Type, extents, func(i int, v types.Value) { chunk[i][into] = v }); err != nil || column.Signs == 0 {
		return err
	}
	return decode(from[column.Signs], types.Bool, extents, func(i int, negative types.Value) {
		if negative.Bool() {
			chunk[i][into] = negativeZero
		}
	})
}
