package infer

import (
	"cmp"
	"slices"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/ingest/record"
)

// Survey finds what a table lacks for some records. A record that is sure to be refused asks for nothing.
type Survey struct {
	*Converter
	// Fit counts the records that may be stored.
	Fit int64

	row rows.Row
	// keys are those that have no column, in the order in which they came. typed counts those that are not only null.
	keys  []*newKey
	byKey map[string]*newKey
	typed int
	// found is for the gaps of the last record.
	found []finding
	// widths is by column, and mayWiden is asked at most once of each.
	widths   []width
	mayWiden func(schema.Column) bool
}

type newKey struct {
	key     string
	classes classes
}

type finding struct {
	known *newKey
	class classes
}

type width struct{ asked, allowed, wanted, inexact bool }

// Survey starts one. mayWiden says whether the network lets an integer column become a double precision.
func (c *Converter) Survey(mayWiden func(schema.Column) bool) *Survey {
	t := c.table
	return &Survey{Converter: c, row: make(rows.Row, len(t.Columns)), byKey: map[string]*newKey{}, widths: make([]width, len(t.Columns)), mayWiden: mayWiden}
}

// Add looks at a record.
func (s *Survey) Add(r *record.Record) {
	if s.fill(r, s.row) != nil || len(s.gaps) > 0 && (s.violation(s.row) != nil || !s.findRoom()) {
		return
	}
	s.Fit++
	for i, g := range s.gaps {
		if g.column >= 0 {
			s.widths[g.column].wanted = true
		} else {
			s.note(g.Key, s.found[i])
		}
	}
	for i := range s.widths {
		if c := &s.table.Columns[i]; c.Key != nil && c.Type.Kind == types.KindInt8 && !FitsDouble(s.row[i].Int()) {
			s.widths[i].inexact = true
		}
	}
}

// findRoom reports whether every gap of the last record can be filled.
func (s *Survey) findRoom() bool {
	s.found = s.found[:0]
	added := 0
	for i, g := range s.gaps {
		var f finding
		if g.column < 0 {
			var err error
			if f.class, err = s.classify(g.Member); err != nil {
				return false
			}
			if i < len(s.keys) && s.keys[i].key == g.Key {
				f.known = s.keys[i]
			} else {
				f.known = s.byKey[g.Key]
			}
			if f.class != 0 && (f.known == nil || f.known.classes == 0) {
				added++
			}
		} else if !s.widens(g) {
			return false
		}
		s.found = append(s.found, f)
	}
	return added == 0 || len(s.table.Columns)+s.typed+added <= maxColumns
}

func (s *Survey) widens(g gap) bool {
	w, c := &s.widths[g.column], s.table.Columns[g.column]
	if !w.asked {
		declared := s.declared[g.Key].IsInteger()
		checked := slices.ContainsFunc(s.table.Checks, func(check schema.Check) bool { return slices.Contains(check.Reads, c.ID) })
		w.asked, w.allowed = true, c.Key != nil && !declared && !checked && s.mayWiden(c)
	}
	return w.allowed && !w.inexact
}

func (s *Survey) note(key string, f finding) {
	if f.known == nil {
		// A key that is null so far only holds its place.
		if f.class == 0 && (len(s.keys) >= maxColumns || len(key) > maxKey) {
			return
		}
		f.known = &newKey{key: strings.Clone(key)}
		s.keys, s.byKey[f.known.key] = append(s.keys, f.known), f.known
	}
	if f.known.classes == 0 && f.class != 0 {
		s.typed++
	}
	f.known.classes |= f.class
}

// Revised is the table with room for the records, or nil if there is nothing to change.
func (s *Survey) Revised() *schema.Table {
	t, changed := s.table.Clone(), s.typed > 0
	for i, w := range s.widths {
		if w.wanted && !w.inexact {
			t.Columns[i], changed = t.Columns[i].Widened(types.Float8), true
		}
	}
	if !changed {
		return nil
	}
	// A key that is a name already has the first claim to it, but columns stand in the order of their keys' coming.
	for _, isName := range []bool{true, false} {
		for _, k := range s.keys {
			if k.classes == 0 || isName != (Name(k.key) == k.key && !slices.Contains(reserved, k.key)) {
				continue
			}
			of, declared := s.declared[k.key]
			if !declared {
				of = k.classes.columnType()
			}
			addColumn(t, k.key, of)
		}
	}
	came := func(c schema.Column) int { return slices.Index(s.keys, s.byKey[*c.Key]) }
	slices.SortFunc(t.Columns[len(s.table.Columns):], func(a, b schema.Column) int { return cmp.Compare(came(a), came(b)) })
	return t
}
