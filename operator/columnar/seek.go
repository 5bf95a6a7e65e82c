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
	// Rows is how many they are, and Groups in how many row groups they lie.
	Rows, Groups int64

	groups []parquet.RowGroup
	blocks []block
}

// Seek selects a held copy's rows that have one of keys in the first column of its order, less those that their
// bounds in the second column rule out. It gives nil if it cannot tell where they lie.
func (c *Copies) Seek(held *Copy, keys []types.Value, mayMatter func(column tree.AttrID, b *Bounds) bool) *Selection {
	if !held.keyed() {
		return nil
	}
	d := c.directoryOf(held)
	if d.blocks == nil {
		return nil
	}
	s := &Selection{Copy: held, groups: d.groups}
	for _, key := range keys {
		for i := range d.blocks[key] {
			if b := &d.blocks[key][i]; !b.bounded || mayMatter(held.Order[1], &b.bounds) {
				s.blocks = append(s.blocks, *b)
			}
		}
	}
	slices.SortFunc(s.blocks, func(a, b block) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.from, b.from)) })
	s.blocks = slices.Compact(s.blocks) // a key may be given twice
	for i, b := range s.blocks {
		if s.Rows += b.to - b.from; i == 0 || b.group != s.blocks[i-1].group {
			s.Groups++
		}
	}
	return s
}

// Read gives a Scan's columns of the selected rows.
func (s *Selection) Read(scan *tree.Rel) rows.Reader {
	rest := s.blocks
	return rows.Func(func() ([]rows.Row, error) {
		if len(rest) == 0 {
			return nil, io.EOF
		}
		group, count := rest[0].group, 0
		var extents []extent
		for ; len(rest) > 0 && rest[0].group == group; rest = rest[1:] {
			b := rest[0]
			if last := len(extents) - 1; last >= 0 && extents[last].to == b.from {
				extents[last].to = b.to
			} else {
				extents = append(extents, b.extent)
			}
			count += int(b.to - b.from)
		}
		chunk := rows.NewChunk(count, len(scan.Columns))
		for i, attr := range scan.Attrs {
			if err := s.fill(chunk, i, attr, s.groups[group].ColumnChunks(), extents); err != nil {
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
