package views

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/ledger"
	"tributary/operator/replica"
)

// linkColumns describe how a peer stands to the node that gives the row.
var linkColumns = columns[replica.Link]{
	{"cluster", types.Text, func(l replica.Link) types.Value { return text(l.Cluster) }},
	{"database", types.Text, func(l replica.Link) types.Value { return text(l.Database) }},
	{"peer", types.Text, func(l replica.Link) types.Value { return text(l.Peer) }},
	{"state", types.Text, func(l replica.Link) types.Value { return text(l.State) }},
	{"ready", types.Bool, func(l replica.Link) types.Value { return types.NewBool(l.Unready == "") }},
	{"lag_batches", types.Int8, func(l replica.Link) types.Value { return nullIf(!l.Heard, types.NewInt(l.Batches)) }},
	{"lag_rows", types.Int8, func(l replica.Link) types.Value { return nullIf(!l.Measured, types.NewInt(l.Rows)) }},
	{"lag_seconds", types.Float8, func(l replica.Link) types.Value { return nullIf(!l.Measured, types.NewFloat(l.Age.Seconds())) }},
	{"incoming_batches", types.Int8, func(l replica.Link) types.Value { return nullIf(!l.Heard, types.NewInt(l.Incoming)) }},
	{"snapshots", types.Int8, func(l replica.Link) types.Value { return types.NewInt(l.Snapshots) }},
	{"log_bytes", types.Int8, func(l replica.Link) types.Value { return types.NewInt(l.LogBytes) }},
	{"last_error", types.Text, func(l replica.Link) types.Value {
		if l.Failure == nil {
			return types.Null
		}
		return text(pgerr.From(l.Failure).Message)
	}},
	{"last_error_at", types.Timestamptz, func(l replica.Link) types.Value { return nullIf(l.FailedAt.IsZero(), moment(l.FailedAt)) }},
}

// LinkColumns are those of tributary.replication, after node.
func LinkColumns() []types.Field { return linkColumns.fields() }

// LinkRows gives a row of LinkColumns for each link.
func LinkRows(links []replica.Link) rows.Reader { return linkColumns.rows(links) }

func (n Node) replication() computed.Gathered {
	return computed.Gathered{Name: "replication", Columns: LinkColumns(), Role: ledger.Operator, Public: true, Own: func(ctx context.Context, a computed.Asker) (rows.Reader, error) {
		if n.Operator == nil {
			return rows.Of(), nil
		}
		links := n.Operator.Replicas().Measure(ctx)
		if !a.IsAdmin() {
			// A store's error may quote rows and paths.
			for i := range links {
				links[i].Failure = nil
			}
		}
		return LinkRows(links), nil
	}}
}
