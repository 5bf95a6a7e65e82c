package databases

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/placement"
)

// Ledger is the node's copy of the network's policies.
type Ledger interface {
	View() *ledger.View
	Publish(ctx context.Context, changes ...ledger.Change) error
}

// Node is what the commands act on.
type Node struct {
	Ledger Ledger
	// Operator is nil on a node that stores no rows.
	Operator *operator.Operator
}

// notify sends the client a notice.
type notify func(format string, args ...any)

const (
	builtIn     = "database %q is built into every node and is always connected, so nothing was changed"
	noOperator  = "this node is no operator and stores no rows, so it has no store for database %q"
	namesListed = 5
)

func texts(cells ...string) rows.Row {
	row := make(rows.Row, len(cells))
	for i, cell := range cells {
		if cell != "" {
			row[i] = types.NewStr(cell)
		}
	}
	return row
}

// describe gives the rows of get databases.
func (n Node) describe(names ...string) (list []rows.Row, err error) {
	for _, name := range names {
		switch {
		case ledger.IsLocal(name):
			list = append(list, texts(name, "built-in", "", "connected", ""))
		case n.Operator == nil:
			list = append(list, texts(name, "", "", "not stored here", ""))
		default:
			s, err := n.Operator.Status(name)
			if err != nil {
				return nil, err
			}
			list = append(list, texts(name, s.Place.Kind, s.Place.Address, stateOf(s, n.Ledger.View().HasDatabase(name)), spell(s.Placement)))
		}
	}
	return list, nil
}

func stateOf(s placement.Status, exists bool) string {
	switch {
	case s.Disconnected:
		return "disconnected"
	case !exists:
		return "dropped"
	case !s.Made:
		return "unused"
	}
	return "connected"
}

func (n Node) list() ([]rows.Row, error) {
	names := append(n.Ledger.View().Databases(), ledger.LocalDatabases...)
	if n.Operator != nil {
		names = append(names, n.Operator.Placed()...)
	}
	slices.Sort(names)
	return n.describe(slices.Compact(names)...)
}

func (n Node) connect(ctx context.Context, say notify, name string, o options) ([]rows.Row, error) {
	p, err := o.placement()
	if err != nil {
		return nil, err
	}
	if ledger.IsLocal(name) {
		say(builtIn, name)
		return n.describe(name)
	}
	// The place comes first, so that the network never hears of a database that could not be made.
	if n.Operator == nil {
		say(noOperator, name)
	} else if err := n.Operator.Connect(ctx, name, p); err != nil {
		return nil, err
	} else if p.Memory {
		say("this cluster's rows of database %q are lost when the node stops", name)
	} else if p.Unsynced {
		say("a crash of the store's machine may lose the last acknowledged writes to database %q", name)
	}
	if !n.Ledger.View().HasDatabase(name) {
		if err := n.Ledger.Publish(context.WithoutCancel(ctx), ledger.CreateDatabase(name)); err != nil && !pgerr.Is(err, pgerr.DuplicateDatabase) {
			return nil, err
		}
	}
	return n.describe(name)
}

// storeless reports whether this node has no store for a database, and then says why.
func (n Node) storeless(say notify, name string) (bool, error) {
	switch {
	case ledger.IsLocal(name):
		say(builtIn, name)
	case n.Operator != nil:
		return false, nil
	case !n.Ledger.View().HasDatabase(name):
		return true, ledger.NoDatabase(name)
	default:
		say(noOperator, name)
	}
	return true, nil
}

func (n Node) disconnect(ctx context.Context, say notify, name string) ([]rows.Row, error) {
	done, err := n.storeless(say, name)
	if !done {
		err = n.Operator.Disconnect(ctx, name)
	}
	if err != nil {
		return nil, err
	}
	return n.describe(name)
}

func (n Node) drop(ctx context.Context, say notify, name string, o options) ([]rows.Row, error) {
	p, err := o.placement()
	if err != nil {
		return nil, err
	}
	if err := ledger.RefuseLocal(name); err != nil {
		return nil, err
	}
	if done, err := n.storeless(say, name); done {
		return nil, err
	}
	erased, err := n.Operator.DropStore(ctx, name, p)
	if err != nil {
		return nil, err
	}
	state := "deleted"
	if erased.Kept {
		state = "vacated"
		say("only Tributary's tables were removed from %s, as %s", erased.Place.Address, whyKept(erased.Foreign))
	}
	return []rows.Row{texts(name, erased.Place.Kind, erased.Place.Address, state, "")}, nil
}

func whyKept(foreign []string) string {
	if len(foreign) == 0 {
		return "Tributary did not create that database"
	}
	if more := len(foreign) - namesListed; more > 0 {
		foreign = append(foreign[:namesListed:namesListed], fmt.Sprintf("and %d more", more))
	}
	return "it holds other programs' tables: " + strings.Join(foreign, ", ")
}

func (n Node) register(ctx context.Context, database, table string) (list []rows.Row, err error) {
	if err := ledger.RefuseLocal(database); err != nil {
		return nil, err
	}
	if n.Operator == nil {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, noOperator, database).WithHint("Run the command on the operator that has the table.")
	}
	def, err := n.Operator.RegisterTable(ctx, database, table)
	if err != nil {
		return nil, err
	}
	for _, c := range def.Columns {
		list = append(list, append(texts(c.Name, c.Type.String()), types.NewBool(!c.NotNull)))
	}
	return list, nil
}
