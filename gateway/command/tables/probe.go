package tables

import (
	"context"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/gateway/shown"
	"tributary/internal/peer"
	"tributary/ledger"
	"tributary/operator/remote"
)

// definition asks what a node's ledger has under a table's name, without levelling it first.
const definition peer.Unary[tree.TableRef, known] = "Tables/Definition"

// known is empty for a table that the node does not know.
type known struct {
	Generation tree.Generation `json:"generation,omitempty"`
	Create     string          `json:"create,omitempty"`
}

func knownIn(view *ledger.View, s scope) known {
	if t := view.Table(s.database, s.table); t != nil {
		return known{t.Generation, shown.Create(t)}
	}
	return known{}
}

// Serve answers other nodes' tests of tables on a peer port.
func Serve(server *peer.Server, l *ledger.Ledger) {
	definition.Handle(server, func(_ context.Context, name *tree.TableRef) (*known, error) {
		return new(knownIn(l.View(), scope{name.Database, name.Name})), nil
	})
}

func (f family) testTable(ctx context.Context, s scope) ([]rows.Row, error) {
	if err := ledger.RefuseLocal(s.database); err != nil {
		return nil, err
	}
	view := f.View()
	nodes := view.Nodes()
	reply := make([]rows.Row, len(nodes))
	var asking sync.WaitGroup
	for i, node := range nodes {
		asking.Go(func() {
			defined, stored, status, detail := f.testNode(ctx, view, node, s)
			reply[i] = rows.Row{types.NewStr(node.Name), types.NewStr(node.Address()), shown.TextOrNull(node.Cluster), defined, stored, types.NewStr(status), shown.TextOrNull(detail)}
		})
	}
	asking.Wait()
	return reply, ctx.Err()
}

func (f family) testNode(ctx context.Context, view *ledger.View, node ledger.Node, s scope) (defined, stored types.Value, status, detail string) {
	theirs, err := definition.Call(peer.To(ctx, node.Name), f.Network.Operators.Pool, node.Address(), &tree.TableRef{Database: s.database, Name: s.table})
	if err != nil {
		return types.Null, types.Null, "unreachable", pgerr.From(err).Message
	}
	ours := knownIn(view, s)
	defined, stored = types.NewBool(*theirs != known{}), types.Null
	var inventory remote.Inventory
	if node.Is(ledger.Operator) {
		if inventory, err = f.Network.Operators.Inventory(ctx, node, remote.Survey{Database: s.database, Table: s.table}); err != nil {
			return defined, stored, "failed", pgerr.From(err).Message
		}
		stored = types.NewBool(len(inventory.Tables) > 0)
	}
	hosts := slices.Contains(view.Hosts(ours.Generation), node.Cluster)
	switch {
	case *theirs != ours && *theirs == known{}:
		detail = "its ledger lacks the table"
	case *theirs != ours:
		detail = "its ledger has " + theirs.Create
	case slices.ContainsFunc(inventory.Tables, func(t remote.StoredTable) bool { return t.Generation != ours.Generation }):
		detail = "its store has a dropped or rival table of that name"
	case hosts && inventory.Table(ours.Generation) == nil:
		detail = "its cluster hosts the table, but its store lacks it"
	default:
		return defined, stored, "agrees", ""
	}
	return defined, stored, "differs", detail
}
