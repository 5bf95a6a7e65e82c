// Package databases is the commands that say where an operator keeps each database,
// and that publish the tables which other programs keep there.
package databases

import (
	"context"
	"path/filepath"
	"strings"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
)

const (
	placingPage = "operations.md#placing-a-database"
	server      = "type = psql and ip = 127.0.0.1 and port = 5432 and user = anylog and password = demo"
)

var listing = command.TextColumns("dbms", "type", "place", "state", "options")

// Commands lists the family.
func Commands(n Node) []*command.Command {
	return []*command.Command{{
		Name: "connect dbms",
		Usage: "connect dbms DATABASE|PATH where type = sqlite [and connection = FILE | and memory = true] [and autocommit = false] [and unlog = true]\n" +
			"connect dbms DATABASE where type = psql and ip = HOST [and port = N] and user = USER [and password = PASSWORD] [and autocommit = false] [and unlog = true]\n" +
			"connect dbms DATABASE where type = psql and connection = STRING [and autocommit = false] [and unlog = true]",
		About: "Says where this operator keeps a database, and creates the database in the network and in that place if it is missing. " +
			"A path such as /mnt/plant or /mnt/plant.db names both the database and its SQLite file; connection gives a file of any name, " +
			"or a PostgreSQL connection string whose database is used unless it is postgres. " +
			"With memory the rows last until the node stops, with autocommit = false a write waits 5 ms for others to share its commit, " +
			"and with unlog a commit is acknowledged before it is on the disk. " +
			"The command may be repeated, also with other options, but a place that lacks rows of this cluster is refused. " +
			"On a node that is no operator it only creates the database, and for system_query, blockchain and almgm it does nothing.",
		Examples: []string{"connect dbms scratch where type = sqlite and memory = true", "connect dbms archive where " + server},
		Page:     placingPage,
		Read: func(a *command.Args) command.Call {
			name, o := readPlace(a)
			return command.Table(listing, func(ctx context.Context) ([]rows.Row, error) { return n.connect(ctx, a.Caller.Notify, name, o) }).Changing()
		},
	}, {
		Name:  "get databases",
		Usage: "get databases",
		About: "Lists the databases, each with its type, place, state and options on this node. " +
			"An operator's are connected, disconnected, unused (no command or row has made it here yet) " +
			"or dropped (only its place is remembered). Passwords are never shown.",
		Examples: []string{"get databases"},
		Page:     placingPage,
		Read: func(*command.Args) command.Call {
			return command.Table(listing, func(context.Context) ([]rows.Row, error) { return n.list() })
		},
	}, {
		Name:  "disconnect dbms",
		Usage: "disconnect dbms DATABASE",
		About: "Closes a database on this operator, and keeps its rows. " +
			"Until connect dbms, also after a restart, a statement that needs those rows or would add to them fails.",
		Examples: []string{"disconnect dbms scratch", "disconnect dbms archive"},
		Page:     placingPage,
		Read: func(a *command.Args) command.Call {
			name := a.Name("a database")
			return command.Table(listing, func(ctx context.Context) ([]rows.Row, error) { return n.disconnect(ctx, a.Caller.Notify, name) }).Changing()
		},
	}, {
		Name:  "drop dbms",
		Usage: "drop dbms DATABASE where type = sqlite|psql [and the other options of connect dbms]",
		About: "Deletes a disconnected database from this operator's store, with all of this cluster's rows. " +
			"The options must name the place where it is, though for SQLite the type is enough. " +
			"A file or a database that has other programs' tables, or a PostgreSQL database that Tributary did not create, " +
			"loses only Tributary's own tables, and a notice says so. " +
			"The tables' definitions and other clusters' rows stay: DROP DATABASE removes those.",
		Examples: []string{"drop dbms scratch where type = sqlite", "drop dbms archive where " + server},
		Page:     placingPage,
		Read: func(a *command.Args) command.Call {
			name, o := readPlace(a)
			return command.Table(listing, func(ctx context.Context) ([]rows.Row, error) { return n.drop(ctx, a.Caller.Notify, name, o) }).Changing()
		},
	}, {
		Name:  "register table",
		Usage: "register table TABLE where dbms = DATABASE",
		About: "Publishes a table or a view that another program keeps in this operator's store, and lists its columns. " +
			"The table is left as it is, and is read-only through Tributary; dropping it only unpublishes it. " +
			"Other operators may register a table with the same columns and keys, and the command may be repeated.",
		Examples: []string{"register table pumps where dbms = my_data"},
		Page:     "operations.md#tables-of-other-programs",
		Read: func(a *command.Args) command.Call {
			table, database := checked(a, a.Name("a table")), a.Where().Require("dbms").Name("dbms")
			columns := append(command.TextColumns("column", "type"), types.Field{Name: "nullable", Type: types.Bool})
			return command.Table(columns, func(ctx context.Context) ([]rows.Row, error) { return n.register(ctx, database, table) }).Changing()
		},
	}}
}

func checked(a *command.Args, name string) string {
	if len(name) > identifier.MaxBytes {
		a.Fail(pgerr.New(pgerr.NameTooLong, "the name %q is longer than %d bytes", name, identifier.MaxBytes))
	}
	return name
}

// readPlace takes a database's name or path, and its options.
func readPlace(a *command.Args) (name string, o options) {
	if a.Sees("where") {
		a.Missing("a database")
	}
	word := a.Value("a database")
	if strings.ContainsRune(word.Text, filepath.Separator) {
		word.Text, o.path = splitPath(word.Text)
	}
	if name = checked(a, word.Name()); name == "" || name == "." || name == ".." || word.Form == command.Object || word.Form == command.Group {
		a.Failf("a database must be a name that is not empty, or a path that ends in one")
	}
	given := a.Where()
	o.kind, o.connection = given.Require("type").Text("type", ""), given.Text("connection", "")
	o.user, o.password, o.ip, o.port = given.Text("user", ""), given.Text("password", ""), given.Text("ip", ""), given.Text("port", "")
	o.memory, o.autocommit, o.unlog = given.Bool("memory", false), given.Bool("autocommit", true), given.Bool("unlog", false)
	return name, o
}
