// Package policies is the blockchain commands: publishing, dropping and looking up policies.
//
// Whether a change is allowed is decided as it is published, against the view
// that it applies to, so that two that race cannot both pass the same check.
package policies

import (
	"context"
	"slices"
	"time"

	"tributary/gossip"
	"tributary/ledger"
)

// Gateway is the node's way to its ledger.
type Gateway interface {
	View() *ledger.View
	Publish(ctx context.Context, changes ...ledger.Change) error
}

type family struct {
	gateway Gateway
	gossip  *gossip.Gossip
}

// publish gives the policy's standing, which is local if someone has dropped it already.
func (f family) publish(ctx context.Context, p *publication, update bool, to destination) (result outcome, _ ledger.Standing, _ error) {
	if err := f.check(ctx, to); err != nil {
		return "", "", err
	}
	if err := f.gateway.Publish(ctx, p.changes(update, time.Now(), &result)...); err != nil {
		return "", "", err
	}
	if stored, _ := p.existing(f.gateway.View(), false); stored != nil {
		return result, f.gossip.Standing(*stored), nil
	}
	return result, ledger.Local, nil
}

// prepare checks a policy as publishing would, apart from what is already under its id, and gives it an id and a date.
func (f family) prepare(p *publication) (string, error) {
	if err := p.complete(f.gateway.View()); err != nil {
		return "", err
	}
	prepared := p.Policy
	prepared.Date = time.Now()
	if p.table != nil {
		if _, err := p.table.bind(f.gateway.View(), prepared.Date); err != nil {
			return "", err
		}
	}
	return string(prepared.JSON("")), nil
}

// drop gives the policy that it dropped.
func (f family) drop(ctx context.Context, id, kind string, to destination) (p ledger.Policy, err error) {
	if err := f.check(ctx, to); err != nil {
		return p, err
	}
	// The checks must know of all that the live nodes host.
	if err := f.gossip.Refresh(ctx); err != nil {
		return p, err
	}
	members := f.gossip.Members()
	alive := func(node string) bool {
		return slices.ContainsFunc(members, func(m gossip.Member) bool { return m.Name == node })
	}
	err = f.gateway.Publish(ctx, ledger.Decided(func(v *ledger.View) (change ledger.Change, err error) {
		d := dropping{v, alive}
		if p, err = d.find(id, kind); err != nil {
			return change, err
		}
		return v.DropPolicy(p), d.check(p)
	}))
	return p, err
}
