package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"tributary/dialect/identifier"
	"tributary/dialect/schema"
)

// mentions is what a query's text says of tables and columns.
type mentions struct {
	// tables are the names in FROM, in the order of the text.
	tables []*pg.Node
	names  map[string]bool
	// unnamed is whether it may read columns without naming them.
	unnamed bool
}

func mentionsIn(query *pg.Node) mentions {
	m := mentions{names: map[string]bool{}}
	var bare []string
	_ = protorange.Range(query.ProtoReflect(), func(path protopath.Values) error { // it fails only if this does
		message, ok := path.Index(-1).Value.Interface().(protoreflect.Message)
		if !ok {
			return nil
		}
		switch n := message.Interface().(type) {
		case *pg.Node:
			if table := n.GetRangeVar(); table != nil {
				m.tables = append(m.tables, n)
			}
		case *pg.String:
			m.names[n.Sval] = true
		case *pg.ColumnRef:
			bare = append(bare, n.Fields[len(n.Fields)-1].GetString_().GetSval())
		case *pg.A_Star:
			m.unnamed = true
		case *pg.JoinExpr:
			m.unnamed = m.unnamed || n.IsNatural || n.Alias != nil
		case *pg.Alias:
			m.unnamed = m.unnamed || len(n.Colnames) > 0
		}
		return nil
	})
	slices.SortFunc(m.tables, func(a, b *pg.Node) int { return cmp.Compare(a.GetRangeVar().Location, b.GetRangeVar().Location) })
	for _, n := range m.tables {
		m.unnamed = m.unnamed || slices.Contains(bare, aliasOf(n.GetRangeVar()).Aliasname) // a whole row
	}
	return m
}

func aliasOf(n *pg.RangeVar) *pg.Alias { return cmp.Or(n.Alias, &pg.Alias{Aliasname: n.Relname}) }

// recordText keeps what ViewText needs.
func (b *binder) recordText(view *schema.View, n *pg.ViewStmt) {
	view.Text, _ = b.source.After()
	if aliases := names(n.Aliases); len(aliases) > 0 {
		for i, alias := range aliases {
			aliases[i] = identifier.Quote(alias)
		}
		view.Text = fmt.Sprintf("SELECT * FROM (%s\n) %s (%s)", view.Text, identifier.Quote(view.Name), strings.Join(aliases, ", "))
	}
	for _, table := range mentionsIn(n.Query).tables {
		var source schema.ViewSource
		var columns []schema.Column
		switch r := b.named[table.GetRangeVar().Location]; {
		case r.view != nil:
			columns = viewColumns(r.view)
		case r.schema == publicSchema:
			source.Generation, columns = r.table.Generation, r.table.Columns
		}
		for _, c := range columns {
			source.Columns = append(source.Columns, schema.SourceColumn{ID: c.ID, Name: c.Name})
		}
		view.Sources = append(view.Sources, source)
	}
}

// ViewText is a query that means today what a view does. It is the text as written, unless what that reads has been
// renamed or has other columns. Then each such table stands under its old name, with its old columns.
func ViewText(v *schema.View, catalog Catalog) string {
	parsed, err := pg.Parse(v.Text)
	if err != nil || len(parsed.Stmts) != 1 {
		return v.Text
	}
	m, changed := mentionsIn(parsed.Stmts[0].Stmt), false
	for i, source := range v.Sources[:min(len(v.Sources), len(m.tables))] {
		written := m.tables[i].GetRangeVar()
		name, columns := sourceToday(source, written.Relname, v.Database, catalog)
		switch {
		case name == "":
			continue
		case m.notices(source.Columns, columns):
			m.tables[i].Node = &pg.Node_RangeSubselect{RangeSubselect: &pg.RangeSubselect{
				Subquery: m.asItWas(source.Columns, name, columns), Alias: aliasOf(written)}}
		case name != written.Relname:
			// The schema keeps a WITH query from taking the new name.
			written.Alias, written.Schemaname, written.Relname = aliasOf(written), publicSchema, name
		default:
			continue
		}
		changed = true
	}
	if changed {
		if text, err := pg.Deparse(parsed); err == nil {
			return text
		}
	}
	return v.Text
}

// sourceToday gives the name and the columns that a source has now, or nothing if it is not a user's table or view.
func sourceToday(source schema.ViewSource, written, database string, catalog Catalog) (string, []schema.Column) {
	for _, t := range catalog.Tables(database) {
		if t.Generation == source.Generation {
			return t.Name, t.Columns
		}
	}
	if v := catalog.View(database, written); v != nil && source.Generation == "" && len(source.Columns) > 0 {
		return v.Name, viewColumns(v)
	}
	return "", nil
}

// notices reports whether the text could mean something else now that a table's columns have changed.
func (m mentions) notices(then []schema.SourceColumn, now []schema.Column) bool {
	differing := map[schema.SourceColumn]bool{}
	for _, c := range then {
		differing[c] = true
	}
	for _, c := range now {
		key := schema.SourceColumn{ID: c.ID, Name: c.Name}
		differing[key] = !differing[key]
	}
	for c, differs := range differing {
		if differs && (m.unnamed || m.names[c.Name]) {
			return true
		}
	}
	return false
}

// asItWas selects a table's old columns under their old names. One that was dropped, and so is not read, keeps its place.
func (m mentions) asItWas(then []schema.SourceColumn, table string, now []schema.Column) *pg.Node {
	query := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
		FromClause: []*pg.Node{pg.MakeFullRangeVarNode(publicSchema, table, "", 0)}}
	query.FromClause[0].GetRangeVar().Alias = nil
	add := func(value *pg.Node, as string) {
		query.TargetList = append(query.TargetList, pg.MakeResTargetNodeWithNameAndVal(as, value, 0))
	}
	column := func(name string) *pg.Node { return pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(name)}, 0) }
	for _, old := range then {
		switch at := slices.IndexFunc(now, func(c schema.Column) bool { return c.ID == old.ID }); {
		case at < 0:
			add(&pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Isnull: true}}}, old.Name)
		case now[at].Name == old.Name:
			add(column(old.Name), "")
		default:
			add(column(now[at].Name), old.Name)
		}
	}
	for _, hidden := range hiddenColumns {
		if m.names[hidden.Name] {
			add(column(hidden.Name), "")
		}
	}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}
}
