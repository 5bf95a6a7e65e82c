package tables

import (
	"context"
	"slices"
	"sync"

	"tributary/dialect/datetime"
	"tributary/dialect/function"
	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/gateway/command"
	"tributary/ledger"
	"tributary/planner/bind"
	"tributary/planner/parse"
	"tributary/planner/plan"
)

// dropEverywhere gives a row for the policy, and one for each cluster that hosted the table.
func (f family) dropEverywhere(ctx context.Context, s scope, cascade bool, caller command.Caller) ([]rows.Row, error) {
	view := f.View()
	t, err := s.one(view)
	if err != nil {
		return nil, err
	}
	drop, err := bindDrop(ctx, view, t, cascade)
	if err != nil {
		return nil, err
	}
	var changes []ledger.Change
	for _, dependent := range drop.DropViews {
		changes = append(changes, view.DropView(dependent))
	}
	if err := f.Publish(ctx, append(changes, view.DropTable(t))...); err != nil {
		return nil, err
	}
	for _, notice := range drop.Notices {
		if caller.Notice != nil {
			caller.Notice(notice)
		}
	}
	hosts := slices.Sorted(slices.Values(view.Hosts(t.Generation)))
	failures := make([]error, len(hosts))
	var asking sync.WaitGroup
	for i := range hosts {
		asking.Go(func() { failures[i] = f.Network.Level(ctx, t.Ref(), hosts[i:i+1]) })
	}
	asking.Wait()
	reply := []rows.Row{outcome(s, "", "policy dropped")}
	for i, cluster := range hosts {
		status := "dropped"
		if failures[i] != nil {
			status = "pending"
			caller.Notify("cluster %q will drop the table as soon as it can: %s", cluster, pgerr.From(failures[i]).Message)
		}
		reply = append(reply, outcome(s, cluster, status))
	}
	return reply, nil
}

// bindDrop has the binder find the views that depend on a table, as it does for DROP TABLE.
func bindDrop(ctx context.Context, view *ledger.View, t *schema.Table, cascade bool) (*plan.Define, error) {
	text := "DROP TABLE public." + identifier.Quote(t.Name)
	if cascade {
		text += " CASCADE"
	}
	statements, err := parse.Parse(text)
	if err != nil {
		return nil, err
	}
	bound, err := bind.Bind(statements[0], bind.Context{Catalog: view, Database: t.Database, Env: &function.Env{Context: ctx, Zone: datetime.UTC}})
	if pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return nil, pgerr.From(err).WithHint("Add cascade = true to drop the dependent objects too.")
	}
	if err != nil {
		return nil, err
	}
	return bound.Statement.(*plan.Define), nil
}
