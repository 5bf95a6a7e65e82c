package views

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/gateway/fanout"
	"tributary/ledger"
	"tributary/operator/database"
	"tributary/operator/remote"
)

type heldPartition struct {
	remote.StoredPartition
	table  *schema.Table
	holder *fanout.Holding
}

func (n Node) partitions() *computed.Table {
	all := columns[heldPartition]{
		{"cluster", types.Text, func(p heldPartition) types.Value { return text(p.holder.Cluster) }},
		{"node", types.Text, func(p heldPartition) types.Value { return text(p.holder.Operator.Name) }},
		{"database", types.Text, func(p heldPartition) types.Value { return text(p.table.Database) }},
		{"table_name", types.Text, func(p heldPartition) types.Value { return text(p.table.Name) }},
		{"name", types.Text, func(p heldPartition) types.Value { return text(p.Name) }},
		{"starts", types.Timestamptz, func(p heldPartition) types.Value { return types.NewInt(p.Range.From) }},
		{"ends", types.Timestamptz, func(p heldPartition) types.Value { return types.NewInt(p.Range.To) }},
		{"state", types.Text, func(p heldPartition) types.Value { return text(p.State) }},
		{"rows", types.Int8, func(p heldPartition) types.Value { return types.NewInt(p.Rows) }},
		{"bytes", types.Int8, func(p heldPartition) types.Value { return types.NewInt(p.Bytes) }},
	}
	return &computed.Table{Name: "partitions", Public: true, Columns: all.fields(), Rows: func(ctx context.Context, r computed.Request) (rows.Reader, error) {
		holdings := n.Gateway.Network.Inventory(ctx, r.View, r.View.Clusters(), remote.Survey{Rows: r.Wants("rows"), Bytes: r.Wants("bytes")})
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var list []heldPartition
		for _, h := range holdings {
			if h.Err != nil {
				r.Warn(pgerr.New(pgerr.Warning, "%s.partitions lacks rows of cluster %q: %s", computed.ViewSchema, h.Cluster, pgerr.From(h.Err).Message))
			}
			for _, stored := range h.Tables {
				for _, p := range stored.Partitions {
					if t := r.View.TableOf(stored.Generation); t != nil && r.MayRead(t) {
						list = append(list, heldPartition{p, t, &h})
					}
				}
			}
		}
		return all.rows(list), nil
	}}
}

// effect has no table if that has since been dropped.
type effect struct {
	database.Logged
	database, table string
}

func (n Node) batches() *computed.Table {
	all := columns[effect]{
		{"database", types.Text, func(e effect) types.Value { return text(e.database) }},
		{"table_name", types.Text, func(e effect) types.Value { return text(e.table) }},
		{"batch", types.Int8, func(e effect) types.Value { return types.NewInt(e.Position) }},
		{"origin", types.Text, func(e effect) types.Value { return text(e.Origin) }},
		{"sequence", types.Int8, func(e effect) types.Value { return types.NewInt(e.Sequence) }},
		{"committed", types.Timestamptz, func(e effect) types.Value { return types.NewInt(int64(e.Stamp)) }},
		{"added", types.Int8, func(e effect) types.Value { return types.NewInt(e.Added) }},
		{"removed", types.Int8, func(e effect) types.Value { return types.NewInt(e.Removed) }},
		{"truncated", types.Bool, func(e effect) types.Value { return types.NewBool(e.Truncated) }},
		{"dropped_partitions", types.Int8, func(e effect) types.Value { return types.NewInt(int64(len(e.Partitions))) }},
	}
	read := func(ctx context.Context, r computed.Request) (rows.Reader, error) {
		if n.Operator == nil {
			return rows.Of(), nil
		}
		var list []effect
		err := n.Operator.Histories(ctx, func(name string, log []database.Logged) {
			for _, logged := range log {
				e := effect{Logged: logged, database: name}
				t := r.View.TableOf(logged.Generation)
				if t != nil {
					e.table = t.Name
				}
				if r.IsAdmin() || t != nil && r.MayRead(t) {
					list = append(list, e)
				}
			}
		})
		return all.rows(list), err
	}
	return &computed.Table{Database: ledger.BatchDatabase, Name: "tsd_info", Public: true, Columns: all.fields(), Rows: read}
}
