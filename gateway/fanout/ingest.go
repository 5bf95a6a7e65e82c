package fanout

import (
	"context"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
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
	operator, err := OperatorOf(n.Operators.Ledger.View(), in.Cluster)
	if err != nil {
		return Ingested{}, err
	}
	refusals := n.NewRefusals()
	request := remote.Ingest{Table: in.Table, Receipt: in.Receipt, Rows: in.Rows, Refused: in.Refused.Open}
	outcome, err := n.Operators.Ingest(ctx, operator, request, time.Now().UnixMicro(), refusals)
	if err != nil {
		refusals.Close()
		return Ingested{}, err
	}
	return Ingested{Stored: outcome.Affected, Refusals: refusals, Repeated: outcome.Repeated, Note: outcome.Receipt.Note}, nil
}

// LastReceipt gives the last that a cluster has from a source for a table, or the zero one.
func (n *Network) LastReceipt(ctx context.Context, table *tree.TableRef, cluster, source string) (batch.Receipt, error) {
	operator, err := OperatorOf(n.Operators.Ledger.View(), cluster)
	if err != nil {
		return batch.Receipt{}, err
	}
	return n.Operators.LastReceipt(ctx, operator, remote.Source{Table: table, Name: source})
}

// CreatesTables reports whether data that is bound for a cluster may create its table.
func (n *Network) CreatesTables(ctx context.Context, cluster string) (bool, error) {
	operator, err := OperatorOf(n.Operators.Ledger.View(), cluster)
	if err != nil {
		return false, err
	}
	return n.Operators.CreatesTables(ctx, operator)
}
