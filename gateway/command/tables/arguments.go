package tables

import (
	"context"
	"math"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
)

// namesDatabase tells "TABLE where …" from SQL, in which no WHERE comes straight after the name.
func namesDatabase(a *command.Args) bool {
	a.Written("a table", `(,"'`)
	return a.Sees("where")
}

func readNamedTable(a *command.Args) scope {
	table := a.Name("a table")
	return scope{a.Where().Require("dbms").Name("dbms"), table}
}

// readTable takes the options that name one table, whose own name is under that key.
func readTable(o *command.Options, key string) scope {
	o.Require("dbms", key)
	return scope{o.Name("dbms"), o.Name(key)}
}

// readScope takes the options that narrow a list.
func readScope(o *command.Options) scope {
	s := scope{o.Name("dbms"), o.Name("table")}
	if s.table != "" {
		o.Require("dbms")
	}
	if s.database == "*" {
		s.database = ""
	}
	if s.table == "*" {
		s.table = ""
	}
	return s
}

func readRetention(a *command.Args) (r retention) {
	if !a.AtEnd() && !a.Sees("where") {
		r.name = a.Name("a partition")
	}
	o := a.Where()
	if _, given := o.Get("keep"); given && r.name != "" {
		a.Failf(`option "keep" cannot be given with the name of a partition`)
	}
	r.scope, r.keep = readTable(o, "table"), o.Int("keep", 1, 1, math.MaxInt32)
	return r
}

// columnTypes has the columns of the replies that are not text.
var columnTypes = map[string]types.Type{
	"local": types.Bool, "nullable": types.Bool, "alive": types.Bool, "defined": types.Bool, "stored": types.Bool,
	"rows": types.Int8, "cluster_count": types.Int8, "starts": types.Timestamptz, "ends": types.Timestamptz,
}

// replying is a call that answers with those columns.
func replying[A any](argument A, run func(context.Context, A) ([]rows.Row, error), names ...string) command.Call {
	columns := command.TextColumns(names...)
	for i, name := range names {
		if t, ok := columnTypes[name]; ok {
			columns[i].Type = t
		}
	}
	return command.Table(columns, func(ctx context.Context) ([]rows.Row, error) { return run(ctx, argument) })
}

// listing reads a command that lists what is within a scope.
func listing(list func(context.Context, scope) ([]rows.Row, error), columns ...string) func(*command.Args) command.Call {
	return func(a *command.Args) command.Call { return replying(readScope(a.Where()), list, columns...) }
}

// listingStored is listing for what tells of a table's rows, and so depends on who asks.
func listingStored(list func(context.Context, scope, access.User) ([]rows.Row, error), columns ...string) func(*command.Args) command.Call {
	return func(a *command.Args) command.Call {
		return listing(func(ctx context.Context, s scope) ([]rows.Row, error) { return list(ctx, s, a.Caller.User) }, columns...)(a)
	}
}
