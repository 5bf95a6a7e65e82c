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
	types.Names
	Database() string
	User() string
	ProcessID() int32
	Setting(name string) (value string, ok bool)
	Set(name, value string, local bool) error
}

// Types is the part of the environment that reading and writing values depends on.
func (e *Env) Types() types.Context {
	return types.Context{Zone: e.Zone, Now: e.Now, Names: e.Session}
}
