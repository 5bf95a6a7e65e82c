package policies

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/ledger"
	"tributary/planner/parse"
)

// dropping decides whether a policy may go. None may whose loss would destroy rows or hide them from queries.
type dropping struct {
	view  *ledger.View
	alive func(node string) bool
}

// find takes an empty kind for any.
func (d dropping) find(id, kind string) (ledger.Policy, error) {
	found := slices.DeleteFunc(d.view.PoliciesWithID(id), func(p ledger.Policy) bool { return kind != "" && p.Type != kind })
	switch len(found) {
	case 0:
		return ledger.Policy{}, noPolicy(id)
	case 1:
		return found[0], nil
	}
	return ledger.Policy{}, pgerr.New(pgerr.CardinalityViolation, "policies of the types %q and %q have the id %q", found[0].Type, found[1].Type, id).
		WithHint("Add: and type = TYPE.")
}

func (d dropping) check(p ledger.Policy) error {
	switch of := p.Kept; {
	case of == nil, p.Type == "partition", p.Type == "distribution":
		return nil
	case of.Node != "" && d.alive(of.Node):
		return needed(p, fmt.Sprintf("Node %q is running.", of.Node), "Stop the node first, or start it without that role.")
	case of.Node != "":
		return d.checkEmpty(p, of.Cluster)
	case p.Type == "table" && of.Table != nil:
		return d.checkTable(p, of.Table)
	case of.Table != nil:
		return hosted(p, of.Table, of.Cluster)
	case of.Cluster != "" && len(d.view.Operators(of.Cluster)) > 0:
		return needed(p, fmt.Sprintf("Cluster %q has operators.", of.Cluster), "Stop them, and drop their policies first.")
	case of.Cluster != "":
		return d.checkEmpty(p, of.Cluster)
	case p.Type == "database":
		return needed(p, "The database's tables depend on it.", "Use DROP DATABASE.")
	case p.Type == "user", p.Type == "grant":
		return needed(p, "Permissions depend on it.", "Use DROP USER or REVOKE.")
	case of.View != nil:
		return needed(p, "It defines a view.", "Use DROP VIEW.")
	}
	return needed(p, "The network keeps it for itself.", "It goes with the table or the node that it is about.")
}

func needed(p ledger.Policy, detail, hint string) error {
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop the %q policy %q", p.Type, p.ID).WithDetail("%s", detail).WithHint("%s", hint)
}

func dropEverywhere(t *schema.Table) string {
	return fmt.Sprintf("drop network table where name = %s and dbms = %s", identifier.Quote(t.Name), identifier.Quote(t.Database))
}

func hosted(p ledger.Policy, t *schema.Table, clusters ...string) error {
	return needed(p, fmt.Sprintf("Rows of table %q lie in cluster %s.", t.Name, strings.Join(clusters, ", ")),
		fmt.Sprintf("To delete them, run drop table %s where dbms = %s on the cluster's operator, or %s.",
			identifier.Quote(t.Name), identifier.Quote(t.Database), dropEverywhere(t)))
}

func (d dropping) checkEmpty(p ledger.Policy, cluster string) error {
	if tables := hostedBy(d.view, cluster); len(tables) > 0 {
		return hosted(p, tables[0], cluster)
	}
	return nil
}

func hostedBy(v *ledger.View, cluster string) (tables []*schema.Table) {
	for _, p := range v.Policies("cluster") {
		if p.Kept != nil && p.Kept.Table != nil && p.Kept.Cluster == cluster {
			tables = append(tables, p.Kept.Table)
		}
	}
	return tables
}

func (d dropping) checkTable(p ledger.Policy, t *schema.Table) error {
	if clusters := d.view.Hosts(t.Generation); len(clusters) > 0 {
		return hosted(p, t, clusters...)
	}
	for _, node := range d.view.Nodes() {
		if node.Is(ledger.Operator) && !d.alive(node.Name) {
			return needed(p, fmt.Sprintf("Operator %q is away, and may have taken rows of the table.", node.Name),
				fmt.Sprintf("Wait for it, or delete any such rows with %s.", dropEverywhere(t)))
		}
	}
	if d.view.Table(t.Database, t.Name) != t {
		return nil // it lost its name to a rival
	}
	// The binder knows which views depend on it.
	statements, err := parse.Parse("DROP TABLE public." + identifier.Quote(t.Name))
	if err == nil {
		_, err = bindDefinition(statements[0], d.view, t.Database, time.Time{})
	}
	if pgerr.Is(err, pgerr.DependentObjectsStillExist) {
		return pgerr.From(err).WithHint("Use DROP VIEW first.")
	}
	return err
}
