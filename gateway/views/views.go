// Package views defines the computed tables that every node has: those of schema tributary,
// blockchain.ledger and almgm.tsd_info. No column's name is a word that SQL reserves.
package views

import (
	"context"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/computed"
	"tributary/gateway/ingest/rejected"
	"tributary/gateway/session"
	"tributary/internal/journal"
	"tributary/ledger"
	"tributary/operator/database"
	"tributary/operator/replica"
)

// Node is what the views tell of.
type Node struct {
	Gateway  *session.Gateway
	Gatherer *computed.Gatherer
	Journal  *journal.Journal
	Rejected *rejected.Store
	// Operator is nil on a node that is none.
	Operator Operator
}

// Operator is what the views need of package operator.
type Operator interface {
	Histories(ctx context.Context, visit func(name string, log []database.Logged)) error
	Conflicts(ctx context.Context, visit func([]database.Conflict) error) error
	Replicas() *replica.Replicator
}

// Tables makes them all.
func Tables(n Node) []*computed.Table {
	return []*computed.Table{
		n.nodes(), tables(), n.partitions(), n.policies("", "policies"), namespace(),
		n.Gatherer.Table(n.errors()), n.Gatherer.Table(n.queries()), n.Gatherer.Table(n.rejectedRows()), n.Gatherer.Table(n.replication()),
		n.policies(ledger.PolicyDatabase, "ledger"), n.batches(), n.conflicts(),
	}
}

// column is one of a table whose rows are made from Items.
type column[Item any] struct {
	name  string
	kind  types.Type
	value func(Item) types.Value
}

type columns[Item any] []column[Item]

func (all columns[Item]) fields() []types.Field {
	fields := make([]types.Field, len(all))
	for i, c := range all {
		fields[i] = types.Field{Name: c.name, Type: c.kind}
	}
	return fields
}

func (all columns[Item]) rows(items []Item) rows.Reader {
	made := rows.NewChunk(len(items), len(all))
	for i, item := range items {
		for j, c := range all {
			made[i][j] = c.value(item)
		}
	}
	return rows.Of(made...)
}

var textList = types.ArrayOf(types.Text)

// text makes NULL of an empty string.
func text[S ~string](s S) types.Value { return nullIf(s == "", types.NewStr(string(s))) }

func texts[S ~string](list []S) types.Value {
	elements := make([]types.Value, len(list))
	for i, s := range list {
		elements[i] = text(s)
	}
	return types.NewArray(elements)
}

func moment(t time.Time) types.Value { return types.NewInt(t.UnixMicro()) }

func nullIf(absent bool, v types.Value) types.Value {
	if absent {
		return types.Null
	}
	return v
}
