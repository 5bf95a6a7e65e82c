package shown

import (
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/ledger"
	"tributary/ledger/uns"
)

// NamespaceColumns are those of NamespaceRows.
var NamespaceColumns = []types.Field{
	{Name: "path", Type: types.Text}, {Name: "name", Type: types.Text}, {Name: "parent", Type: types.Text},
	{Name: "depth", Type: types.Int4}, {Name: "leaf", Type: types.Bool},
	{Name: "dbms", Type: types.Text}, {Name: "table_name", Type: types.Text}, {Name: "filter", Type: types.Text},
	{Name: "time_column", Type: types.Text}, {Name: "value_column", Type: types.Text},
	{Name: "table_exists", Type: types.Bool}, {Name: "id", Type: types.Text},
}

// NamespaceRows has a row for each of the nodes, which are of v's namespace.
func NamespaceRows(v *ledger.View, nodes []uns.Node) []rows.Row {
	tree, list := v.Namespace(), rows.NewChunk(len(nodes), len(NamespaceColumns))
	for i, n := range nodes {
		tie, exists := uns.Tie{}, types.Null
		if n.Tie != nil {
			tie, exists = *n.Tie, types.NewBool(v.Table(n.Tie.Database, n.Tie.Table) != nil)
		}
		copy(list[i], rows.Row{
			TextOrNull(string(n.Path)), TextOrNull(n.Path.Name()), TextOrNull(string(n.Path.Parent())),
			types.NewInt(int64(n.Path.Depth())), types.NewBool(tree.Leaf(n.Path)),
			TextOrNull(tie.Database), TextOrNull(tie.Table), TextOrNull(tie.Where),
			TextOrNull(tie.TimeColumn), TextOrNull(tie.ValueColumn),
			exists, TextOrNull(n.ID),
		})
	}
	return list
}

// TextOrNull is the cell for a text that may be missing.
func TextOrNull(text string) types.Value {
	if text == "" {
		return types.Null
	}
	return types.NewStr(text)
}
