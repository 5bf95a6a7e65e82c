package namespace

import (
	"context"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/ledger"
	"tributary/ledger/uns"
	"tributary/planner/bind"
)

// dropsAtOnce keeps each step of a drop well within what the ledger publishes at once.
const dropsAtOnce = 10_000

func (f family) readCreate(a *command.Args) command.Call {
	n, o := uns.Node{Path: readPath(a)}, a.Where()
	if len(o.Keys()) > 0 {
		o.Require("dbms", "table")
		n.Tie = &uns.Tie{
			Database: o.Name("dbms"), Table: o.Name("table"), Where: o.Text("filter", ""),
			TimeColumn: o.Name("time_column"), ValueColumn: o.Name("value_column"),
		}
		if filter, given := o.Get("filter"); given && filter.Form == command.Bare {
			a.Failf("the filter must be quoted")
		}
	}
	return command.Table(command.TextColumns("path", "result"), func(ctx context.Context) ([]rows.Row, error) {
		result, err := f.create(ctx, a.Caller.User, n)
		// The registry logs only the commands that are not public.
		if err == nil && result != unchanged {
			a.Registry().Audit(a.Caller.User, describe(n), nil)
		}
		return []rows.Row{command.TextRow(string(n.Path), string(result))}, err
	}).Changing()
}

func describe(n uns.Node) string {
	text := fmt.Sprintf("create uns %q", n.Path)
	if n.Tie == nil {
		return text
	}
	text += fmt.Sprintf(" where dbms = %q and table = %q", n.Tie.Database, n.Tie.Table)
	for _, option := range [][2]string{{"filter", n.Tie.Where}, {"time_column", n.Tie.TimeColumn}, {"value_column", n.Tie.ValueColumn}} {
		if option[1] != "" {
			text += fmt.Sprintf(" and %s = %q", option[0], option[1])
		}
	}
	return text
}

// outcome is what became of a node.
type outcome string

const (
	created   outcome = "created"
	tied      outcome = "tied"
	unchanged outcome = "unchanged"
)

func (f family) create(ctx context.Context, user access.User, n uns.Node) (result outcome, err error) {
	note := func(v *ledger.View) (ledger.Change, error) {
		switch old, exists := v.Namespace().Node(n.Path); {
		case !exists:
			result = created
		case n.Tie == nil || old.Tie != nil && *old.Tie == *n.Tie:
			result = unchanged
		default:
			result = tied
		}
		return access.ExtendNamespace(user, n), nil
	}
	// The tie is checked after the rights, so that a refusal comes first.
	check := func(v *ledger.View) (none ledger.Change, _ error) {
		if n.Tie == nil {
			return none, nil
		}
		return none, bind.CheckTie(v, *n.Tie)
	}
	err = f.Publish(ctx, ledger.Decided(note), ledger.Decided(check))
	return result, err
}

var branchColumns = []types.Field{{Name: "path", Type: types.Text}, {Name: "nodes", Type: types.Int8}, {Name: "result", Type: types.Text}}

func branchRow(p uns.Path, nodes int, result string) []rows.Row {
	return []rows.Row{{types.NewStr(string(p)), types.NewInt(int64(nodes)), types.NewStr(result)}}
}

// publishCounting publishes a change to the branch at p, and says how many nodes that had.
func (f family) publishCounting(ctx context.Context, p uns.Path, change ledger.Change) (nodes int, err error) {
	err = f.Publish(ctx, ledger.Decided(func(v *ledger.View) (ledger.Change, error) {
		nodes = len(v.Namespace().Branch(p, uns.MaxDepth))
		return change, nil
	}))
	return nodes, err
}

func (f family) readMove(a *command.Args) command.Call {
	from := readPath(a)
	a.Expect("to")
	to := readPath(a)
	return command.Table(branchColumns, func(ctx context.Context) ([]rows.Row, error) {
		nodes, err := f.publishCounting(ctx, from, ledger.MoveNamespace(from, to))
		if pgerr.Is(err, pgerr.ProgramLimitExceeded) {
			err = pgerr.From(err).WithDetail("The branch has %d nodes, and none has moved.", nodes).WithHint("Create the new path, and move the branch's children one by one.")
		}
		return branchRow(to, nodes, "moved"), err
	}).Changing()
}

func (f family) readDrop(a *command.Args) command.Call {
	path := readPath(a)
	return command.Table(branchColumns, func(ctx context.Context) ([]rows.Row, error) {
		for dropped := 0; ctx.Err() == nil; dropped += dropsAtOnce {
			if nodes, err := f.publishCounting(ctx, path, ledger.DropNamespace(path, dropsAtOnce)); err != nil || nodes <= dropsAtOnce {
				return branchRow(path, dropped+nodes, "dropped"), err
			}
		}
		return nil, context.Cause(ctx)
	}).Changing()
}
