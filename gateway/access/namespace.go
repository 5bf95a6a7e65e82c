package access

import (
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/ledger/uns"
)

// RequireNamespace refuses a user who may not publish these nodes with ledger.PutNamespace. Whoever may create tables in a
// database may tie one that it can read to a path that has no tie. Any other change is for administrators.
func RequireNamespace(view *ledger.View, user User, nodes ...uns.Node) error {
	if err := RequireExisting(view, user); err != nil || IsAdmin(view, user) {
		return err
	}
	return all(nodes, func(n uns.Node) error {
		old, exists := view.Namespace().Node(n.Path)
		switch {
		case n.Tie == nil && exists:
			return nil
		case n.Tie == nil:
			return RequireAdmin(view, user, fmt.Sprintf("create the namespace node %q without a table", n.Path))
		case old.Tie != nil && *old.Tie != *n.Tie:
			return RequireAdmin(view, user, fmt.Sprintf("change the tie of the namespace node %q", n.Path))
		}
		if err := Require(view, user, Create, n.Tie.Database, ""); err != nil {
			return err
		}
		if view.Table(n.Tie.Database, n.Tie.Table) == nil {
			return pgerr.New(pgerr.UndefinedTable, "table %q does not exist in database %q", n.Tie.Table, n.Tie.Database)
		}
		return Require(view, user, Select, n.Tie.Database, n.Tie.Table)
	})
}

// ExtendNamespace is ledger.PutNamespace, held to RequireNamespace as it is published.
func ExtendNamespace(user User, nodes ...uns.Node) ledger.Change {
	return ledger.Decided(func(view *ledger.View) (ledger.Change, error) {
		return ledger.PutNamespace(nodes...), RequireNamespace(view, user, nodes...)
	})
}
