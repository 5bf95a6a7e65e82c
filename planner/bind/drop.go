package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

func (b *binder) drop(n *pg.DropStmt) plan.Statement {
	kind := objectName(n.RemoveType)
	if kind != "TABLE" && kind != "VIEW" && kind != "INDEX" {
		unsupported(nowhere, "DROP %s", kind)
	}
	define, what := &plan.Define{Tag: "DROP " + kind}, strings.ToLower(kind)
	for _, node := range n.Objects {
		parts := append([]string{"", ""}, names(node.GetList().Items)...)
		parts = parts[len(parts)-3:]
		name := &pg.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: nowhere}
		r := b.lookUp(name)
		indexed := b.indexed(name)
		switch {
		case !r.exists() && indexed == nil:
			missing := pgerr.New(pgerr.UndefinedTable, `%s "%s" does not exist`, what, name.Relname)
			if kind == "INDEX" {
				missing.Code = pgerr.UndefinedObject
			}
			skip(define, n.MissingOk, missing)
		case kind == "TABLE" && r.table != nil:
			t := b.ownTable(name)
			b.requireOwnTable(t)
			define.DropTables = appendNew(define.DropTables, t)
		case kind == "VIEW" && r.view != nil:
			b.requireOwnView(r.view)
			define.DropViews = appendNew(define.DropViews, r.view)
		case kind == "INDEX" && indexed != nil:
			b.revise(define, indexed).dropIndex(name.Relname)
		default:
			fail(nowhere, pgerr.WrongObjectType, `"%s" is not %s`, name.Relname, strings.Replace("a "+what, "a i", "an i", 1))
		}
	}
	for _, t := range define.DropTables {
		b.dropDependents(define, "table "+t.Name, n.Behavior, func(scan *tree.Rel) bool { return scan.Table.Generation == t.Generation })
	}
	for _, v := range define.DropViews {
		b.dropDependents(define, "view "+v.Name, n.Behavior, readsView(v))
	}
	return define
}

func (b *binder) requireOwnTable(t *schema.Table) {
	if b.Owner == nil {
		return
	}
	if err := b.Owner.RequireTable(t); err != nil {
		raise(nowhere, err)
	}
}

func (b *binder) requireOwnView(v *schema.View) {
	if b.Owner == nil {
		return
	}
	if err := b.Owner.RequireView(v); err != nil {
		raise(nowhere, err)
	}
}

func appendNew[T comparable](list []T, element T) []T {
	if slices.Contains(list, element) {
		return list
	}
	return append(list, element)
}

func (d *draft) dropIndex(name string) {
	d.Indexes = slices.DeleteFunc(d.Indexes, func(x schema.Index) bool {
		if x.Name == name && x.Constraint {
			raise(nowhere, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop index %s because constraint %s on table %s requires it", name, name, d.Name).
				WithHint("You can drop constraint %s on table %s instead.", name, d.Name))
		}
		return x.Name == name
	})
}

// dropDependents drops the views that read an object, which needs CASCADE.
func (b *binder) dropDependents(define *plan.Define, object string, behavior pg.DropBehavior, reads func(scan *tree.Rel) bool) {
	for _, v := range b.Catalog.Views(b.Database) {
		if slices.Contains(define.DropViews, v) || !v.Query.Any(func(r *tree.Rel) bool { return r.Op == tree.Scan && reads(r) }) {
			continue
		}
		if behavior != pg.DropBehavior_DROP_CASCADE {
			raise(nowhere, pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", object).
				WithDetail("view %s depends on %s", v.Name, object).WithHint("Use DROP ... CASCADE to drop the dependent objects too."))
		}
		define.DropViews = append(define.DropViews, v)
		define.Cascaded++
		define.Notices = append(define.Notices, pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to view %s", v.Name))
		b.dropDependents(define, "view "+v.Name, behavior, readsView(v))
	}
}
