package status

import (
	"context"
	"time"

	"tributary/dialect/rows"
	"tributary/gateway/command"
)

// mark is a verdict in AnyLog's spelling.
func (v verdict) mark() string {
	if v.passed {
		return "+"
	}
	return "-"
}

func (n Node) testNode() *command.Command {
	const about = "Tests this node: that its ports answer, its ledger verifies, its folder can be written, and each connected database can be read. " +
		"A test's status is + if it passed, and - with the reason if it failed. A port or a store has 5 seconds to answer. " +
		"In a start script the ports for clients are not open yet, and are left out."
	return report("test node", about, command.TextColumns("test", "status", "detail"), func(ctx context.Context) (list []rows.Row, _ error) {
		checks := n.Checks()
		verdicts, err := runChecks(ctx, checks)
		for i, v := range verdicts {
			list = append(list, command.TextRow(checks[i].Name, v.mark(), v.detail))
		}
		return list, err
	})
}

func (n Node) testNetwork() *command.Command {
	const about = "Calls every node in the ledger, all at once, and waits at most 5 seconds. " +
		"A node's status is + with the time that the call took, or - with the reason, as when another node has taken its address."
	columns := command.TextColumns("address", "node_type", "node_name", "status", "detail")
	return report("test network", about, columns, func(ctx context.Context) (list []rows.Row, _ error) {
		nodes := n.View().Nodes()
		checks := make([]Check, len(nodes))
		for i, node := range nodes {
			checks[i].Run = func(ctx context.Context) (string, error) {
				began := time.Now()
				err := ProbePeer(ctx, n.Pool, node.Address(), node.Name)
				return time.Since(began).Round(10 * time.Microsecond).String(), err
			}
		}
		verdicts, err := runChecks(ctx, checks)
		for i, v := range verdicts {
			list = append(list, command.TextRow(nodes[i].Address(), roleList(nodes[i].Roles), nodes[i].Name, v.mark(), v.detail))
		}
		return list, err
	})
}
