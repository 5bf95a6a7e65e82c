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
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/gateway/settings"
	"tributary/ledger"
)

// Snapshot is the catalogs of one database at one moment, as one session sees them.
// It costs nothing until it is read, and is safe for concurrent use.
type Snapshot struct {
	view           *ledger.View
	database, user name
	settings       *settings.Settings
	activity       Activity
	objects        func() *objects
}

// New describes a database in a ledger view.
func New(view *ledger.View, database, user string, values *settings.Settings, activity Activity) *Snapshot {
	return &Snapshot{view: view, database: name(database), user: name(user), settings: values, activity: activity,
		objects: sync.OnceValue(func() *objects { return collect(view, database) })}
}

// Describes reports whether s was made of that view.
func (s *Snapshot) Describes(view *ledger.View) bool { return s.view == view }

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

// Table gives the definition of a system relation, or nil.
func Table(in, name string) *schema.Table {
	if r := findSystem(in, name); r != nil {
		return r.table
	}
	return nil
}

// Scan gives the columns that a Scan of a system relation asks for.
func (s *Snapshot) Scan(env *function.Env, scan *tree.Rel) rows.Reader {
	r := findSystem(scan.Table.Schema, scan.Table.Name)
	list := r.rows(s, env)
	result := rows.NewChunk(list.Len(), len(scan.Attrs))
	for j, attr := range scan.Attrs {
		field := r.table.Position(attr.ID)
		for i, row := range result {
			row[j] = cell(list.Index(i).Field(field))
		}
	}
	return rows.Of(result...)
}
