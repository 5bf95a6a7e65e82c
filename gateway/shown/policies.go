// Package shown spells what the ledger holds as users read it. The ledger keeps
// definitions as typed trees and has no printer, so their CREATE text is made here.
package shown

import (
	"strings"

	"tributary/dialect/identifier"
	"tributary/ledger"
	"tributary/planner/bind"
)

// Policies is v.Policies, with a CREATE text for every table and view.
func Policies(v *ledger.View, kind string) []ledger.Policy {
	policies := v.Policies(kind)
	for i, p := range policies {
		policies[i] = Policy(v, p)
	}
	return policies
}

// Policy completes one of v's policies.
func Policy(v *ledger.View, p ledger.Policy) ledger.Policy {
	switch {
	case p.Kept == nil:
	case p.Kept.View != nil:
		return p.With("create", "CREATE VIEW "+identifier.Quote(p.Kept.View.Name)+" AS "+strings.TrimSpace(bind.ViewText(p.Kept.View, v))+";")
	case p.Type == "table" && p.Kept.Table != nil && p.Field("create") == nil:
		return p.With("create", Create(p.Kept.Table))
	}
	return p
}
