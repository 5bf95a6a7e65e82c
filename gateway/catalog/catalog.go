// Package catalog is pg_catalog and information_schema: relations whose rows are worked out
// from a ledger view, and which the ordinary binder and engine read. Each has all of
// PostgreSQL 15's columns, as clients' queries change from one version to the next.
//
// Nothing here is stored. An object's OID is a hash of what identifies it in the ledger, so nodes
// agree on it, and it outlasts restarts and a table's renaming. Partitions never appear.
package catalog

import (
	"reflect"
	"sync"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/computed"
	"tributary/gateway/settings"
	"tributary/ledger"
)

// Snapshot is the catalogs of one database at one moment, as one session sees them.
// It costs nothing until it is read, and is safe for concurrent use.
type Snapshot struct {
	view     *ledger.View
	computed *computed.Set
	database name
	asker    access.User
	settings *settings.Settings
	activity Activity
	objects  func() *objects
}

// New describes a database in a ledger view, with its computed tables.
func New(view *ledger.View, tables *computed.Set, database string, user access.User, values *settings.Settings, activity Activity) *Snapshot {
	return &Snapshot{view: view, computed: tables, database: name(database), asker: user, settings: values, activity: activity,
		objects: sync.OnceValue(func() *objects { return collect(view, tables, database) })}
}

// Describes reports whether s was made of that view and those tables.
func (s *Snapshot) Describes(view *ledger.View, tables *computed.Set) bool {
	return s.view == view && s.computed == tables
}

// systemRelation is a relation of pg_catalog or information_schema.
type systemRelation struct {
	in    namespace
	oid   oid
	kind  char
	table *schema.Table
	// rows gives a slice of the struct that declares the columns.
	rows func(*Snapshot, *function.Env) reflect.Value
}

func declare[Row any](in namespace, name string, id oid, kind char, list func(*Snapshot, *function.Env) []Row) *systemRelation {
	table := &schema.Table{Name: name}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Row]()) {
		column, t := columnName(field.Name), sqlType(field.Type)
		notNull := kind == tableKind && (t.Length() > 0 || t.IsVector())
		table.Columns = append(table.Columns, schema.Column{ID: tree.AttrID(column), Name: column, Type: t, NotNull: notNull})
	}
	return &systemRelation{in, id, kind, table, func(s *Snapshot, env *function.Env) reflect.Value { return reflect.ValueOf(list(s, env)) }}
}

func none[Row any](*Snapshot, *function.Env) []Row { return nil }

func findSystem(in, relation string) *systemRelation {
	for _, r := range systemRelations {
		if r.table.Name == relation && r.in.name == name(in) {
			return r
		}
	}
	return nil
}

// Table gives the definition of a system relation or a computed table, or nil.
func (s *Snapshot) Table(in, name string) *schema.Table {
	if t := s.computed.Find(in, name); t != nil {
		return t.Definition()
	}
	if r := findSystem(in, name); r != nil {
		return r.table
	}
	return nil
}

// Scan gives the columns that a Scan of a system relation or a computed table asks for.
func (s *Snapshot) Scan(env *function.Env, scan *tree.Rel) (rows.Reader, error) {
	r := findSystem(scan.Table.Schema, scan.Table.Name)
	if r == nil {
		return s.scanComputed(env, scan)
	}
	if r.holdsVerifiers() && !access.IsAdmin(s.view, s.asker) {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", either(r.kind == viewKind, "view", "table"), r.table.Name)
	}
	list := r.rows(s, env)
	result := rows.NewChunk(list.Len(), len(scan.Attrs))
	for j, attr := range scan.Attrs {
		field := r.table.Position(attr.ID)
		for i, row := range result {
			row[j] = cell(list.Index(i).Field(field))
		}
	}
	return rows.Of(result...), nil
}

func (s *Snapshot) scanComputed(env *function.Env, scan *tree.Rel) (rows.Reader, error) {
	t := s.computed.Find(scan.Table.Schema, scan.Table.Name)
	if t == nil {
		return nil, pgerr.New(pgerr.UndefinedTable, `relation "%s.%s" does not exist`, scan.Table.Schema, scan.Table.Name)
	}
	columns := make([]types.Field, len(scan.Attrs))
	for i, attr := range scan.Attrs {
		columns[i] = types.Field{Name: string(attr.ID), Type: scan.Columns[i].Type}
	}
	asker := computed.Asker{User: s.asker, Database: string(s.database), View: s.view}
	return t.Read(env.Context, computed.Request{Asker: asker, Warn: s.activity.Warn}, columns)
}
