package tables

import (
	"context"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/fanout"
	"tributary/operator/remote"
)

func (f family) dropConflictsCommand() *command.Command {
	return &command.Command{
		Name: "drop conflicts", Usage: "drop conflicts where dbms = DATABASE and table = TABLE", Page: "replication.md#conflicts",
		About: "Deletes for good the rows of a table that are set aside in tributary.conflicts, and counts them. " +
			"An operator acts on its own cluster, and any other node on every cluster.",
		Examples: []string{"drop conflicts where dbms = my_data and table = ping_sensor"},
		Read: func(a *command.Args) command.Call {
			return replying(readTable(a.Where(), "table"), f.dropConflicts, "dbms", "table", "cluster", "rows").Changing()
		},
	}
}

func (f family) dropConflicts(ctx context.Context, s scope) (reply []rows.Row, _ error) {
	view := f.View()
	t, err := s.one(view)
	if err != nil {
		return nil, err
	}
	holdings := f.holdings(ctx, view, []*schema.Table{t}, remote.Survey{Database: t.Database, Table: t.Name})
	for _, h := range holdings {
		if _, err := f.storedIn(h, view, t); err != nil {
			return nil, fanout.AddDetail(err, "No row was dropped.")
		}
	}
	for _, h := range holdings {
		// Once it has begun, only the answer can say what went.
		count, err := f.Network.Operators.DropConflicts(context.WithoutCancel(ctx), h.Operator, t.Ref())
		if err != nil && reply != nil {
			err = fanout.AddDetail(err, "Other clusters have dropped theirs.")
		}
		if err != nil {
			return nil, err
		}
		reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewStr(h.Cluster), types.NewInt(count)})
	}
	return reply, nil
}
