package columnar

import (
	"math"
	"slices"

	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// Parquet's dictionaries take -0 for 0. So no file holds a -0: a
// column that has had one holds 0 in its place, and one more column says where that is.

var negativeZero = types.NewFloat(math.Copysign(0, -1))

// signed names a column in which a -0 has been met.
type signed struct {
	table  tree.Generation
	column tree.AttrID
}

// noteSigns notes the columns of a scan that will have a -0 when these copies are merged.
func (c *Copies) noteSigns(parts []*Copy, scan *tree.Rel) {
	for i, attr := range scan.Attrs {
		if scan.Columns[i].Type.IsFloat() && attr.Missing == negativeZero || slices.ContainsFunc(parts, func(part *Copy) bool {
			at := part.position(attr.ID)
			return at >= 0 && part.Columns[at].Signs > 0
		}) {
			c.signed[signed{scan.Table.Generation, attr.ID}] = true
		}
	}
}

// notingSigns notes the columns of a scan in which its rows have a -0.
func (c *Copies) notingSigns(reader rows.Reader, scan *tree.Rel) rows.Reader {
	return rows.Map(reader, func(chunk []rows.Row) ([]rows.Row, error) {
		for i, column := range scan.Columns {
			if column.Type.IsFloat() && slices.ContainsFunc(chunk, func(row rows.Row) bool { return row[i] == negativeZero }) {
				c.signed[signed{scan.Table.Generation, scan.Attrs[i].ID}] = true
			}
		}
		return chunk, nil
	})
}

// signsApart makes the columns of a file from those of a scan, and describes them.
func (c *Copies) signsApart(scan *tree.Rel, ids *tree.IDs) (items []tree.Item, layout []Column) {
	items = tree.Pass(scan.Columns)
	for i, column := range scan.Columns {
		layout = append(layout, Column{ID: scan.Attrs[i].ID, Type: column.Type})
		if !c.signed[signed{scan.Table.Generation, layout[i].ID}] {
			continue
		}
		zero := tree.Const(column.Type, types.NewFloat(0))
		isZero, isNegative := tree.Test(tree.OpEq, column.Ref(), zero), tree.Test(tree.OpEq, tree.Cast(column.Ref(), types.Text), tree.Text("-0"))
		items[i], layout[i].Signs = ids.Item("", tree.If(isZero, zero, column.Ref())), len(items)
		items = append(items, ids.Item("", tree.If(isZero, isNegative, tree.Bool(false))))
	}
	return items, layout
}

// withSign puts a value together again.
func withSign(value, negative *tree.Expr) *tree.Expr {
	return tree.If(negative, tree.Const(value.Type, negativeZero), value)
}
