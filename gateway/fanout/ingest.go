package fanout

import (
	"context"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/gateway/replicas"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/refusal"
	"tributary/operator/remote"
)

// Refusals lists a request's refused records.
type Refusals = refusal.List

// NewRefusals makes a list that overflows into the node's folder.
func (n *Network) NewRefusals() *Refusals { return refusal.New(n.TempDir) }

// Ingestion is rows for one commit on one cluster.
type Ingestion struct {
	// Table has been published.
	Table   *schema.Table
	Cluster string
	// Rows is read once. It gives Table's columns and then the record's position, which ascends.
	// The operator fills in NULLs of serial columns, tsd_name and tsd_id.
	Rows rows.Source
	// Refused lists the records that gave no row. It may be nil, and may grow while Rows is read.
	Refused *Refusals
	Receipt batch.Receipt
	// Acks is how many replicas must hold the rows. Zero means one.
	Acks int
	// Failed, if it is set, lists the replicas that are not to be asked. Ingest adds one that
	// fails in such a way that the request may be made again, for another to take.
	Failed *replicas.Failures
}

// Ingested is what became of an Ingestion.
type Ingested struct {
	Stored int64
	// Refusals has the caller's and the operator's. The caller closes it.
	Refusals *Refusals
	// Repeated says that the receipt's source had got that far. Note is then that of its last
	// receipt and, if that has the same sequence, the rest is its result.
	Repeated bool
	Note     []byte
}

// Ingest stores the rows that meet the table's constraints. Nothing is stored if it fails, unless the error is 08007.
func (n *Network) Ingest(ctx context.Context, in Ingestion) (Ingested, error) {
	if in.Failed == nil {
		in.Failed = new(replicas.Failures)
	}
	want := replicas.Want{Cluster: in.Cluster, Rule: replicas.Nearest, Acks: in.Acks}
	choice, err := n.Replicas.Choose(n.Operators.Ledger.View(), want, *in.Failed)
	if err != nil {
		return Ingested{}, err
	}
	// If two replicas store a request with a receipt, they keep one of the two when they meet.
	client, repeatable := n.Operators, in.Receipt.Source != ""
	if repeatable {
		var release func()
		client, release = choice.Impatient(client)
		defer release()
	}
	refusals := n.NewRefusals()
	request := remote.Ingest{Table: in.Table, Receipt: in.Receipt, Acks: in.Acks, Rows: in.Rows, Refused: in.Refused.Open}
	outcome, err := client.Ingest(ctx, choice.Node, request, time.Now().UnixMicro(), refusals)
	if err != nil {
		refusals.Close()
		if choice.Replicated && ctx.Err() == nil && (replicas.Declined(err) || repeatable && (replicas.AtFault(err) || peer.IsUnreachable(err))) {
			*in.Failed = append(*in.Failed, replicas.Failure{Node: choice.Node, Err: err})
		}
		return Ingested{}, err
	}
	return Ingested{Stored: outcome.Affected, Refusals: refusals, Repeated: outcome.Repeated, Note: outcome.Receipt.Note}, nil
}

// LastReceipt gives the last that a cluster has from a source for a table, or the zero one.
func (n *Network) LastReceipt(ctx context.Context, table *tree.TableRef, cluster, source string) (last batch.Receipt, err error) {
	err = n.askNearest(ctx, cluster, func(client remote.Client, operator ledger.Node) (err error) {
		last, err = client.LastReceipt(ctx, operator, remote.Source{Table: table, Name: source})
		return err
	})
	return last, err
}

// CreatesTables reports whether data that is bound for a cluster may create its table.
func (n *Network) CreatesTables(ctx context.Context, cluster string) (allowed bool, err error) {
	err = n.askNearest(ctx, cluster, func(client remote.Client, operator ledger.Node) (err error) {
		allowed, err = client.CreatesTables(ctx, operator)
		return err
	})
	return allowed, err
}

// askNearest tries the replicas in the order in which Ingest does.
func (n *Network) askNearest(ctx context.Context, cluster string, errand replicas.Errand) error {
	return n.Replicas.Any(ctx, n.Operators, n.Operators.Ledger.View(), replicas.Want{Cluster: cluster, Rule: replicas.Nearest}, errand)
}

// Reach fails unless an operator of the cluster answers.
func (n *Network) Reach(ctx context.Context, cluster string) error {
	_, err := n.CreatesTables(ctx, cluster)
	return err
}
