package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/builtin"
	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/planner/plan"
)

// revise starts a new revision of t, or goes on with the one that the statement has started.
func (b *binder) revise(define *plan.Define, t *schema.Table) *draft {
	b.requireOwnTable(t)
	at := slices.IndexFunc(define.Alter, func(o *schema.Table) bool { return o.Generation == t.Generation })
	if at < 0 {
		at, define.Alter = len(define.Alter), append(define.Alter, t.Clone())
	}
	return &draft{binder: b, Table: define.Alter[at], define: define, stored: t}
}

// altered starts the revision that an ALTER TABLE makes, or gives nil if IF EXISTS finds no table.
func (b *binder) altered(define *plan.Define, n *pg.RangeVar, ifExists bool) *draft {
	if !b.lookUp(n).exists() {
		skip(define, ifExists, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, writtenName(n)))
		return nil
	}
	return b.revise(define, b.table(n, "altering"))
}

func (b *binder) alterTable(n *pg.AlterTableStmt) plan.Statement {
	if n.Objtype != pg.ObjectType_OBJECT_TABLE {
		unsupported(nowhere, "ALTER %s", objectName(n.Objtype))
	}
	define := &plan.Define{Tag: "ALTER TABLE"}
	if d := b.altered(define, n.Relation, n.MissingOk); d != nil {
		for _, node := range n.Cmds {
			d.alter(node.GetAlterTableCmd())
		}
	}
	return define
}

func (d *draft) alter(n *pg.AlterTableCmd) {
	switch n.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		d.addLateColumn(n.Def.GetColumnDef(), n.MissingOk)
	case pg.AlterTableType_AT_DropColumn:
		d.dropColumn(n)
	case pg.AlterTableType_AT_ColumnDefault:
		c := &d.Columns[columnPosition(d.Table, n.Name, nowhere)]
		if c.Serial != "" {
			unsupported(nowhere, "changing the default of a serial column")
		}
		d.setDefault(c, n.Def)
	case pg.AlterTableType_AT_AlterColumnType:
		d.retype(columnPosition(d.Table, n.Name, nowhere), n.Def.GetColumnDef())
	case pg.AlterTableType_AT_SetNotNull:
		d.setNotNull(columnPosition(d.Table, n.Name, nowhere))
	case pg.AlterTableType_AT_DropNotNull:
		c := &d.Columns[columnPosition(d.Table, n.Name, nowhere)]
		if slices.ContainsFunc(d.Indexes, func(x schema.Index) bool { return x.Primary && x.Has(c.ID) }) {
			fail(nowhere, pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.Name)
		}
		c.NotNull = false
	case pg.AlterTableType_AT_AddConstraint:
		d.addConstraints([]*pg.Constraint{n.Def.GetConstraint()})
	case pg.AlterTableType_AT_DropConstraint:
		if !d.hasConstraint(n.Name) {
			skip(d.define, n.MissingOk, pgerr.New(pgerr.UndefinedObject, `constraint "%s" of relation "%s" does not exist`, n.Name, d.Name))
		}
		d.Checks = slices.DeleteFunc(d.Checks, func(c schema.Check) bool { return c.Name == n.Name })
		d.Indexes = slices.DeleteFunc(d.Indexes, func(x schema.Index) bool { return x.Constraint && x.Name == n.Name })
	default:
		unsupported(nowhere, "ALTER TABLE … %s", camelWords(enumWords(n.Subtype.String())))
	}
}

func columnExists(name string, t *schema.Table) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, name, t.Name)
}

// addLateColumn adds a column to a table that may have rows, in all of which it has one value.
func (d *draft) addLateColumn(n *pg.ColumnDef, ifNotExists bool) {
	if d.Named(n.Colname) >= 0 {
		skip(d.define, ifNotExists, columnExists(n.Colname, d.Table))
		return
	}
	constraints := d.addColumn(n)
	position := len(d.Columns) - 1
	switch c := &d.Columns[position]; {
	case c.Serial != "" || c.Default != nil && !builtin.Repeatable(c.Default):
		failure := pgerr.Unsupported("adding a serial column, or one with a volatile default, to a table that has rows")
		d.verify(failure, func(rows *tree.Rel, _ []*tree.Expr) *tree.Rel { return rows })
	case c.Default != nil:
		var err error
		if c.Missing, err = eval.Constant(c.Default, d.Env); err != nil {
			raise(nowhere, err)
		}
	}
	if c := d.Columns[position]; c.NotNull && c.Missing.IsNull() {
		d.verifyNotNull(position)
	}
	d.addConstraints(constraints)
}

func (d *draft) dropColumn(n *pg.AlterTableCmd) {
	position := d.Named(n.Name)
	if position < 0 {
		skip(d.define, n.MissingOk, pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, n.Name, d.Name))
		return
	}
	id := d.Columns[position].ID
	d.dropDependents(d.define, "column "+n.Name+" of table "+d.Name, n.Behavior, d.readsColumn(id))
	d.Columns, d.Dropped = slices.Delete(d.Columns, position, position+1), append(d.Dropped, id)
	d.Indexes = slices.DeleteFunc(d.Indexes, func(x schema.Index) bool { return x.Has(id) })
	d.Checks = slices.DeleteFunc(d.Checks, func(c schema.Check) bool { return slices.Contains(c.Reads, id) })
}

func (d *draft) readsColumn(id tree.AttrID) func(*tree.Rel) bool {
	return func(r *tree.Rel) bool {
		return r.Op == tree.Scan && r.Table.Generation == d.Generation && slices.ContainsFunc(r.Attrs, func(a tree.Attr) bool { return a.ID == id })
	}
}

// retype is ALTER COLUMN TYPE. Every store follows it by itself, so it must be one that no row can fail.
func (d *draft) retype(position int, n *pg.ColumnDef) {
	c, to := d.Columns[position], d.typeOf(n.TypeName)
	if n.CollClause != nil {
		checkCollation(n.CollClause)
	}
	using := n.RawDefault
	if cast := using.GetTypeCast(); cast != nil && d.typeOf(cast.TypeName).Equal(to) {
		using = cast.Arg
	}
	if using == nil {
		d.assigned(tree.Null(c.Type), c.Name, to, "column")
	} else if fields := using.GetColumnRef().GetFields(); len(fields) != 1 || fields[0].GetString_().GetSval() != c.Name {
		unsupported(nowhere, "ALTER COLUMN TYPE with a USING that computes new values")
	}
	for _, v := range d.Catalog.Views(d.Database) {
		if v.Query.Any(d.readsColumn(c.ID)) {
			raise(nowhere, pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				WithDetail(`view %s depends on column "%s"`, v.Name, c.Name))
		}
	}
	switch {
	case c.Type.Equal(to):
		return
	case c.Serial != "" && !to.IsInteger():
		unsupported(nowhere, "changing a serial column to type %s", to)
	case !schema.Widens(c.Type, to):
		raise(nowhere, pgerr.Unsupported("changing a column from type %s to %s", c.Type, to).
			WithHint("A column can only be widened. Add a new column, fill it with UPDATE, and drop this one."))
	case slices.ContainsFunc(d.Checks, func(check schema.Check) bool { return slices.Contains(check.Reads, c.ID) }):
		raise(nowhere, pgerr.Unsupported("changing the type of a column that a CHECK reads").
			WithHint("Drop the constraint first, and add it again afterwards."))
	}
	d.Columns[position] = c.Widened(to)
	for _, key := range d.Keys() {
		if d.checkIndexable(key); key.Has(c.ID) && c.Type.Is(types.KindInt8) { // as floats, large neighbours become equal
			d.verifyUnique(key)
		}
	}
}
