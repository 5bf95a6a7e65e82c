package remote

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
	"tributary/operator/batch"
	"tributary/operator/refusal"
)

// Ingest is rows for one commit, each of which is stored or refused by itself. The answer's rows are a refusal.List.
type Ingest struct {
	Table   *schema.Table `json:"table"`
	Receipt batch.Receipt `json:"receipt"`
	// Acks is sent as the Statement's.
	Acks int `json:"-"`
	// Rows gives Table's columns and then the record's position. Refused is a refusal.List of the
	// other records. Each is opened once, and in this order.
	Rows    rows.Source `json:"-"`
	Refused rows.Source `json:"-"`
}

// Source names who sends to a table.
type Source struct {
	Table *tree.TableRef `json:"table"`
	Name  string         `json:"name"`
}

// Ingest has an operator store rows at the time now, and adds all the refusals to a list.
// Nothing is stored if it fails, unless the error is 08007.
func (c Client) Ingest(ctx context.Context, operator ledger.Node, in Ingest, now int64, refusals *refusal.List) (Outcome, error) {
	conversation := c.Converse(operator)
	defer conversation.Close()
	statement := &Statement{Database: in.Table.Database, Zone: "UTC", Now: now, Start: now, Acks: in.Acks}
	result, err := conversation.ask(ctx, &Request{Statement: statement, Ingest: &in}, true)
	if err != nil {
		return Outcome{}, err
	}
	if err := refusals.Take(result); err != nil {
		return Outcome{}, Unreported(err)
	}
	return result.Outcome, nil
}

// Unreported is the error of an Ingest that failed after its commit.
func Unreported(err error) error {
	if err == nil || pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
		return err
	}
	return pgerr.New(pgerr.TransactionResolutionUnknown, "the rows were committed, but it is unknown which were refused: %s", pgerr.From(err).Message)
}

// LastReceipt gives a source's last receipt at an operator, or the zero one.
func (c Client) LastReceipt(ctx context.Context, operator ledger.Node, source Source) (batch.Receipt, error) {
	conversation := c.Converse(operator)
	defer conversation.Close()
	result, err := conversation.ask(ctx, &Request{Statement: &Statement{Database: source.Table.Database, Zone: "UTC"}, LastReceipt: &source}, false)
	if err != nil {
		return batch.Receipt{}, err
	}
	err = rows.Each(result, refuseRows)
	return result.Receipt, err
}

// CreatesTables asks an operator whether data that is bound for it may create its table.
func (c Client) CreatesTables(ctx context.Context, operator ledger.Node) (bool, error) {
	conversation := c.Converse(operator)
	defer conversation.Close()
	result, err := conversation.ask(ctx, &Request{CreatesTables: true}, false)
	if err != nil {
		return false, err
	}
	err = rows.Each(result, refuseRows)
	return result.CreatesTables, err
}
