// Package query holds the commands that ask other nodes: sql, and run client.
//
// SQL never travels as text: `run client (…) sql` plans here, confined to the named nodes' clusters.
// Any other command is read here first, for its columns and its variables, and again by each node that runs it.
package query

import (
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/gateway/session"
)

// SQL is the sql command.
func SQL(g *session.Gateway) *command.Command {
	return &command.Command{
		Name: "sql", Public: true,
		Usage: "sql DBMS [OPTION = VALUE [and] …] STATEMENT",
		About: "Runs one SQL statement, which may be quoted, on the rows of this node's own cluster; after `run client ()` it asks the network. " +
			"`format` is `table`, `json`, `json:list` or `json:output`, `stat = false` leaves out the statistics, `timezone` sets the statement's zone and `max_time` its limit in seconds. " +
			"`extend = (+node_name as node, …)` adds leading columns that tell where each row lies, and groups by them: `+node_name`, `+cluster`, `+ip`, `+port`, `+rest_port`, `+company`, `+dbms_name` and `+table_name`. " +
			"`include = (TABLE, DBMS.TABLE)` adds the rows of tables that have the same columns, and `table = NAME` also keeps the result in the database `system_query`. " +
			"The statement may use `now() - 1 day`, `now() -3d` and `x::float(2)`, and no variable is replaced in it. It needs the privileges that it would as plain SQL.",
		Examples: []string{
			"sql my_data select count(*) from ping_sensor",
			`sql my_data format = json and stat = false "select device, avg(value)::float(2) from ping_sensor where timestamp >= now() - 1 day group by device"`,
		},
		Page: "sql.md#the-sql-command",
		Read: func(a *command.Args) command.Call {
			return readStatement(a, g, a.Name("a database")).call(a, &destination{here: true})
		},
	}
}

// RunClient is the run client command.
func RunClient(g *session.Gateway) *command.Command {
	return &command.Command{
		Name: "run client", Public: true,
		Usage: "run client () sql DBMS …\nrun client (NODE, … [, subset = true] [, timeout = SECONDS]) COMMAND\nrun client (blockchain get … [, subset = true]) COMMAND",
		About: "Runs a command on other nodes, given by name, by peer address or by a look-up. " +
			"The reply has a leading column `node`, unless it is a bare value from the one node that was named; variables have this node's values. " +
			"A node that is unreachable, or takes longer than `timeout`, fails the command, and with `subset = true` is left out with a warning. " +
			"A command that changes something runs only once every node has accepted it, and if it then fails somewhere the error says where it ran. " +
			"With `sql`, empty parentheses stand for the whole network, and operators for their clusters, whose rows make one answer. " +
			"The command runs with its user's rights, and only an administrator may give an address that is no node's.",
		Examples: []string{
			"run client () sql my_data format = table select increments(day, 1, timestamp), min(timestamp), avg(value) from ping_sensor",
			"run client (subset = true) sql my_data extend = (+node_name) select count(*) from ping_sensor",
			"run client (operator1, operator2) get databases",
			"run client (127.0.0.1:32148) get status",
			"run client (blockchain get operator bring.ip_port, timeout = 10) get status",
		},
		Page: "operations.md#commands-on-other-nodes",
		Read: func(a *command.Args) command.Call { return readRunClient(a, g) },
	}
}

// ownCluster confines a statement to what this node stores.
func ownCluster(g *session.Gateway) *fanout.Confinement {
	if g.Cluster == "" {
		return &fanout.Confinement{Refusal: errNoOperator}
	}
	return &fanout.Confinement{Clusters: []string{g.Cluster}, Nodes: []string{g.Network.Replicas.Self()}}
}
