package views

import (
	"context"
	"fmt"

	"tributary/dialect/jsonb"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/gateway/shown"
	"tributary/ledger"
)

func (n Node) nodes() *computed.Table {
	all := columns[ledger.Node]{
		{"name", types.Text, func(m ledger.Node) types.Value { return text(m.Name) }},
		{"roles", textList, func(m ledger.Node) types.Value { return texts(m.Roles) }},
		{"cluster", types.Text, func(m ledger.Node) types.Value { return text(m.Cluster) }},
		{"company", types.Text, func(m ledger.Node) types.Value { return text(m.Company) }},
		{"ip", types.Text, func(m ledger.Node) types.Value { return text(m.IP) }},
		{"port", types.Int4, func(m ledger.Node) types.Value { return types.NewInt(int64(m.Port)) }},
		{"pg_port", types.Int4, func(m ledger.Node) types.Value { return types.NewInt(int64(m.PGPort)) }},
		{"rest_port", types.Int4, func(m ledger.Node) types.Value { return types.NewInt(int64(m.RESTPort)) }},
		{"alive", types.Bool, func(m ledger.Node) types.Value { return types.NewBool(n.Gateway.Gossip.Alive(m.Name)) }},
		{"self", types.Bool, func(m ledger.Node) types.Value { return types.NewBool(m.Name == n.Gatherer.Node) }},
	}
	return &computed.Table{Name: "nodes", Public: true, Columns: all.fields(), Rows: func(_ context.Context, r computed.Request) (rows.Reader, error) {
		return all.rows(r.View.Nodes()), nil
	}}
}

// definedTable is a table with the view that defines it.
type definedTable struct {
	*schema.Table
	view *ledger.View
}

func (t definedTable) partitioning() (column, span string) {
	p := t.view.Partitioning(t.Table)
	if p == nil {
		return "", ""
	}
	if span = fmt.Sprint(p.Count, " ", p.Unit); p.Count > 1 {
		span += "s"
	}
	return t.Columns[t.Position(p.Column)].Name, span
}

func tables() *computed.Table {
	all := columns[definedTable]{
		{"database", types.Text, func(t definedTable) types.Value { return text(t.Database) }},
		{"name", types.Text, func(t definedTable) types.Value { return text(t.Name) }},
		{"clusters", textList, func(t definedTable) types.Value { return texts(t.view.Hosts(t.Generation)) }},
		{"partition_column", types.Text, func(t definedTable) types.Value { column, _ := t.partitioning(); return text(column) }},
		{"partition_by", types.Text, func(t definedTable) types.Value { _, span := t.partitioning(); return text(span) }},
		{"definition", types.Text, func(t definedTable) types.Value { return text(shown.Create(t.Table)) }},
		{"conflict", types.Text, func(t definedTable) types.Value {
			if err := t.view.Conflict(t.Generation); err != nil {
				return text(pgerr.From(err).Message)
			}
			return types.Null
		}},
	}
	return &computed.Table{Name: "tables", Public: true, Columns: all.fields(), Rows: func(_ context.Context, r computed.Request) (rows.Reader, error) {
		var list []definedTable
		for _, database := range r.View.Databases() {
			for _, t := range r.View.Tables(database) {
				list = append(list, definedTable{t, r.View})
			}
		}
		return all.rows(list), nil
	}}
}

// policy is one with its standing, and as jsonb.
type policy struct {
	ledger.Policy
	standing ledger.Standing
	whole    string
}

func (n Node) policies(database, name string) *computed.Table {
	all := columns[policy]{
		{"type", types.Text, func(p policy) types.Value { return text(p.Type) }},
		{"id", types.Text, func(p policy) types.Value { return text(p.ID) }},
		{"date", types.Timestamptz, func(p policy) types.Value { return moment(p.Date) }},
		{"author", types.Text, func(p policy) types.Value { return text(p.Author) }},
		{"ledger", types.Text, func(p policy) types.Value { return text(p.standing) }},
		{"policy", types.JSONB, func(p policy) types.Value { return text(p.whole) }},
	}
	return &computed.Table{Database: database, Name: name, Public: true, Columns: all.fields(), Rows: func(_ context.Context, r computed.Request) (rows.Reader, error) {
		var list []policy
		for _, p := range shown.Policies(r.View, ledger.AnyType) {
			standing := n.Gateway.Gossip.Standing(p)
			// JSON can hold what jsonb cannot, such as \u0000. One such policy must not hide the others.
			whole, err := jsonb.Normalize(string(p.JSON(standing)))
			if err != nil {
				whole = ""
				r.Warn(pgerr.New(pgerr.Warning, "the %q policy %q is not valid as jsonb, and is shown as NULL: %s", p.Type, p.ID, pgerr.From(err).Message))
			}
			list = append(list, policy{p, standing, whole})
		}
		return all.rows(list), nil
	}}
}
