// Package tables is the commands for tables and their partitions.
package tables

import (
	"context"

	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/command/policies"
	"tributary/gateway/session"
)

const droppingPage = "operations.md#dropping-tables"

// Commands is those that list tables, and those that make and drop them.
func Commands(gateway *session.Gateway) []*command.Command {
	f := family{gateway}
	return append(append(f.listings(), f.changes()...), f.dropConflictsCommand())
}

func (f family) listings() []*command.Command {
	const page = "operations.md#listing-tables"
	return []*command.Command{{
		Name: "get tables", Public: true, Usage: "get tables [where dbms = DATABASE|* [and table = TABLE]]", Page: page,
		About:    "Lists tables, with whether this node's cluster hosts each, and the clusters that do.",
		Examples: []string{"get tables where dbms = my_data"},
		Read:     listing(f.listTables, "dbms", "table", "local", "clusters"),
	}, {
		Name: "get columns", Public: true, Usage: "get columns where dbms = DATABASE and table = TABLE [and keys = true]", Page: page,
		About:    "Lists the columns of a table or a view, with their types. keys adds the JSON key that feeds each column which arriving data made.",
		Examples: []string{"get columns where dbms = my_data and table = ping_sensor"},
		Read: func(a *command.Args) command.Call {
			o := a.Where()
			if o.Bool("keys", false) {
				return replying(readTable(o, "table"), f.listKeyedColumns, "column", "type", "nullable", "key")
			}
			return replying(readTable(o, "table"), f.listColumns, "column", "type", "nullable")
		},
	}, {
		Name: "get rows count", Public: true, Usage: "get rows count [where dbms = DATABASE|* [and table = TABLE]]", Page: page,
		About:    "Counts the rows of each table that the user may read. An operator counts those of its own cluster, and any other node those of every cluster.",
		Examples: []string{"get rows count", "get rows count where dbms = my_data and table = ping_sensor"},
		Read:     listingStored(f.countRows, "dbms", "table", "cluster", "rows"),
	}, {
		Name: "get data nodes", Public: true, Usage: "get data nodes [where dbms = DATABASE|* [and table = TABLE]]", Page: page,
		About:    "Lists the operators that host each table, and whether they are alive.",
		Examples: []string{"get data nodes"},
		Read:     listing(f.listDataNodes, "company", "dbms", "table", "cluster", "node", "address", "alive"),
	}, {
		Name: "get virtual tables", Public: true, Usage: "get virtual tables [where dbms = DATABASE|* [and table = TABLE]]", Page: page,
		About:    "Lists the tables of the whole network, with the number of clusters that host each.",
		Examples: []string{"get virtual tables"},
		Read:     listing(f.listVirtualTables, "dbms", "table", "cluster_count"),
	}, {
		Name: "test network table", Usage: "test network table where name = TABLE and dbms = DATABASE", Page: page,
		About: "Asks every node whether its ledger defines a table and its store holds it. " +
			"A node's status is agrees, differs, unreachable or failed. The table may be one that has been dropped.",
		Examples: []string{"test network table where name = ping_sensor and dbms = my_data"},
		Read: func(a *command.Args) command.Call {
			return replying(readTable(a.Where(), "name"), f.testTable, "node", "address", "cluster", "defined", "stored", "status", "detail")
		},
	}}
}

func (f family) changes() []*command.Command {
	outcome := []string{"dbms", "table", "cluster", "status"}
	return []*command.Command{{
		Name: "drop table", Usage: "drop table TABLE where dbms = DATABASE", Page: droppingPage, Claims: namesDatabase,
		About: "Drops the rows and partitions that this operator's cluster has of a table. The policy and other clusters' rows stay. " +
			"Without where it is SQL's DROP TABLE, which drops the table everywhere.",
		Examples: []string{"drop table old_readings where dbms = my_data"},
		Read: func(a *command.Args) command.Call {
			return replying(readNamedTable(a), f.dropTable, outcome...).Changing()
		},
	}, {
		Name: "create table", Usage: "create table TABLE where dbms = DATABASE", Page: droppingPage, Claims: namesDatabase,
		About: "Makes a table in this operator's cluster from its policy, as the first write to it would. " +
			"The tables blockchain.ledger and almgm.tsd_info are built in, so for them it does nothing.",
		Examples: []string{"create table old_readings where dbms = my_data", "create table ledger where dbms = blockchain"},
		Read: func(a *command.Args) command.Call {
			return replying(readNamedTable(a), func(ctx context.Context, s scope) ([]rows.Row, error) {
				return f.createTable(ctx, s, a.Caller)
			}, outcome...).Changing()
		},
	}, {
		Name:  "drop network table",
		Usage: "drop network table where name = TABLE and dbms = DATABASE [and cascade = true] [and master = ADDRESS]", Page: droppingPage,
		About: "Drops a table's policy, and its rows in every cluster. A cluster that is away is shown as pending, and drops its rows when it returns. " +
			"With cascade, the views that depend on the table go too. No master is needed, but one that is named must be this network's.",
		Examples: []string{"drop network table where name = old_readings and dbms = my_data"},
		Read: func(a *command.Args) command.Call {
			o := a.Where()
			cascade, master := o.Bool("cascade", false), o.Text("master", "")
			return replying(readTable(o, "name"), func(ctx context.Context, s scope) ([]rows.Row, error) {
				if err := policies.CheckMaster(ctx, f.View(), f.Gossip, master); err != nil {
					return nil, err
				}
				return f.dropEverywhere(ctx, s, cascade, a.Caller)
			}, outcome...).Changing()
		},
	}}
}

// Partitions is the commands that set rules, and list and drop partitions.
func Partitions(gateway *session.Gateway) []*command.Command {
	const page = "operations.md#retention"
	f := family{gateway}
	return []*command.Command{partitionCommand(gateway), {
		Name: "get partitions", Public: true, Usage: "get partitions [where dbms = DATABASE|* [and table = TABLE]]", Page: page,
		About:    "Lists the partition rules, and then the partitions of the tables that the user may read. An operator lists those of its own cluster, and any other node those of every cluster.",
		Examples: []string{"get partitions", "get partitions where dbms = my_data and table = ping_sensor"},
		Read:     listingStored(f.listPartitions, "dbms", "table", "column", "interval", "cluster", "partition", "starts", "ends", "state"),
	}, {
		Name:  "drop partition",
		Usage: "drop partition where dbms = DATABASE and table = TABLE [and keep = N]\ndrop partition NAME where dbms = DATABASE and table = TABLE", Page: page,
		About: "Drops the partition of that name, or else all but the newest N, which is 1 unless keep is given. " +
			"An operator acts on its own cluster, and any other node on every cluster. " +
			"The active partition is never dropped, and one that starts in the future only by name.",
		Examples: []string{
			"drop partition par_ping_sensor_2026_08_09_d01_timestamp where dbms = my_data and table = ping_sensor",
			"drop partition where dbms = my_data and table = ping_sensor and keep = 3",
		},
		Read: func(a *command.Args) command.Call {
			return replying(readRetention(a), f.dropPartitions, "dbms", "table", "cluster", "partition").Changing()
		},
	}}
}
