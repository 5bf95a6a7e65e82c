// Package status is the commands that tell how a node and its network are.
package status

import (
	"context"
	"fmt"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/intake"
	"tributary/internal/journal"
	"tributary/internal/peer"
	"tributary/ledger"
)

const page = "operations.md#watching-a-node"

// Node is what the commands tell of.
type Node struct {
	Self      func() Self
	View      func() *ledger.View
	Pool      *peer.Pool
	Processes *Processes
	Journal   *journal.Journal
	// Checks lists what test node tests.
	Checks func() []Check
	// Intake is nil on a node that is no operator.
	Intake *intake.Rules
}

// Self is what a node says of itself.
type Self struct {
	Name, Cluster string
	Roles         []ledger.Role
	Started       time.Time
	// Serving is false while the node's script runs, and as it stops.
	Serving bool
	// Peer is what other nodes dial.
	Peer      string
	Listeners []Listener
}

// Listener is one of a node's ports. Its type is the name of its flag.
type Listener struct{ Type, Listening, Advertised string }

// Commands lists the family.
func Commands(n Node) []*command.Command {
	return []*command.Command{
		n.getStatus(), n.getProcesses(), n.getConnections(), n.getErrorLog(), n.getEventLog(), n.testNode(), n.testNetwork(), n.runOperator(),
	}
}

// report is a command that takes no arguments, and changes nothing.
func report(name, about string, columns []types.Field, run func(context.Context) ([]rows.Row, error)) *command.Command {
	return &command.Command{Name: name, Usage: name, About: about, Examples: []string{name}, Page: page,
		Read: func(*command.Args) command.Call { return command.Table(columns, run) }}
}

func roleList(roles []ledger.Role) string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = string(role)
	}
	return strings.Join(names, ",")
}

func (n Node) getStatus() *command.Command {
	const about = "Shows this node's name, peer address, roles and cluster, and when it started. " +
		"Its status is running, or not serving while its start script runs."
	columns := append(command.TextColumns("name", "address", "status", "roles", "cluster"), types.Field{Name: "started", Type: types.Timestamptz})
	c := report("get status", about, columns, func(context.Context) ([]rows.Row, error) {
		self, status := n.Self(), "not serving"
		if self.Serving {
			status = "running"
		}
		row := command.TextRow(self.Name, self.Peer, status, roleList(self.Roles), self.Cluster)
		return []rows.Row{append(row, types.NewInt(self.Started.UnixMicro()))}, nil
	})
	c.Public = true
	return c
}

func (n Node) getProcesses() *command.Command {
	const about = "Lists this node's services. " +
		"Each is running, stopped if it should run and does not, or off if the node's roles or flags leave it out."
	return report("get processes", about, command.TextColumns("process", "status", "detail"), func(context.Context) (list []rows.Row, _ error) {
		for _, p := range n.Processes.list() {
			state, detail := p.report()
			list = append(list, command.TextRow(p.name, string(state), detail))
		}
		return list, nil
	})
}

func (n Node) getConnections() *command.Command {
	const about = "Lists this node's ports: pg, http and peer. " +
		"Each has the address that it listens on, and the one that the ledger gives to others. The clients are in pg_stat_activity."
	return report("get connections", about, command.TextColumns("type", "listening", "advertised"), func(context.Context) (list []rows.Row, _ error) {
		for _, l := range n.Self().Listeners {
			list = append(list, command.TextRow(l.Type, l.Listening, l.Advertised))
		}
		return list, nil
	})
}

func (n Node) runOperator() *command.Command {
	return &command.Command{
		Name: "run operator", Usage: "run operator where create_table = true|false", Page: page,
		About: "Says whether data that arrives at this operator may create its table. It may by default. " +
			"The choice survives a restart, shows in get processes, and has no bearing on SQL. The operator itself always runs, on a node with that role.",
		Examples: []string{"run operator where create_table = true"},
		Read: func(a *command.Args) command.Call {
			allowed := a.Where().Require("create_table").Bool("create_table", true)
			return command.Act(func(context.Context) (string, error) {
				if n.Intake == nil {
					return "", pgerr.New(pgerr.ObjectNotInPrerequisiteState, "node %q is no operator", n.Self().Name).WithHint("Start it with --role operator.")
				}
				return fmt.Sprintf("the operator runs with create_table = %t", allowed), n.Intake.SetCreatesTables(allowed)
			})
		},
	}
}
