package bind

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

// A database has one schema for its users' relations.
const (
	publicSchema  = "public"
	catalogSchema = "pg_catalog"
)

var systemSchemas = []string{catalogSchema, "information_schema", "tributary"}

// hiddenColumns are those that every table has without declaring them.
var hiddenColumns = []schema.Column{
	{ID: tree.AttrCluster, Name: "_cluster", Type: types.Text},
	{ID: tree.AttrNode, Name: "_node", Type: types.Text},
}

// storageColumns are PostgreSQL's own hidden columns, which tell of its way of storing rows.
var storageColumns = strings.Fields("ctid xmin xmax cmin cmax tableoid")

func (s *scope) refuseStorageColumn(name string, at location) {
	if len(s.sources) > 0 && slices.Contains(storageColumns, name) {
		unsupported(at, "the system column %s", name)
	}
}

func checkSchema(name string, at location) {
	if name != publicSchema && !slices.Contains(systemSchemas, name) {
		fail(at, pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
	}
}

func (b *binder) checkDatabase(name, written string, at location) {
	if name != "" && name != b.Database {
		fail(at, pgerr.FeatureNotSupported, `cross-database references are not implemented: "%s"`, written)
	}
}

func writtenName(n *pg.RangeVar) string {
	return strings.TrimLeft(n.Catalogname+"."+n.Schemaname+"."+n.Relname, ".")
}

// relation is what a name stands for: a table, a view, or a system catalog, which is a table that the gateway computes.
type relation struct {
	schema string
	table  *schema.Table
	view   *schema.View
	system bool
}

func (r relation) exists() bool { return r.table != nil || r.view != nil }

func (b *binder) lookUp(n *pg.RangeVar) relation {
	b.checkDatabase(n.Catalogname, writtenName(n), n.Location)
	for _, in := range []string{cmp.Or(n.Schemaname, catalogSchema), cmp.Or(n.Schemaname, publicSchema)} {
		if b.System == nil {
			break
		}
		if t := b.System(in, n.Relname); t != nil {
			return relation{schema: in, table: t, system: true}
		}
	}
	if n.Schemaname != "" && n.Schemaname != publicSchema {
		return relation{}
	}
	return relation{schema: publicSchema, table: b.Catalog.Table(b.Database, n.Relname), view: b.Catalog.View(b.Database, n.Relname)}
}

func (b *binder) relation(n *pg.RangeVar) relation {
	r := b.lookUp(n)
	if !r.exists() {
		fail(n.Location, pgerr.UndefinedTable, `relation "%s" does not exist`, writtenName(n))
	}
	return r
}

// table finds a table that is to be written or changed.
func (b *binder) table(n *pg.RangeVar, action string) *schema.Table {
	r := b.relation(n)
	switch {
	case r.view != nil:
		unsupported(nowhere, "%s a view", action)
	case r.system:
		fail(nowhere, pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, n.Relname)
	}
	return r.table
}

func (s *scope) relationSource(n *pg.RangeVar) *source {
	if n.Schemaname == "" {
		if src := s.commonTableSource(n); src != nil {
			return src
		}
	}
	r := s.relation(n)
	if s.named != nil {
		s.named[n.Location] = r
	}
	var src *source
	switch {
	case r.view != nil:
		rel := s.readView(r.view)
		src = sourceOver(n.Relname, rel, rel.Output())
		s.noteRelation(r.schema, n.Relname, rel.Output())
	case !r.system:
		src = s.tableSource(r.table)
	default:
		rel := s.scan(&tree.TableRef{Database: s.Database, Schema: r.schema, Name: n.Relname}, r.table.Columns)
		src = sourceOver(n.Relname, rel, rel.Columns)
		s.noteRelation(r.schema, n.Relname, rel.Columns)
	}
	src.schema = r.schema
	return src
}

func (b *binder) scan(ref *tree.TableRef, columns []schema.Column) *tree.Rel {
	scan := &tree.Rel{Op: tree.Scan, Table: ref, Columns: b.columnsFor(columns), Attrs: make([]tree.Attr, len(columns))}
	for i, c := range columns {
		scan.Attrs[i] = tree.Attr{ID: c.ID, Missing: c.Missing}
	}
	return scan
}

func (b *binder) columnsFor(declared []schema.Column) []tree.Column {
	columns := make([]tree.Column, len(declared))
	for i, c := range declared {
		columns[i] = tree.Column{ID: b.ids.Next(), Name: c.Name, Type: c.Type}
	}
	return columns
}

// tableSource scans a table's columns, then its hidden ones, then any others that are asked for, which have no names.
func (b *binder) tableSource(t *schema.Table, others ...schema.Column) *source {
	rel := b.scan(t.Ref(), slices.Concat(t.Columns, hiddenColumns, others))
	src := sourceOver(t.Name, rel, rel.Columns[:len(t.Columns)+len(hiddenColumns)])
	src.table, src.schema = t, publicSchema
	b.noteRelation(publicSchema, t.Name, rel.Columns[:len(t.Columns)])
	for i := range hiddenColumns {
		src.columns[len(t.Columns)+i].system = true
	}
	return src
}

// rowSource exposes a row of t that comes from no scan.
func (b *binder) rowSource(name string, t *schema.Table) (*source, []tree.Column) {
	columns := b.columnsFor(t.Columns)
	src := sourceOver(name, nil, columns)
	src.schema = publicSchema
	b.noteRelation(publicSchema, t.Name, columns)
	return src, columns
}

// ownTable finds a table for a statement that PostgreSQL, too, allows on nothing else.
func (b *binder) ownTable(n *pg.RangeVar) *schema.Table {
	if b.lookUp(n).view != nil {
		fail(nowhere, pgerr.WrongObjectType, `"%s" is not a table`, n.Relname)
	}
	return b.table(n, "")
}
