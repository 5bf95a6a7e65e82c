// Package streaming is the commands that show what has arrived at a node.
package streaming

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/ingest"
)

const page = "ingest.md#rest"

// Commands lists them.
func Commands(path *ingest.Path) []*command.Command {
	return []*command.Command{getStreaming(path), getOperator(path)}
}

func getStreaming(path *ingest.Path) *command.Command {
	columns := append(slices.Concat(command.TextColumns("dbms", "table", "cluster"), command.CountColumns("requests", "failed", "repeated", "stored", "rejected")),
		types.Field{Name: "last_request", Type: types.Timestamptz}, types.Field{Name: "last_problem", Type: types.Text})
	return &command.Command{
		Name: "get streaming", Usage: "get streaming", Examples: []string{"get streaming"}, Page: page,
		About: "Counts the requests and rows that have come through this node since it started, by table and cluster. " +
			"No row waits in a buffer: each is stored or rejected before its request is answered. SQL's inserts are not counted.",
		Read: func(*command.Args) command.Call {
			return command.Table(columns, func(context.Context) (list []rows.Row, _ error) {
				for _, s := range path.Streams() {
					row := counts(command.TextRow(s.Database, s.Table, s.Cluster), s.Requests, s.Failed, s.Repeated, s.Stored, s.Rejected)
					list = append(list, append(row, types.NewInt(s.Last), types.NewStr(s.Problem)))
				}
				return list, nil
			})
		},
	}
}

func getOperator(path *ingest.Path) *command.Command {
	columns := append(slices.Concat(command.TextColumns("cluster"), command.CountColumns("tables", "requests", "failed", "stored", "rejected")), types.Field{Name: "create_table", Type: types.Bool})
	return &command.Command{
		Name: "get operator", Usage: "get operator", Examples: []string{"get operator"}, Page: page,
		About: "Shows this operator's cluster, how many tables that hosts, and whether arriving data may create more. " +
			"It also sums get streaming for that cluster. Rows that came through another node are counted there.",
		Read: func(*command.Args) command.Call {
			return command.Table(columns, func(context.Context) ([]rows.Row, error) {
				if path.Rules == nil {
					return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this node is no operator").WithHint("Start it with --role operator.")
				}
				view, cluster := path.Gateway.View(), path.Gateway.Cluster
				var tables, requests, failed, stored, rejected int64
				for _, database := range view.Databases() {
					tables += int64(len(view.HostedBy(database, cluster)))
				}
				for _, s := range path.Streams() {
					if s.Cluster == cluster {
						requests, failed, stored, rejected = requests+s.Requests, failed+s.Failed, stored+s.Stored, rejected+s.Rejected
					}
				}
				row := counts(command.TextRow(cluster), tables, requests, failed, stored, rejected)
				return []rows.Row{append(row, types.NewBool(path.Rules.CreatesTables()))}, nil
			})
		},
	}
}

func counts(row rows.Row, numbers ...int64) rows.Row {
	for _, n := range numbers {
		row = append(row, types.NewInt(n))
	}
	return row
}
