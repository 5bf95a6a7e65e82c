package catalog

import (
	"net/netip"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/access"
)

// Activity is what a session and its node are doing. It is asked only while one of the session's statements starts.
type Activity interface {
	Backends() []Backend
	Statements() []Statement
	Cursors() []Cursor
	// Warn sends the client a warning.
	Warn(*pgerr.Error)
}

// Backend is one of a node's sessions. Its times are microseconds, or 0 for none.
type Backend struct {
	ProcessID             int32
	User                  access.User
	Database, Application string
	Client                netip.AddrPort
	State, Query          string
	// Waiting says that the client has the next word.
	Waiting                                             bool
	Started, TransactionStart, QueryStart, StateChanged int64
}

// Statement is a prepared statement that has a name.
type Statement struct {
	Name, Text string
	Prepared   int64
	Params     []types.Type
	FromSQL    bool
	Runs       int64
}

// Cursor is a portal that has a name.
type Cursor struct {
	Name, Text           string
	Hold, Binary, Scroll bool
	Created              int64
}

type pgStatActivity struct {
	Datid                              *oid
	Datname                            name
	Pid                                int32
	LeaderPid                          *int32
	Usesysid                           oid
	Usename                            name
	ApplicationName                    *string
	ClientAddr, ClientHostname         string
	ClientPort                         *int32
	BackendStart                       *timestamptz
	XactStart, QueryStart, StateChange *timestamptz
	WaitEventType, WaitEvent, State    string
	BackendXid, BackendXmin            *xid
	QueryId                            *int64
	Query                              *string
	BackendType                        string
}

type pgPreparedStatements struct {
	Name, Statement           *string
	PrepareTime               timestamptz
	ParameterTypes            []regtype
	FromSql                   bool
	GenericPlans, CustomPlans int64
}

type pgCursors struct {
	Name, Statement                    string
	IsHoldable, IsBinary, IsScrollable bool
	CreationTime                       timestamptz
}

func (s *Snapshot) pgStatActivity(*function.Env) []pgStatActivity {
	moment := func(t int64) *timestamptz { return either(t == 0, nil, new(timestamptz(t))) }
	return each(s.activity.Backends(), func(b Backend) pgStatActivity {
		row := pgStatActivity{Datname: name(b.Database), Pid: b.ProcessID, Usename: name(b.User.Name), ApplicationName: &b.Application}
		if r := s.findRole(func(r *role) bool { return r.ID == b.User.ID }); r != nil {
			row.Usesysid = r.oid
		}
		for _, d := range s.objects().databases {
			if d.name == row.Datname {
				row.Datid = &d.oid
			}
		}
		if b.User.ID != s.asker.ID && !access.IsAdmin(s.view, s.asker) {
			row.Query = new("<insufficient privilege>")
			return row
		}
		row.BackendStart, row.XactStart, row.QueryStart = new(timestamptz(b.Started)), moment(b.TransactionStart), moment(b.QueryStart)
		row.StateChange, row.State, row.Query, row.BackendType = moment(b.StateChanged), b.State, &b.Query, "client backend"
		if b.Client.IsValid() {
			row.ClientAddr, row.ClientPort = b.Client.Addr().Unmap().String(), new(int32(b.Client.Port()))
		}
		if b.Waiting {
			row.WaitEventType, row.WaitEvent = "Client", "ClientRead"
		}
		return row
	})
}

// pgPreparedStatements counts every plan as custom, as a statement is split again for each set of arguments.
func (s *Snapshot) pgPreparedStatements(*function.Env) []pgPreparedStatements {
	return each(s.activity.Statements(), func(p Statement) pgPreparedStatements {
		return pgPreparedStatements{Name: &p.Name, Statement: &p.Text, PrepareTime: timestamptz(p.Prepared), FromSql: p.FromSQL, CustomPlans: p.Runs,
			ParameterTypes: each(p.Params, func(t types.Type) regtype { return regtype(t.OID()) })}
	})
}

func (s *Snapshot) pgCursors(*function.Env) []pgCursors {
	return each(s.activity.Cursors(), func(c Cursor) pgCursors {
		return pgCursors{Name: c.Name, Statement: c.Text, IsHoldable: c.Hold, IsBinary: c.Binary, IsScrollable: c.Scroll, CreationTime: timestamptz(c.Created)}
	})
}
