// Package limits knows how large a row a PostgreSQL store takes, so that no other store takes a larger one.
package limits

import (
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
)

// PostgreSQL's limits and sizes, in bytes.
const (
	largestIndexRow, indexHeader = 2704, 8
	largestRow, rowHeader        = 8160, 23
	// A value above shortValue has a header of four bytes and not one. One above outOfLine can move out of its row.
	shortValue, outOfLine = 126, 24
	// partOverhead is the most that a part of an array or a document, or a numeric, takes beyond its text.
	partOverhead = 16
)

// Sizes refuses, on every store, a row that a PostgreSQL store might.
type Sizes struct {
	def *schema.Table
	// indexes are those that have a column of varying length, and positions their columns.
	indexes   []schema.Index
	positions [][]int
}

// NewSizes prepares the test of a table's rows.
func NewSizes(def *schema.Table) *Sizes {
	s := &Sizes{def: def}
	for _, x := range def.Indexes {
		for _, at := range def.Positions(x) {
			if def.Columns[at].Type.Length() < 0 {
				s.indexes, s.positions = append(s.indexes, x), append(s.positions, def.Positions(x))
				break
			}
		}
	}
	return s
}

// Check gives PostgreSQL's error for a row that is too large.
func (s *Sizes) Check(row rows.Row) error {
	for i, positions := range s.positions {
		size := indexHeader
		for _, at := range positions {
			if row[at].IsNull() {
				size += indexHeader
			}
			t, most := s.def.Columns[at].Type, largestRow
			if text := row[at].Str(); len(text) > largestIndexRow/len(positions)-2*indexHeader {
				if length := compressed(t, text); length < len(text) {
					most = length
				}
			}
			size = after(size, t, row[at], most)
		}
		if size = aligned(size, 8); size > largestIndexRow {
			e := pgerr.New(pgerr.ProgramLimitExceeded, `index row size %d exceeds btree version 4 maximum %d for index "%s"`, size, largestIndexRow, s.indexes[i].Name)
			e.Table, e.Constraint = s.def.Name, s.indexes[i].Name
			return e.WithHint("Values larger than 1/3 of a buffer page cannot be indexed.")
		}
	}
	columns := s.def.Columns
	if len(columns)*2*outOfLine < largestRow {
		return nil
	}
	size := aligned(rowHeader+len(columns)/8+1, 8) + 8 // with the bits for NULLs, and the row's identity
	for i, c := range columns {
		size = after(size, c.Type, row[i], outOfLine)
	}
	if size = aligned(size, 8); size > largestRow {
		return pgerr.New(pgerr.ProgramLimitExceeded, "row is too big: size %d, maximum size %d", size, largestRow)
	}
	return nil
}

// CheckAll gives the error of the first row that is too large.
func (s *Sizes) CheckAll(chunk []rows.Row) error {
	for _, row := range chunk {
		if err := s.Check(row); err != nil {
			return err
		}
	}
	return nil
}

func aligned(size, to int) int { return (size + to - 1) / to * to }

// after gives the size of a row once a value has been put at its end. Its length counts up to most.
func after(size int, t types.Type, v types.Value, most int) int {
	switch fixed := int(t.Length()); {
	case v.IsNull():
		return size
	case fixed > 0:
		return aligned(size, min(fixed, 8)) + fixed
	}
	length := min(lengthOf(t, v), most)
	if length <= shortValue {
		return size + 1 + length
	}
	return aligned(size, 4) + 4 + length
}

// lengthOf is exact for a string, and otherwise no less than what PostgreSQL stores.
func lengthOf(t types.Type, v types.Value) int {
	switch text := v.Str(); {
	case t.Array:
		length := 2 * partOverhead
		for _, element := range v.Elements() {
			length = after(length+3, t.Element(), element, largestRow)
		}
		return length + 8*len(v.Dimensions())
	case t.Is(types.KindNumeric):
		return types.MaxPrecision/2 + partOverhead
	case t.Is(types.KindJSONB):
		return len(text) + partOverhead*(1+strings.Count(text, ",")+strings.Count(text, ":")+strings.Count(text, "[")+strings.Count(text, "{"))
	default:
		return len(text)
	}
}

// SameSizes reports whether two revisions of a table have the same indexes to hold a row's size to.
func SameSizes(a, b *schema.Table) bool {
	return slices.EqualFunc(a.Indexes, b.Indexes, func(x, y schema.Index) bool { return slices.Equal(x.Columns, y.Columns) })
}
