package operator

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/ledger"
	"tributary/operator/placement"
)

// Disconnect closes a database until it is connected again. Whatever needs it fails meanwhile.
func (o *Operator) Disconnect(ctx context.Context, name string) error {
	d := o.databases
	return d.inTurn(ctx, name, func(s *slot) error {
		e := d.entry(name)
		if e == (entry{}) && !d.config.Ledger.View().HasDatabase(name) {
			return noDatabase(name)
		}
		e.Disconnected = true
		if err := d.record(name, e); err != nil {
			return err
		}
		defer d.config.replicas.Moved(name)
		return s.shut(d.config.disconnected(name))
	})
}

func (c *Config) disconnected(name string) error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "database %q is disconnected on node %q of cluster %q", name, c.Node.Name, c.Node.Cluster).
		WithHint("Run connect dbms on that node.")
}

// DropStore deletes a disconnected database, and tells the network that this cluster has no rows of it.
// On a replica it deletes only that copy, which the next Connect fills from the others.
// The caller names its place, which is then reached with the caller's credentials. A SQLite file's path may be left out.
func (o *Operator) DropStore(ctx context.Context, name string, named placement.Placement) (erased Erasure, err error) {
	d, c := o.databases, &o.config
	err = d.inTurn(ctx, name, func(*slot) error {
		at, err := d.named(name, named)
		if err != nil {
			return err
		}
		// The rows go first: until the ledger follows, queries fail, and the command can be repeated.
		if erased, err = d.erase(ctx, at); err != nil {
			return err
		}
		if c.replicated() && c.Ledger.View().HasDatabase(name) {
			return d.record(name, entry{Placement: placement.Placement{Disconnected: true}})
		}
		var changes []ledger.Change
		for _, def := range d.hosted(name) {
			changes = append(changes, ledger.Unhost(def, c.Node.Cluster))
		}
		if err := c.Gossip.Publish(context.WithoutCancel(ctx), changes...); err != nil {
			return err
		}
		return d.record(name, entry{})
	})
	return erased, err
}

// named checks that a database may be dropped, and that it is where the caller says.
func (d *databases) named(name string, p placement.Placement) (spot, error) {
	e, known := d.entry(name), d.config.Ledger.View().HasDatabase(name)
	switch {
	case e == (entry{}) && !known:
		return spot{}, noDatabase(name)
	case known && !e.Disconnected:
		return spot{}, pgerr.New(pgerr.ObjectInUse, "database %q is connected", name).WithHint("Run disconnect dbms first.")
	}
	actual, err := d.spot(name)
	if err != nil || p == (placement.Placement{Kind: actual.place().Kind}) {
		return actual, err
	}
	claimed, err := d.spotAt(name, p)
	if err == nil && !claimed.place().Same(actual.place()) {
		err = pgerr.New(pgerr.InvalidParameterValue, "database %q is not in %s", name, claimed.place().Address).
			WithDetail("Its type is %s, and its place is %s.", actual.place().Kind, actual.place().Address)
	}
	return claimed, err
}
