// Package namespace is the commands that make, list, move and drop the nodes of the unified namespace.
package namespace

import (
	"context"

	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/shown"
	"tributary/ledger"
	"tributary/ledger/uns"
)

const page = "namespace.md#by-hand"

// Gateway is the node's way to its ledger.
type Gateway interface {
	View() *ledger.View
	Publish(ctx context.Context, changes ...ledger.Change) error
}

type family struct{ Gateway }

// Commands is the Namespace family.
func Commands(gateway Gateway) []*command.Command {
	f := family{gateway}
	return []*command.Command{{
		Name: "create uns", Public: true,
		Usage: `create uns PATH [where dbms = DATABASE and table = TABLE [and filter = "CONDITION"] [and time_column = COLUMN] [and value_column = COLUMN]]`,
		About: "Makes a node of the namespace, with any parents that it lacks, and ties it to a table or to the rows that meet a condition. " +
			"That takes CREATE on the database and SELECT on the table. Only an administrator may make a node with no tie, or replace a tie.",
		Examples: []string{
			`create uns acme/oslo/line1/ping where dbms = my_data and table = ping_sensor and filter = "device = 'd1'"`,
			`create uns "acme/Tromsø/line 2"`,
		},
		Page: page,
		Read: f.readCreate,
	}, {
		Name: "get uns", Public: true,
		Usage:    "get uns [PATH] [where depth = N]",
		About:    "Lists the namespace or one branch of it, each node before its children. depth keeps only so many levels beneath the path.",
		Examples: []string{"get uns", "get uns acme where depth = 1"},
		Page:     page,
		Read:     f.readGet,
	}, {
		Name: "move uns", Usage: "move uns PATH to PATH",
		About:    "Gives a branch of the namespace a new path, which must be free and have its parent. Ties go with their nodes, and no row moves.",
		Examples: []string{"move uns acme/oslo/line1 to acme/oslo/packing"},
		Page:     page,
		// By itself it is SQL's MOVE of a cursor named uns.
		Claims: func(a *command.Args) bool { return !a.AtEnd() && !a.Symbol(";") },
		Read:   f.readMove,
	}, {
		Name: "drop uns", Usage: "drop uns PATH",
		About:    "Removes a node of the namespace and all beneath it. Tables and their rows stay.",
		Examples: []string{"drop uns acme/oslo/packing"},
		Page:     page,
		Read:     f.readDrop,
	}}
}

func readPath(a *command.Args) uns.Path {
	if a.Sees("where") {
		a.Missing("a path")
	}
	text := a.Value("a path")
	if text.Form == command.Object || text.Form == command.Group {
		a.Failf("a path that starts with a bracket must be quoted")
	}
	path, err := uns.ParsePath(text.Text)
	a.Fail(err)
	return path
}

func (f family) readGet(a *command.Args) command.Call {
	path := uns.Root
	if !a.AtEnd() && !a.Sees("where") {
		path = readPath(a)
	}
	depth := a.Where().Int("depth", uns.MaxDepth, 0, uns.MaxDepth)
	return command.Table(shown.NamespaceColumns, func(context.Context) ([]rows.Row, error) {
		v := f.View()
		nodes := v.Namespace().Branch(path, depth)
		if len(nodes) == 0 && path != uns.Root {
			return nil, ledger.NoNode(path)
		}
		return shown.NamespaceRows(v, nodes), nil
	})
}
