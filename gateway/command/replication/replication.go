// Package replication is the commands that show how an operator stands to the other replicas of its cluster.
package replication

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/views"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/replica"
)

const page = "replication.md#watching"

// Commands lists them. o is nil on a node that is no operator.
func Commands(o *operator.Operator) []*command.Command {
	return []*command.Command{summary(o), details(o), compare(o)}
}

// reading reads "where dbms = D", and gives the call that makes a reply for that database, or for all.
func reading(o *operator.Operator, columns []types.Field, reply func(context.Context, *replica.Replicator, string) ([]rows.Row, error)) func(*command.Args) command.Call {
	return func(a *command.Args) command.Call {
		name := a.Where().Name("dbms")
		return command.Table(columns, func(ctx context.Context) ([]rows.Row, error) {
			if o == nil {
				return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this node is no operator").
					WithHint("Use run client to ask one, or read tributary.replication.")
			}
			if name != "" && !o.Replicas().Ledger.View().HasDatabase(name) {
				return nil, ledger.NoDatabase(name)
			}
			return reply(ctx, o.Replicas(), name)
		})
	}
}

func summary(o *operator.Operator) *command.Command {
	return &command.Command{
		Name: "get tsd summary", Usage: "get tsd summary [where dbms = D]", Examples: []string{"get tsd summary"}, Page: page,
		About: "Shows, for each database and each other replica of this operator's cluster, how far that replica is behind this one. " +
			"These are this node's rows of tributary.replication. A cluster of one operator has none.",
		Read: reading(o, views.LinkColumns(), func(ctx context.Context, r *replica.Replicator, name string) ([]rows.Row, error) {
			return rows.Collect(views.LinkRows(slices.DeleteFunc(r.Measure(ctx), func(l replica.Link) bool { return name != "" && l.Database != name })))
		}),
	}
}

func details(o *operator.Operator) *command.Command {
	columns := append(command.TextColumns("database", "peer", "origin"), types.Field{Name: "batches", Type: types.Int8}, types.Field{Name: "peer_batches", Type: types.Int8})
	return &command.Command{
		Name: "get tsd details", Usage: "get tsd details [where dbms = D]", Examples: []string{"get tsd details"}, Page: page,
		About: "Shows how many batches of each origin this operator holds, and how many each other replica has acknowledged. " +
			"An origin is one run of one operator. The batches themselves are in almgm.tsd_info.",
		Read: reading(o, columns, func(_ context.Context, r *replica.Replicator, name string) (list []rows.Row, _ error) {
			for _, l := range r.Links() {
				if name != "" && l.Database != name {
					continue
				}
				for _, origin := range l.Origins() {
					theirs := types.Null
					if l.Heard {
						theirs = types.NewInt(l.Theirs[origin])
					}
					list = append(list, append(command.TextRow(l.Database, l.Peer, string(origin)), types.NewInt(l.Ours[origin]), theirs))
				}
			}
			return list, nil
		}),
	}
}

func compare(o *operator.Operator) *command.Command {
	columns := append(command.TextColumns("database", "table", "peer", "result"),
		types.Field{Name: "rows", Type: types.Int8}, types.Field{Name: "peer_rows", Type: types.Int8}, types.Field{Name: "detail", Type: types.Text})
	return &command.Command{
		Name: "test cluster data", Usage: "test cluster data [where dbms = D]", Examples: []string{"test cluster data"}, Page: page,
		About: "Compares every row of each table of this operator with those of the other replicas of its cluster. " +
			"The result is equal, different, unreachable, or unsettled if writes kept the two from holding the same batches at one moment.",
		Read: reading(o, columns, func(ctx context.Context, r *replica.Replicator, name string) (list []rows.Row, _ error) {
			found, err := r.Compare(ctx, name)
			for _, c := range found {
				theirs := types.NewInt(c.PeerRows)
				if c.Verdict == replica.Unanswered {
					theirs = types.Null
				}
				list = append(list, append(command.TextRow(c.Database, c.Table, c.Peer, string(c.Verdict)), types.NewInt(c.Rows), theirs, types.NewStr(c.Detail)))
			}
			return list, err
		}),
	}
}
