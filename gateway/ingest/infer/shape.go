package infer

import (
	"strings"

	"tributary/dialect/schema"
	"tributary/gateway/ingest/record"
)

// shape is what follows from a record's keys and their order, which most records share with the one before.
type shape struct {
	fields []field
	// absent lists the columns that no key feeds.
	absent []int
}

type field struct {
	key string
	// column is -1 if the table has none for the key.
	column int
	// repeats is the earlier member that has the same key, or -1.
	repeats int
}

// maxShapeBytes bounds the keys of the shapes that are remembered.
const maxShapeBytes = 256 << 10

type shapes struct {
	table *schema.Table
	last  *shape
	// known is by the keys, each followed by a zero byte.
	known  map[string]*shape
	size   int
	joined []byte
}

func (s *shapes) of(members []record.Member) *shape {
	if s.last != nil && s.last.fits(members) {
		return s.last
	}
	s.joined = s.joined[:0]
	for i := range members {
		s.joined = append(append(s.joined, members[i].Key...), 0)
	}
	if s.last = s.known[string(s.joined)]; s.last == nil {
		if s.size += len(s.joined) + len(s.table.Columns); s.known == nil || s.size > maxShapeBytes {
			s.known, s.size = map[string]*shape{}, 0
		}
		joined := string(s.joined)
		s.last = newShape(s.table, strings.Split(joined, "\x00")[:len(members)])
		s.known[joined] = s.last
	}
	return s.last
}

func (s *shape) fits(members []record.Member) bool {
	if len(members) != len(s.fields) {
		return false
	}
	for i := range members {
		if members[i].Key != s.fields[i].key {
			return false
		}
	}
	return true
}

// newShape gives each key the column that was made for it, or else the declared one that has its
// very name, or else the one that has its Name and no better claim.
func newShape(t *schema.Table, keys []string) *shape {
	s, first := &shape{fields: make([]field, len(keys))}, make(map[string]int, len(keys))
	for i, key := range keys {
		earlier, repeated := first[key]
		if !repeated {
			first[key], earlier = i, -1
		}
		s.fields[i] = field{key, -1, earlier}
	}
	for at, c := range t.Columns {
		if c.Key != nil {
			if i, given := first[*c.Key]; given {
				s.fields[i].column = at
			}
		}
	}
	declared := declaredNames(t)
	fed := make([]bool, len(t.Columns))
	for _, spell := range []func(string) string{func(key string) string { return key }, Name} {
		for i := range s.fields {
			f := &s.fields[i]
			if f.column < 0 && f.repeats < 0 {
				if at, found := declared[spell(f.key)]; found && !fed[at] {
					f.column = at
				}
			}
			if f.column >= 0 {
				fed[f.column] = true
			}
		}
	}
	for at := range fed {
		if !fed[at] {
			s.absent = append(s.absent, at)
		}
	}
	return s
}

// declaredNames finds the columns whose names someone chose, by declaring or renaming them. One that
// needs quotes answers to its plain form too.
func declaredNames(t *schema.Table) map[string]int {
	names := map[string]int{}
	for at, c := range t.Columns {
		if isSystem(c) || hasInferredName(c) {
			continue
		}
		if _, taken := names[Name(c.Name)]; !taken {
			names[Name(c.Name)] = at
		}
		names[c.Name] = at
	}
	return names
}

// hasInferredName reports whether a column has its key's Name, perhaps with a number.
func hasInferredName(c schema.Column) bool {
	if c.Key == nil {
		return false
	}
	name := Name(*c.Key)
	stem, numbered := strings.CutSuffix(strings.TrimRight(c.Name, "0123456789"), "_")
	return c.Name == name || numbered && strings.HasPrefix(name, stem)
}
