package policies

import (
	"slices"

	"tributary/gateway/shown"
	"tributary/ledger"
	"tributary/ledger/lookup"
)

// selected gives, oldest first, the policies that q asks for among those that keep accepts.
func (f family) selected(q *lookup.Query, keep func(ledger.Policy) bool) []lookup.Value {
	v := f.gateway.View()
	every := slices.Contains(q.Types, ledger.AnyType)
	var values []lookup.Value
	kind := ledger.AnyType
	if len(q.Types) == 1 {
		kind = q.Types[0]
	}
	for _, p := range v.Policies(kind) {
		if !every && !slices.Contains(q.Types, p.Type) || !keep(p) {
			continue
		}
		p, standing := shown.Policy(v, p), f.gossip.Standing(p)
		meets := func(p ledger.Policy) bool { return q.Where.Holds(lookup.Policy(p.JSON(standing))) }
		if q.Where == nil || slices.ContainsFunc(aspects(v, p), meets) {
			values = append(values, lookup.Policy(p.JSON(standing)))
		}
	}
	return values
}

// aspects are the forms of a policy that a condition sees. An operator has one for each table that it hosts.
func aspects(v *ledger.View, p ledger.Policy) []ledger.Policy {
	var all []ledger.Policy
	if p.Type == string(ledger.Operator) && p.Kept != nil {
		for _, t := range hostedBy(v, p.Kept.Cluster) {
			all = append(all, p.With("dbms", t.Database).With("table", t.Name))
		}
	}
	if all == nil {
		return []ledger.Policy{p}
	}
	return all
}
