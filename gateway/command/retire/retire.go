// Package retire has the commands that take a node or a cluster out of the network for good.
package retire

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"tributary/dialect/pgerr"
	"tributary/gateway/command"
	"tributary/gateway/session"
	"tributary/gossip"
	"tributary/internal/peer"
	"tributary/ledger"
)

const page = "replication.md#retiring"

// Node is the one that runs the commands.
type Node struct {
	Name    string
	Gateway *session.Gateway
	Gossip  *gossip.Gossip
}

// Commands gives retire node and retire cluster.
func Commands(n Node) []*command.Command {
	return []*command.Command{{
		Name: "retire node", Usage: "retire node NAME [where force = true]",
		About: "Takes a node out of the network for good. Without force it refuses one that is running, or whose loss is known to lose rows, and says what would be lost. " +
			"The name can never be used again.",
		Examples: []string{"retire node old_gateway"}, Page: page, Read: n.read("node", n.planNode),
	}, {
		Name: "retire cluster", Usage: "retire cluster NAME [where force = true]",
		About: "Takes a cluster and its operators out of the network for good, and its rows out of every table. " +
			"Without force it refuses one that is running, hosts tables or is named by a distribution policy.",
		Examples: []string{"retire cluster old_plant where force = true"}, Page: page, Read: n.read("cluster", n.planCluster),
	}}
}

// plan is a retirement, with the sentences that speak against it.
type plan struct {
	change     ledger.Change
	nodes      []ledger.Node
	objections []string
}

func (p *plan) object(format string, args ...any) {
	p.objections = append(p.objections, fmt.Sprintf(format, args...))
}

type planner func(ctx context.Context, view *ledger.View, name string) (plan, error)

func (n Node) read(kind string, planFor planner) func(*command.Args) command.Call {
	return func(a *command.Args) command.Call {
		name := a.Value("the name of a " + kind).Text
		force := a.Where().Bool("force", false)
		return command.Act(func(ctx context.Context) (string, error) {
			if err := n.Gossip.Refresh(ctx); err != nil {
				return "", err
			}
			p, err := planFor(ctx, n.Gateway.View(), name)
			if err != nil {
				return "", err
			}
			for _, node := range p.nodes {
				// It would leave before it had told the others.
				if node.Name == n.Name {
					return "", pgerr.New(pgerr.ObjectInUse, "node %q cannot retire itself", n.Name).WithHint("Run the command on another node.")
				}
				if n.running(ctx, node) {
					p.object("Node %q is running, and stops once it is retired.", node.Name)
				}
			}
			losses := strings.Join(p.objections, " ")
			if losses != "" && !force {
				return "", pgerr.New(pgerr.ObjectInUse, "cannot retire %s %q", kind, name).WithDetail("%s", losses).
					WithHint("To accept that, add: where force = true. It cannot be undone.")
			}
			return strings.TrimSpace(fmt.Sprintf("%s %q is retired. %s", kind, name, losses)), n.Gateway.Publish(ctx, p.change)
		})
	}
}

// running does not wait for gossip to miss a node whose port is closed, as the answer would send people to force.
// One that is only silent may be cut off from this node alone, and counts as running.
func (n Node) running(ctx context.Context, node ledger.Node) bool {
	if !n.Gossip.Alive(node.Name) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	failure, ok := errors.AsType[*peer.Unreachable](n.Gossip.Pull(ctx, node.Address()))
	return !ok || !errors.Is(failure.Cause, syscall.ECONNREFUSED)
}

func (n Node) planNode(ctx context.Context, view *ledger.View, name string) (plan, error) {
	node, known := view.Node(name)
	p := plan{change: ledger.RetireNode(name), nodes: []ledger.Node{node}}
	others := slices.DeleteFunc(slices.Clone(view.Operators(node.Cluster)), func(o ledger.Node) bool { return o.Name == name })
	switch {
	case !known && !view.RetiredNode(name):
		return p, pgerr.New(pgerr.UndefinedObject, "node %q does not exist", name).WithHint("The view tributary.nodes lists them.")
	case !node.Is(ledger.Operator):
	case len(others) > 0:
		n.checkReplicas(ctx, &p, view, node, others)
	default:
		if whole, _ := n.planCluster(ctx, view, node.Cluster); len(whole.objections) > 0 {
			p.object("It is the last operator of cluster %q, which is retired with it.", node.Cluster)
			p.change, p.objections = whole.change, append(p.objections, whole.objections...)
		}
	}
	return p, nil
}

func (Node) planCluster(_ context.Context, view *ledger.View, name string) (plan, error) {
	p := plan{change: ledger.RetireCluster(name), nodes: view.Operators(name)}
	listed := slices.ContainsFunc(view.Policies("cluster"), func(p ledger.Policy) bool { return p.Kept != nil && p.Kept.Cluster == name })
	if !listed && !view.RetiredCluster(name) {
		return p, pgerr.New(pgerr.UndefinedObject, "cluster %q does not exist", name).WithDetail("The clusters are %q.", view.Clusters())
	}
	if tables := hostedBy(view, name); len(tables) > 0 {
		p.object("The cluster's rows of %s are lost.", strings.Join(tables, ", "))
	}
	if tables := view.DistributedTo(name); len(tables) > 0 && listed {
		p.object("The distribution policies of %s name the cluster, and go on without it.", strings.Join(tables, ", "))
	}
	return p, nil
}

func hostedBy(view *ledger.View, cluster string) (tables []string) {
	for _, p := range view.Policies("cluster") {
		if of := p.Kept; of != nil && of.Table != nil && of.Cluster == cluster {
			tables = append(tables, of.Table.Database+"."+of.Table.Name)
		}
	}
	slices.Sort(tables)
	return tables
}
