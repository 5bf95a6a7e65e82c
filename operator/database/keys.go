package database

import (
	"math"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/store"
)

// keyOf is a key of a stored table. A native index keeps it within a segment, and look-ups across them.
type keyOf struct {
	*table
	index     schema.Index
	positions []int
}

func (t *table) key(x schema.Index) keyOf {
	return keyOf{table: t, index: x, positions: t.Definition.Positions(x)}
}

// match is a stored row, whole.
type match struct {
	segment *segment
	row     rows.Row
}

// pick gives the values at those positions of each row.
func pick(chunk []rows.Row, positions []int) []rows.Row {
	picked := rows.NewChunk(len(chunk), len(positions))
	for i, row := range chunk {
		for j, at := range positions {
			picked[i][j] = row[at]
		}
	}
	return picked
}

// spell gives each of keys a string that is the same for equal ones, or "" for one with a NULL, which equals none.
func (k keyOf) spell(keys []rows.Row) []string {
	spelt := make([]string, len(keys))
	var scratch []byte
	for i, values := range keys {
		if slices.ContainsFunc(values, types.Value.IsNull) {
			continue
		}
		scratch = scratch[:0]
		for j, at := range k.positions {
			scratch = types.AppendKey(scratch, k.Definition.Columns[at].Type, values[j])
		}
		spelt[i] = string(scratch)
	}
	return spelt
}

// rivals lists those of segments, other than s, that can hold a key which s can.
func (k keyOf) rivals(s *segment, segments []*segment) []*segment {
	return slices.DeleteFunc(slices.Clone(segments), func(o *segment) bool {
		return o.id == s.id || s.Range != nil && o.Column == s.Column && k.index.Has(s.Column) && !o.Range.Overlaps(*s.Range)
	})
}

// find looks for keys in segments. The match of one that is not there is zero.
func (k keyOf) find(r store.Reader, keys []rows.Row, segments []*segment) ([]match, error) {
	spelt, found := k.spell(keys), make(map[string]match, len(keys))
	var distinct []rows.Row
	for i, name := range spelt {
		if _, seen := found[name]; !seen && name != "" {
			found[name], distinct = match{}, append(distinct, keys[i])
		}
	}
	spans := spansOf(distinct, len(k.positions))
	for _, s := range segments {
		stored, err := k.findIn(r, s, distinct, spans)
		if err != nil {
			return nil, err
		}
		for i, name := range k.spell(pick(stored, k.positions)) {
			found[name] = match{s, stored[i]}
		}
	}
	matches := make([]match, len(keys))
	for i, name := range spelt {
		matches[i] = found[name]
	}
	return matches, nil
}

// span is the least and the greatest of a column's values, if they are times.
type span struct{ least, most int64 }

func spansOf(keys []rows.Row, width int) []span {
	spans := slices.Repeat([]span{{math.MaxInt64, math.MinInt64}}, width)
	for _, values := range keys {
		for i, v := range values {
			spans[i] = span{min(spans[i].least, v.Int()), max(spans[i].most, v.Int())}
		}
	}
	return spans
}

// findIn asks a segment only for the keys that are within its range.
func (k keyOf) findIn(r store.Reader, s *segment, keys []rows.Row, spans []span) ([]rows.Row, error) {
	if i := slices.Index(k.positions, k.Definition.Position(s.Column)); i >= 0 {
		from, to := s.Range.Bounds(k.Definition.Columns[k.positions[i]].Type)
		if spans[i].most < from || spans[i].least >= to {
			return nil, nil
		}
		keys = slices.DeleteFunc(slices.Clone(keys), func(values rows.Row) bool { return values[i].Int() < from || values[i].Int() >= to })
	}
	return r.Find(k.physical(s), k.positions, keys)
}

func firstMatch(matches []match) int {
	return slices.IndexFunc(matches, func(m match) bool { return m.row != nil })
}
