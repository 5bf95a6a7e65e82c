package views

import (
	"context"
	"slices"

	"tributary/dialect/datetime"
	"tributary/dialect/jsonb"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/gateway/reply"
	"tributary/ledger"
	"tributary/operator/database"
)

// conflicts has, for each cluster, the rows of the first of its replicas that has any.
func (n Node) conflicts() *computed.Table {
	type conflict = database.Conflict
	all := columns[conflict]{
		{"cluster", types.Text, func(conflict) types.Value { return text(n.Gateway.Cluster) }},
		{"database", types.Text, func(c conflict) types.Value { return text(c.Table.Database) }},
		{"table_name", types.Text, func(c conflict) types.Value { return text(c.Table.Name) }},
		{"key_name", types.Text, func(c conflict) types.Value { return text(c.Key.Name) }},
		{"key", types.JSONB, func(c conflict) types.Value { return object(c.Table, c.Row, c.Key.Columns) }},
		{"loser", types.JSONB, func(c conflict) types.Value { return object(c.Table, c.Row, nil) }},
		{"winner", types.JSONB, func(c conflict) types.Value { return object(c.Table, c.Winner, nil) }},
	}
	own := func(ctx context.Context, a computed.Asker) (rows.Reader, error) {
		list := n.Gateway.Network.NewSpool()
		err := n.Operator.Conflicts(ctx, func(some []conflict) error {
			readable := slices.DeleteFunc(slices.Clone(some), func(c conflict) bool { return !a.MayRead(c.Table) })
			return rows.Each(all.rows(readable), list.Append)
		})
		if err != nil {
			list.Close()
			return nil, err
		}
		return rows.Func(rows.Concat(list.Open).Next, func() { list.Close() }), nil
	}
	view := n.Gatherer.Table(computed.Gathered{Name: "conflicts", Columns: all.fields(), Role: ledger.Operator, Public: true,
		Own: func(ctx context.Context, a computed.Asker) (rows.Reader, error) {
			if n.Operator == nil {
				return rows.Of(), nil
			}
			return own(ctx, a)
		}})
	ofAllReplicas := view.Rows
	view.Rows = func(ctx context.Context, r computed.Request) (rows.Reader, error) {
		gathered, err := ofAllReplicas(ctx, r)
		if err != nil {
			return nil, err
		}
		speaker := map[string]string{}
		return rows.Map(gathered, func(chunk []rows.Row) ([]rows.Row, error) {
			return slices.DeleteFunc(slices.Clone(chunk), func(row rows.Row) bool {
				node, cluster := row[0].Str(), row[1].Str()
				if speaker[cluster] == "" {
					speaker[cluster] = node
				}
				return speaker[cluster] != node
			}), nil
		}), nil
	}
	return view
}

// object is a row as jsonb, or only some of its columns. A json value that jsonb cannot hold becomes a string.
func object(t *schema.Table, row rows.Row, only []schema.IndexColumn) types.Value {
	if row == nil {
		return types.Null
	}
	var members []byte
	for i, c := range t.Columns {
		if only != nil && !slices.ContainsFunc(only, func(x schema.IndexColumn) bool { return x.ID == c.ID }) {
			continue
		}
		value := reply.NewObjects([]types.Field{{Type: c.Type}}, types.Context{Zone: datetime.UTC}).AppendValue(nil, 0, row[i])
		if _, err := jsonb.Normalize(string(value)); err != nil {
			value = jsonb.AppendString(nil, string(value))
		}
		if members != nil {
			members = append(members, ',')
		}
		members = append(append(jsonb.AppendString(members, c.Name), ':'), value...)
	}
	document, err := jsonb.Normalize("{" + string(members) + "}")
	return nullIf(err != nil, types.NewStr(document))
}
