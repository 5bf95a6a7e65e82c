package database

import (
	"cmp"
	"maps"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/operator/partition"
	"tributary/operator/store"
)

// catalog describes the stored tables. Neither it nor its parts change once committed.
type catalog struct {
	version int64
	// lastID is the last ID given to a table, a segment or a counter.
	lastID int64
	tables map[tree.Generation]*table
}

// table is a logical table as it is stored. Its JSON form lies in the books, as does a segment's.
type table struct {
	Definition *schema.Table `json:"definition"`
	// Names are the physical names of Definition's columns.
	Names []string `json:"names"`
	// Contested says that rows of it may be set aside, and Captured that its segments have the triggers that follow other programs.
	Contested bool `json:"contested,omitempty"`
	Captured  bool `json:"captured,omitempty"`

	id int64
	// segments are the base table and then the partitions, by their start.
	segments []*segment
}

type segment struct {
	// Name is the physical one.
	Name string `json:"name"`
	// Range is nil for a base table. Column is what it bounds, which may since have been dropped.
	Range  *partition.Range `json:"range,omitempty"`
	Column tree.AttrID      `json:"column,omitempty"`
	// ColumnName is the last name that Column had.
	ColumnName string  `json:"column_name,omitempty"`
	Indexes    []index `json:"indexes,omitempty"`

	id int64
}

// index is a physical index, under its physical name.
type index = schema.Index

func (c *catalog) inOrder() []*table {
	return slices.SortedFunc(maps.Values(c.tables), func(a, b *table) int { return cmp.Compare(a.id, b.id) })
}

func (c *catalog) definitions() (all []*schema.Table) {
	for _, t := range c.inOrder() {
		all = append(all, t.Definition)
	}
	return all
}

func (t *table) generation() tree.Generation { return t.Definition.Generation }

// clone is a copy of t that can be changed, though not its segments.
func (t *table) clone() *table {
	c := *t
	c.Names, c.segments = slices.Clone(t.Names), slices.Clone(t.segments)
	return &c
}

func (t *table) column(at int) store.Column {
	return store.Column{Name: t.Names[at], Type: t.Definition.Columns[at].Type}
}

func (t *table) physical(s *segment) store.Table {
	columns := make([]store.Column, len(t.Names))
	for i := range columns {
		columns[i] = t.column(i)
	}
	return store.Table{Name: s.Name, Columns: columns}
}

// label is a segment's logical name.
func (t *table) label(s *segment) string {
	if s.Range == nil {
		return t.Definition.Name
	}
	return s.Range.Name(t.Definition.Name, s.ColumnName)
}

// segment finds a segment by its ID, or gives nil.
func (t *table) segment(id int64) *segment {
	if at := slices.IndexFunc(t.segments, func(s *segment) bool { return s.id == id }); at >= 0 {
		return t.segments[at]
	}
	return nil
}

func compareSegments(a, b *segment) int {
	if a.Range == nil || b.Range == nil { // a base table is older than its partitions
		return cmp.Compare(a.id, b.id)
	}
	return cmp.Or(cmp.Compare(a.Range.From, b.Range.From), cmp.Compare(a.id, b.id))
}
