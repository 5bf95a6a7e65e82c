package views

import (
	"context"

	"tributary/dialect/rows"
	"tributary/gateway/computed"
	"tributary/gateway/shown"
	"tributary/ledger/uns"
)

func namespace() *computed.Table {
	return &computed.Table{Name: "uns", Public: true, Columns: shown.NamespaceColumns, Rows: func(_ context.Context, r computed.Request) (rows.Reader, error) {
		return rows.Of(shown.NamespaceRows(r.View, r.View.Namespace().Branch(uns.Root, uns.MaxDepth))...), nil
	}}
}
