package access

import (
	"slices"

	"tributary/dialect/tree"
	"tributary/planner/plan"
)

// addressColumns is how many columns of an update's or a delete's query come before the old row.
const addressColumns = 2

// modify checks a write. As in PostgreSQL it needs SELECT on its own table only if it looks at the values there.
func (c checker) modify(m *plan.Modify) error {
	w, target := m.Write, targetScan(m)
	needs := []Privilege{Privilege(w.Kind)}
	if w.Conflict != nil && w.Conflict.Update != nil {
		needs = append(needs, Update, Select)
	}
	if w.Conflict != nil && w.Conflict.Named || returnsValues(w) || target != nil && looksAt(m, target) {
		needs = append(needs, Select)
	}
	if err := all(needs, func(p Privilege) error { return c.onTable(c.user, p, w.Table) }); err != nil {
		return err
	}
	if err := c.reads(m.Query, target); err != nil {
		return err
	}
	return c.reads(w.Returning, nil)
}

// targetScan finds the rows that an update or a delete is about: no other scan can ask where its rows lie.
func targetScan(m *plan.Modify) *tree.Rel {
	for _, scan := range scans(m.Query) {
		if scan.Table.Generation == m.Write.Table.Generation && slices.ContainsFunc(scan.Attrs, func(a tree.Attr) bool { return a.ID == tree.AttrRow }) {
			return scan
		}
	}
	return nil
}

// looksAt reports whether an update or a delete uses the target's columns for more than to name its rows and to keep what it does not set.
func looksAt(m *plan.Modify, target *tree.Rel) bool {
	top := m.Query
	for top.Op == tree.With {
		top = top.Inputs[1]
	}
	width := len(m.Write.Table.Columns)
	carried := slices.Concat(target.Columns[len(target.Columns)-addressColumns:], target.Columns[:width])
	if m.Write.Kind == plan.Update {
		carried = append(carried, target.Columns[:width]...)
	}
	passed := 0
	for i, item := range top.Items[:min(len(carried), len(top.Items))] {
		if e := item.Expr; e.Op == tree.OpColumn && e.Column == carried[i].ID && e.Pos == 0 {
			passed++
		}
	}
	return mentions(m.Query, target.Columns) > passed
}

// returnsValues reports whether RETURNING uses a column of the written rows.
func returnsValues(w *plan.Write) bool {
	return w.Returning != nil && w.Returning.Any(func(r *tree.Rel) bool {
		return r.Op == tree.Input && r.Ref == plan.Written && mentions(w.Returning, r.Columns[:len(w.Table.Columns)]) > 0
	})
}

// mentions counts the references to some columns in a tree.
func mentions(query *tree.Rel, columns []tree.Column) (count int) {
	wanted := tree.ColumnSet{}
	for _, c := range columns {
		wanted[c.ID] = true
	}
	query.WalkExprs(func(e *tree.Expr) bool {
		if e.Op == tree.OpColumn && wanted[e.Column] {
			count++
		}
		return true
	})
	return count
}
