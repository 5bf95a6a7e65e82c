package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/planner/plan"
)

func (b *binder) rename(n *pg.RenameStmt) plan.Statement {
	define := &plan.Define{Tag: "ALTER TABLE"}
	var change func(d *draft, from, to string)
	switch kind := n.RenameType; kind {
	case pg.ObjectType_OBJECT_INDEX, pg.ObjectType_OBJECT_TABLE:
		if kind == pg.ObjectType_OBJECT_INDEX {
			define.Tag = "ALTER INDEX"
		}
		// As in PostgreSQL, either statement renames a table or an index.
		if t := b.indexed(n.Relation); t != nil {
			b.revise(define, t).renameIndex(n.Relation.Relname, n.Newname)
			return define
		}
		change = (*draft).renameTable
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		change = (*draft).renameConstraint
	case pg.ObjectType_OBJECT_COLUMN:
		change = (*draft).renameColumn
	default:
		unsupported(nowhere, "ALTER %s … RENAME", objectName(kind))
	}
	if d := b.altered(define, n.Relation, n.MissingOk); d != nil {
		change(d, n.Subname, n.Newname)
	}
	return define
}

// indexed finds the table that has an index of this name, or gives nil.
func (b *binder) indexed(n *pg.RangeVar) *schema.Table {
	for _, t := range b.Catalog.Tables(b.Database) {
		if indexNamed(t, n.Relname) >= 0 && (n.Schemaname == "" || n.Schemaname == publicSchema) {
			return t
		}
	}
	return nil
}

func (d *draft) claimName(name string) string {
	if d.nameTaken(name, nil) {
		raise(nowhere, alreadyExists(name))
	}
	return name
}

func (d *draft) renameTable(_, to string) { d.Name = d.claimName(to) }

func (d *draft) renameIndex(from, to string) {
	index := &d.Indexes[indexNamed(d.Table, from)]
	if d.claimName(to); index.Constraint {
		d.checkConstraintName(to)
	}
	index.Name = to
}

func (d *draft) renameConstraint(from, to string) {
	switch at := slices.IndexFunc(d.Checks, func(c schema.Check) bool { return c.Name == from }); {
	case !d.hasConstraint(from):
		fail(nowhere, pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, from, d.Name)
	case at < 0:
		d.renameIndex(from, to)
	default:
		d.checkConstraintName(to)
		d.Checks[at].Name = to
	}
}

func (d *draft) renameColumn(from, to string) {
	position := d.Named(from)
	switch {
	case position < 0:
		fail(nowhere, pgerr.UndefinedColumn, `column "%s" does not exist`, from)
	case d.Named(to) >= 0:
		raise(nowhere, columnExists(to, d.Table))
	}
	checkNotHidden(to)
	d.Columns[position].Name = to
}
