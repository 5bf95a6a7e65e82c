package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// editCounts says how often each part of a table has been changed. Of rival revisions, the
// one that changed a part more often gives it, so an untouched part never undoes a change.
type editCounts map[string]int

const namePart = "name"

func columnPart(id tree.AttrID, aspect string) string { return "column " + aspect + " " + string(id) }
func indexPart(x schema.Index) string                 { return "index " + x.Name }
func checkPart(c schema.Check) string                 { return "check " + c.Name }

// parts spells out each part of t that can be changed by itself.
func parts(t *schema.Table) map[string]string {
	all := map[string]string{namePart: t.Name}
	for _, c := range t.Columns {
		all[columnPart(c.ID, "name")] = c.Name
		all[columnPart(c.ID, "null")] = fmt.Sprint(c.NotNull)
		all[columnPart(c.ID, "default")] = asJSON(c.Default) + string(c.Serial)
	}
	for _, x := range t.Indexes {
		all[indexPart(x)] = asJSON(x)
	}
	for _, c := range t.Checks {
		all[checkPart(c)] = asJSON(c)
	}
	return all
}

// after counts the changes that lead from base to t as well.
func (counts editCounts) after(base, t *schema.Table) editCounts {
	counts = copied(counts)
	old := parts(base)
	for part, value := range parts(t) {
		if old[part] != value {
			counts[part]++
		}
		delete(old, part)
	}
	for part := range old {
		counts[part]++
	}
	return counts
}

// merger joins rival revisions of one table. Where they clash the one added first wins,
// and no column is lost, so that no store is told to discard values.
type merger struct {
	table  *schema.Table
	counts editCounts
	clash  string
}

// mergeRevisions takes revisions with the winner first, and says on what they clash, if anything.
func mergeRevisions(revisions []*record) (*tableBody, string) {
	first := revisions[0].body.(*tableBody)
	if len(revisions) == 1 {
		return first, ""
	}
	m := merger{table: first.Schema.Clone(), counts: copied(first.Edits)}
	for _, r := range revisions[1:] {
		m.add(r.body.(*tableBody))
	}
	m.tidy()
	return &tableBody{relation: relation{m.table.Name, first.Database, first.Life}, Schema: m.table, Edits: m.counts}, m.clash
}

func (m *merger) add(rival *tableBody) {
	t := m.table
	newer := func(part string) bool { return rival.Edits[part] > m.counts[part] }
	if newer(namePart) {
		t.Name = rival.Name
	}
	for _, id := range rival.Schema.Dropped {
		if !slices.Contains(t.Dropped, id) {
			t.Dropped = append(t.Dropped, id)
		}
	}
	for _, c := range rival.Schema.Columns {
		if at := t.Position(c.ID); at < 0 {
			t.Columns = append(t.Columns, c)
		} else if !slices.Contains(t.Dropped, c.ID) {
			m.mergeColumn(&t.Columns[at], c, newer)
		}
	}
	t.Indexes = mergeNamed(t.Indexes, rival.Schema.Indexes, indexPart, newer)
	t.Checks = mergeNamed(t.Checks, rival.Schema.Checks, checkPart, newer)
	for part, n := range rival.Edits {
		m.counts[part] = max(m.counts[part], n)
	}
}

func (m *merger) mergeColumn(c *schema.Column, rival schema.Column, newer func(string) bool) {
	if newer(columnPart(c.ID, "name")) {
		c.Name = rival.Name
	}
	if newer(columnPart(c.ID, "null")) {
		c.NotNull = rival.NotNull
	}
	narrow, wide := *c, rival
	if schema.Widens(rival.Type, c.Type) {
		narrow, wide = rival, *c
	}
	if schema.Widens(narrow.Type, wide.Type) {
		narrow = narrow.Widened(wide.Type)
	}
	if !narrow.Type.Equal(wide.Type) || narrow.Missing != wide.Missing {
		m.clash = cmp.Or(m.clash, fmt.Sprintf("the definition of column %q", c.Name))
		return
	}
	if newer(columnPart(c.ID, "default")) {
		c.Default, c.Serial = rival.Default, rival.Serial
	}
	c.Type, c.Missing = wide.Type, wide.Missing
	if c.Default != nil {
		c.Default = tree.Cast(c.Default, c.Type)
	}
}

func mergeNamed[T any](ours, theirs []T, part func(T) string, newer func(string) bool) []T {
	return append(
		without(ours, func(item T) bool { return newer(part(item)) }),
		without(theirs, func(item T) bool { return !newer(part(item)) })...)
}

// tidy makes the union a valid table.
func (m *merger) tidy() {
	t := m.table
	gone := func(id tree.AttrID) bool { return slices.Contains(t.Dropped, id) }
	t.Columns = slices.DeleteFunc(t.Columns, func(c schema.Column) bool { return gone(c.ID) })
	t.Checks = slices.DeleteFunc(t.Checks, func(c schema.Check) bool { return slices.ContainsFunc(c.Reads, gone) })
	t.Indexes = slices.DeleteFunc(t.Indexes, func(x schema.Index) bool { return slices.ContainsFunc(t.Dropped, x.Has) })
	for i, c := range t.Columns {
		first := t.Named(c.Name)
		switch {
		case first == i:
		case c.Key != nil: // It is known by its key, so any name will do.
			t.Columns[i].Name = t.FreeColumnName(c.Name)
		case t.Columns[first].Key != nil:
			t.Columns[first].Name = t.FreeColumnName(c.Name)
		default:
			m.clash = cmp.Or(m.clash, fmt.Sprintf("which column is named %q", c.Name))
			t.Columns[i].Name = t.FreeColumnName(c.Name)
		}
	}
	hasPrimary := false
	for i, x := range t.Indexes {
		t.Indexes[i].Primary = x.Primary && !hasPrimary
		hasPrimary = hasPrimary || x.Primary
	}
}
