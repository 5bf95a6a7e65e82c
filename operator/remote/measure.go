package remote

import (
	"context"

	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/ledger"
)

// Measure asks how much space something takes.
type Measure struct {
	// Table is nil for the whole database.
	Table *tree.TableRef   `json:"table,omitempty"`
	Parts function.Storage `json:"parts,omitempty"`
	// Index, if it is set, is the only one of the table's indexes that counts.
	Index *schema.Index `json:"index,omitempty"`
}

// Measure gives the bytes that a database, or something in it, takes on an operator.
func (c Client) Measure(ctx context.Context, operator ledger.Node, database string, m Measure) (int64, error) {
	conversation := c.Converse(operator)
	defer conversation.Close()
	result, err := conversation.ask(ctx, &Request{Statement: &Statement{Database: database, Zone: "UTC"}, Measure: &m}, false)
	if err != nil {
		return 0, err
	}
	err = rows.Each(result, refuseRows)
	return result.Bytes, err
}
