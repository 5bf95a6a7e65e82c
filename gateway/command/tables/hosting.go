package tables

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/replicas"
	"tributary/gateway/shown"
	"tributary/ledger"
)

func (f family) createTable(ctx context.Context, s scope, caller command.Caller) ([]rows.Row, error) {
	if s.database != ledger.ResultDatabase && f.builtIn(s) != nil {
		caller.Notify("table %q of database %q is built into every node", s.table, s.database)
		return []rows.Row{outcome(s, "", "built in")}, nil
	}
	made, err := f.inOwnCluster(ctx, s, f.Network.Operators.Host)
	switch {
	case pgerr.Is(err, pgerr.UndefinedTable):
		return nil, pgerr.From(err).WithHint("It needs a policy: publish one with blockchain insert, or with SQL's CREATE TABLE.")
	case made:
		return []rows.Row{outcome(s, f.Cluster, "created")}, err
	}
	return []rows.Row{outcome(s, f.Cluster, "already hosted")}, err
}

func (f family) dropTable(ctx context.Context, s scope) ([]rows.Row, error) {
	dropped, err := f.inOwnCluster(ctx, s, f.Network.Operators.Unhost)
	if err == nil && !dropped {
		err = pgerr.New(pgerr.UndefinedTable, "cluster %q does not host table %q", f.Cluster, s.table).
			WithHint("The command drop network table drops it everywhere, with its policy.")
	}
	return []rows.Row{outcome(s, f.Cluster, "dropped")}, err
}

func (f family) inOwnCluster(ctx context.Context, s scope, ask func(context.Context, ledger.Node, *tree.TableRef) (bool, error)) (bool, error) {
	view := f.View()
	t, err := s.one(view)
	if err != nil {
		return false, err
	}
	if f.Cluster == "" {
		return false, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this node is no operator, and stores no tables").
			WithHint("Run the command on an operator, or send it to one with run client.")
	}
	itself := replicas.Want{Cluster: f.Cluster, Among: []string{f.Network.Replicas.Self()}}
	operator, err := f.Network.Replicas.Choose(view, itself, nil)
	if err != nil {
		return false, err
	}
	// Once it has begun, only the answer can say whether it was done.
	return ask(context.WithoutCancel(ctx), operator.Node, t.Ref())
}

func outcome(s scope, cluster, status string) rows.Row {
	return rows.Row{types.NewStr(s.database), types.NewStr(s.table), shown.TextOrNull(cluster), types.NewStr(status)}
}
