package status

import (
	"context"
	"strings"

	"tributary/dialect/rows"
	"tributary/gateway/command"
)

// Fingerprints is the command that shows how far a change of the network's secret has come.
func Fingerprints(n Node) *command.Command {
	const about = "Asks every node in the ledger which of the network's secrets it uses and which it accepts. A secret is named by its fingerprint. " +
		"A node's status is +, or - with the reason if it has not answered within 5 seconds or has another secret."
	columns := command.TextColumns("node_name", "status", "uses", "accepts", "detail")
	c := report("get fingerprints", about, columns, func(ctx context.Context) (list []rows.Row, _ error) {
		nodes := n.View().Nodes()
		checks, held := make([]Check, len(nodes)), make([][]string, len(nodes))
		for i, node := range nodes {
			checks[i].Run = func(ctx context.Context) (_ string, err error) {
				if err = ProbePeer(ctx, n.Pool, node.Address(), node.Name); err == nil {
					held[i], err = n.Pool.Fingerprints(ctx, node.Address())
				}
				if len(held[i]) == 0 {
					return "the node has no secret", err
				}
				return "", err
			}
		}
		verdicts, err := runChecks(ctx, checks)
		for i, v := range verdicts {
			accepts := strings.Join(held[i], ",")
			uses, _, _ := strings.Cut(accepts, ",")
			list = append(list, command.TextRow(nodes[i].Name, v.mark(), uses, accepts, v.detail))
		}
		return list, err
	})
	c.Page = "security.md#changing-the-secret"
	return c
}
