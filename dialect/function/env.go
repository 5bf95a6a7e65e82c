package function

import (
	"context"

	"tributary/dialect/datetime"
	"tributary/dialect/types"
)

// Env is what a statement's functions see besides their arguments. It is the same on every node.
type Env struct {
	// Context ends when the statement is cancelled.
	Context context.Context
	Zone    *datetime.Zone
	// Now is the start of the transaction, and StatementStart that of the statement, as timestamptz.
	Now, StatementStart int64
	// Session is nil on an operator.
	Session Session
}

// Session is what Local functions may ask of the client's connection.
type Session interface {
	Catalog
	Server
	Database() string
	User() string
	ProcessID() int32
	Setting(name string) (value string, ok bool)
	Set(name, value string, local bool) error
	// LastNumber is the last that the session drew for a serial column.
	LastNumber() (int64, error)
}

// Catalog tells about the database's objects, as the statement sees them.
type Catalog interface {
	types.Names
	// Definition prints an object as SQL, or gives false if there is no such object.
	Definition(of Object, oid uint32, pretty bool) (string, bool)
	// Columns lists the names of a relation's columns.
	Columns(relation uint32) []string
	// Expression prints a pg_node_tree.
	Expression(nodeTree string, pretty bool) string
	// Sequence is the qualified name of the sequence that numbers a column, if one does.
	Sequence(relation uint32, column string) (string, bool)
	// IsTable reports whether a relation is a table.
	IsTable(relation uint32) bool
	// HasDatabase reports whether a database has that name or that OID.
	HasDatabase(name string, oid uint32) bool
	// Visible reports whether an object's bare name finds it, if it exists.
	Visible(kind types.Kind, oid uint32) (visible, exists bool)
	// Allows reports whether a role has a privilege on an object, which must exist.
	Allows(Inquiry) bool
}

// Inquiry asks about one privilege.
type Inquiry struct {
	// Role is nil for the session's own. One that does not exist has what PUBLIC has.
	Role *uint32
	// Kind is regclass or one of its kin, or empty for the database that has the OID in Object or the name in Database.
	Kind      types.Kind
	Object    uint32
	Database  string
	Privilege string
	// Grantable asks whether the role may also give the privilege to others.
	Grantable bool
}

// Object is something of which the catalog can print a definition.
type Object int

// The objects.
const (
	Index Object = iota
	Constraint
	View
	FunctionArguments
	FunctionResult
)

// Types is the part of the environment that reading and writing values depends on.
func (e *Env) Types() types.Context {
	return types.Context{Zone: e.Zone, Now: e.Now, Names: e.Session}
}
