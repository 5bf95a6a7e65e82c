// Package writeset holds what a transaction has written and not yet committed.
//
// For each table it keeps a log of the rows added and a log of the stored rows
// removed; an update is one of each. Nothing in a log changes, so a savepoint is
// the logs' lengths, and going back to it costs only what was done since. Logs and
// indexes move to temporary files as they grow. Every row keeps the definition
// that it was written under, and is read through any other by column ID.
package writeset

import (
	"cmp"
	"maps"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// Set is one transaction's writes. One goroutine changes it, while none reads it.
type Set struct {
	scratch Scratch
	tables  map[tree.Generation]*Table
	journal []step
}

// step undoes one statement's work on one table.
type step struct {
	table *Table
	// fresh says that the statement made table, in place of previous if that is not nil.
	fresh    bool
	previous *Table
	before   state
}

// Mark is a state of a set to which it can return. The zero Mark is the empty set.
type Mark int

// New makes an empty set.
func New(scratch Scratch) *Set {
	scratch.Memory = cmp.Or(scratch.Memory, defaultMemory)
	return &Set{scratch: scratch, tables: map[tree.Generation]*Table{}}
}

// Table gives the writes to a table for reading, or nil if there are none.
func (s *Set) Table(g tree.Generation) *Table { return s.tables[g] }

// Tables lists the tables that have writes, in the order of their generations.
func (s *Set) Tables() []*Table {
	return slices.SortedFunc(maps.Values(s.tables), func(a, b *Table) int {
		return cmp.Compare(a.def.Generation, b.def.Generation)
	})
}

// Write begins a statement that writes rows of def.
func (s *Set) Write(def *schema.Table) *Table {
	t := s.tables[def.Generation]
	if t == nil {
		return s.replace(def)
	}
	s.journal = append(s.journal, step{table: t, before: t.state()})
	t.define(def)
	return t
}

// Truncate removes every row of a table, stored or added.
func (s *Set) Truncate(def *schema.Table) { s.replace(def).truncated = true }

func (s *Set) replace(def *schema.Table) *Table {
	t := newTable(def, s.scratch)
	s.journal = append(s.journal, step{table: t, fresh: true, previous: s.tables[def.Generation]})
	s.tables[def.Generation] = t
	return t
}

// Mark is the present state. It must not be taken in the middle of a statement.
func (s *Set) Mark() Mark { return Mark(len(s.journal)) }

// RollbackTo undoes what was written since a mark. After a failure the set can only be closed.
func (s *Set) RollbackTo(mark Mark) error {
	for s.Mark() > mark {
		last := s.journal[len(s.journal)-1]
		s.journal = s.journal[:len(s.journal)-1]
		if !last.fresh {
			if err := last.table.restore(last.before); err != nil {
				return err
			}
			continue
		}
		g := last.table.def.Generation
		last.table.close()
		if s.tables[g] = last.previous; last.previous == nil {
			delete(s.tables, g)
		}
	}
	return nil
}

// Clear forgets every write, and frees the files.
func (s *Set) Clear() {
	for _, step := range s.journal {
		if step.fresh {
			step.table.close()
		}
	}
	s.journal = nil
	clear(s.tables)
}
