package publishing

import (
	"context"
	"fmt"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/ledger"
)

func setDistribution(gateway *session.Gateway) *command.Command {
	return &command.Command{
		Name:  "set data distribution",
		Usage: "set data distribution where dbms = DATABASE and table = TABLE|* and dest = CLUSTER [and dest = CLUSTER …] [and key = COLUMN]",
		About: "Says which clusters take a table's new rows, on every node. With a key, rows with the same value of that column go to the same cluster; " +
			"without one, whole requests are spread. The table need not exist yet, and its own policy beats that for *. Stored rows do not move.",
		Examples: []string{
			"set data distribution where dbms = my_data and table = * and dest = plant_a",
			"set data distribution where dbms = my_data and table = readings and dest = plant_a and dest = plant_b and key = device",
		},
		Page: page,
		Read: func(a *command.Args) command.Call {
			o := a.Where().Require("dbms", "table", "dest")
			d := ledger.Distribution{Database: o.Name("dbms"), Table: o.Name("table"), Key: o.Name("key")}
			for _, dest := range o.All("dest") {
				d.Clusters = append(d.Clusters, dest.Text)
			}
			return command.Table(command.TextColumns("dbms", "table", "dest", "key"), func(ctx context.Context) ([]rows.Row, error) {
				if err := check(gateway.View(), d); err != nil {
					return nil, err
				}
				return []rows.Row{command.TextRow(d.Database, d.Table, strings.Join(d.Clusters, ", "), d.Key)}, gateway.Publish(ctx, ledger.PutDistribution(d))
			}).Changing()
		},
	}
}

// check says why a policy cannot apply to the table that it names.
func check(view *ledger.View, d ledger.Distribution) error {
	t := view.Table(d.Database, d.Table)
	if t == nil {
		return ledger.RefuseLocal(d.Database)
	}
	if err := t.Changeable(); err != nil {
		return err
	}
	if d.Key != "" && t.Named(d.Key) < 0 {
		return pgerr.New(pgerr.UndefinedColumn, "column %q of relation %q does not exist", d.Key, t.Name)
	}
	keys, hosts := t.Keys(), view.Hosts(t.Generation)
	if len(keys) > 0 && (len(d.Clusters) > 1 || len(hosts) > 0 && hosts[0] != d.Clusters[0]) {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot spread table %q over clusters", t.Name).
			WithDetail("Its unique key %q holds only within one cluster, so all its rows go to the one that first hosts it.", keys[0].Name)
	}
	return nil
}

func dropDistribution(gateway *session.Gateway) *command.Command {
	return &command.Command{
		Name: "drop data distribution", Usage: "drop data distribution where dbms = DATABASE and table = TABLE|*",
		About:    "Removes a distribution policy. blockchain get distribution lists them.",
		Examples: []string{"drop data distribution where dbms = my_data and table = *"},
		Page:     page,
		Read: func(a *command.Args) command.Call {
			o := a.Where().Require("dbms", "table")
			database, table := o.Name("dbms"), o.Name("table")
			return command.Act(func(ctx context.Context) (string, error) {
				return fmt.Sprintf("the distribution policy of %s.%s is dropped", database, table), gateway.Publish(ctx, ledger.DropDistribution(database, table))
			})
		},
	}
}
