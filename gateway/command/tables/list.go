package tables

import (
	"context"
	"slices"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/shown"
	"tributary/operator/remote"
	"tributary/planner/plan"
)

func (f family) listTables(_ context.Context, s scope) (reply []rows.Row, err error) {
	view := f.View()
	for _, t := range f.builtIn(s) {
		reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewBool(true), types.Null})
	}
	tables, err := s.tables(view)
	if err != nil && reply == nil {
		return nil, err
	}
	for _, t := range tables {
		hosts := slices.Sorted(slices.Values(view.Hosts(t.Generation)))
		reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewBool(slices.Contains(hosts, f.Cluster)), shown.TextOrNull(strings.Join(hosts, ", "))})
	}
	slices.SortStableFunc(reply, func(a, b rows.Row) int { return strings.Compare(a[0].Str(), b[0].Str()) })
	return reply, nil
}

func (f family) listColumns(_ context.Context, s scope) (reply []rows.Row, err error) {
	view := f.View()
	var fields []types.Field
	if builtIn := f.builtIn(s); builtIn != nil {
		fields = builtIn[0].Columns
	} else if v := view.View(s.database, s.table); v != nil {
		fields = plan.Fields(v.Query.Output())
	} else {
		tables, err := s.tables(view)
		if err != nil {
			return nil, err
		}
		for _, c := range tables[0].Columns {
			reply = append(reply, columnRow(c.Name, c.Type, !c.NotNull))
		}
	}
	for _, field := range fields {
		reply = append(reply, columnRow(field.Name, field.Type, true))
	}
	return reply, nil
}

func (f family) listKeyedColumns(ctx context.Context, s scope) ([]rows.Row, error) {
	reply, err := f.listColumns(ctx, s)
	t := f.View().Table(s.database, s.table)
	for i, row := range reply {
		key := types.Null
		if t != nil {
			if at := t.Named(row[0].Str()); at >= 0 && t.Columns[at].Key != nil {
				key = types.NewStr(*t.Columns[at].Key)
			}
		}
		reply[i] = append(row, key)
	}
	return reply, err
}

func columnRow(name string, t types.Type, nullable bool) rows.Row {
	return rows.Row{types.NewStr(name), types.NewStr(t.String()), types.NewBool(nullable)}
}

func (f family) countRows(ctx context.Context, s scope, user access.User) (reply []rows.Row, err error) {
	view := f.View()
	tables, err := s.readable(view, user)
	if err != nil {
		return nil, err
	}
	holdings := f.holdings(ctx, view, tables, remote.Survey{Database: s.database, Table: s.table, Rows: true})
	for _, t := range tables {
		if err := view.Conflict(t.Generation); err != nil {
			return nil, err
		}
		before := len(reply)
		for _, h := range holdings {
			stored, err := f.storedIn(h, view, t)
			if err != nil {
				return nil, err
			}
			if stored != nil {
				reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewStr(h.Cluster), types.NewInt(stored.Total().Rows)})
			}
		}
		if len(reply) == before {
			reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), shown.TextOrNull(f.Cluster), types.NewInt(0)})
		}
	}
	return reply, nil
}

func (f family) listDataNodes(_ context.Context, s scope) (reply []rows.Row, err error) {
	view := f.View()
	tables, err := s.tables(view)
	for _, t := range tables {
		for _, cluster := range slices.Sorted(slices.Values(view.Hosts(t.Generation))) {
			for _, node := range view.Operators(cluster) {
				reply = append(reply, rows.Row{shown.TextOrNull(node.Company), types.NewStr(t.Database), types.NewStr(t.Name), types.NewStr(cluster),
					types.NewStr(node.Name), types.NewStr(node.Address()), types.NewBool(f.Gossip.Alive(node.Name))})
			}
		}
	}
	return reply, err
}

func (f family) listVirtualTables(_ context.Context, s scope) (reply []rows.Row, err error) {
	view := f.View()
	tables, err := s.tables(view)
	for _, t := range tables {
		reply = append(reply, rows.Row{types.NewStr(t.Database), types.NewStr(t.Name), types.NewInt(int64(len(view.Hosts(t.Generation))))})
	}
	return reply, err
}
