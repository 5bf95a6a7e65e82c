package bind

import (
	"cmp"
	"slices"
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
	"tributary/planner/rewrite"
)

// maxViewUses bounds the views that one statement expands, since each may read another several times.
const maxViewUses = 1000

func (b *binder) createView(n *pg.ViewStmt) plan.Statement {
	b.checkNewRelation(n.View)
	if len(n.Options) > 0 || n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION {
		unsupported(nowhere, "a view with options")
	}
	b.named = map[int32]relation{}
	query := b.storing().top().query(n.Query.GetSelectStmt())
	fields := b.declaredFields(query.Output())
	if len(n.Aliases) > len(fields) {
		fail(nowhere, pgerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	var items []tree.Item
	for i, c := range query.Output() {
		if i < len(n.Aliases) {
			c.Name = names(n.Aliases)[i]
		}
		if slices.ContainsFunc(items, func(item tree.Item) bool { return item.Name == c.Name }) {
			fail(nowhere, pgerr.DuplicateColumn, `column "%s" specified more than once`, c.Name)
		}
		items = append(items, b.ids.Item(c.Name, tree.Cast(c.Ref(), fields[i].Type)))
	}
	// With only the columns that it uses, the view does not stand in the way of dropping others.
	view := &schema.View{Database: b.Database, Name: n.View.Relname, Query: rewrite.DropUnused(query.Projected(items))}
	b.recordText(view, n)
	switch old := b.Catalog.View(b.Database, view.Name); {
	case old != nil && n.Replace:
		b.requireOwnView(old)
		b.checkReplacement(old, view)
	case b.nameTaken(view.Name, nil) && n.Replace:
		fail(nowhere, pgerr.WrongObjectType, `"%s" is not a view`, view.Name)
	case b.nameTaken(view.Name, nil):
		raise(nowhere, alreadyExists(view.Name))
	}
	return &plan.Define{Tag: "CREATE VIEW", PutViews: []*schema.View{view}}
}

// checkReplacement lets a view only gain columns, so that those which read it stay right.
func (b *binder) checkReplacement(old, view *schema.View) {
	columns := view.Query.Output()
	for i, c := range old.Query.Output() {
		switch {
		case i >= len(columns):
			fail(nowhere, pgerr.InvalidTableDefinition, "cannot drop columns from view")
		case c.Name != columns[i].Name:
			fail(nowhere, pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, c.Name, columns[i].Name)
		case !c.Type.Equal(columns[i].Type):
			fail(nowhere, pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, c.Name, c.Type, columns[i].Type)
		}
	}
}

func isViewScan(r *tree.Rel) bool {
	return r.Op == tree.Scan && r.Table.Generation == "" && r.Table.Schema == ""
}

func readsView(v *schema.View) func(*tree.Rel) bool {
	return func(scan *tree.Rel) bool { return isViewScan(scan) && scan.Table.Name == v.Name }
}

func viewColumns(v *schema.View) (columns []schema.Column) {
	for i, c := range v.Query.Output() {
		columns = append(columns, schema.Column{ID: tree.AttrID(strconv.Itoa(i)), Name: c.Name, Type: c.Type})
	}
	return columns
}

// readView gives a view's query, or for a stored tree a scan of it whose attributes are its columns' positions.
func (b *binder) readView(v *schema.View) *tree.Rel {
	if b.keepViews {
		return b.scan(&tree.TableRef{Database: v.Database, Name: v.Name}, viewColumns(v))
	}
	b.views = appendNew(b.views, v)
	// Each scan gets a reference of its own, by which it is told from one that the statement makes itself.
	return b.expandView(v).Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.Scan {
			return r
		}
		scan := *r
		scan.Table = new(*r.Table)
		b.fromViews[scan.Table] = true
		return &scan
	})
}

func (b *binder) expandView(v *schema.View) *tree.Rel {
	if b.viewUses++; b.viewUses > maxViewUses {
		fail(nowhere, pgerr.InvalidObjectDefinition, `view "%s" reads itself, or too many other views`, v.Name)
	}
	return b.imported(v.Query).Rewrite(func(r *tree.Rel) *tree.Rel {
		if !isViewScan(r) {
			return r
		}
		inner := b.Catalog.View(r.Table.Database, r.Table.Name)
		if inner == nil {
			fail(nowhere, pgerr.UndefinedTable, `view "%s" reads "%s", which does not exist`, v.Name, r.Table.Name)
		}
		query := b.expandView(inner)
		columns := make([]tree.Column, len(r.Attrs))
		for i, attr := range r.Attrs {
			position, _ := strconv.Atoi(string(attr.ID))
			columns[i] = query.Output()[position]
		}
		return query.Projected(tree.Rename(columns, r.Columns))
	})
}

// imported is a stored tree under this statement's own numbers for columns and common tables.
func (b *binder) imported(stored *tree.Rel) *tree.Rel {
	refs := map[int]int{}
	return b.ids.Copy(stored).Rewrite(func(r *tree.Rel) *tree.Rel {
		if r.Op != tree.With && r.Op != tree.Recursive && r.Op != tree.Shared {
			return r
		}
		b.lastShared++
		refs[r.Ref] = cmp.Or(refs[r.Ref], b.lastShared)
		renumbered := *r
		renumbered.Ref = refs[r.Ref]
		return &renumbered
	})
}
