package policies

import (
	"context"
	"net"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gossip"
	"tributary/ledger"
)

// masterBound is how long local = false waits for the master.
const masterBound = 3 * time.Second

// destination is where a command says that its change must go.
type destination struct {
	// local allows the change to go ahead without a master.
	local bool
	// master is empty, or what the user takes to be a master's address.
	master string
}

// check changes nothing, and contacts only a master that the ledger lists.
func (f family) check(ctx context.Context, d destination) error {
	gossip := f.gossip
	master, exists := gossip.Master()
	if err := CheckMaster(ctx, f.gateway.View(), gossip, d.master); err != nil {
		return err
	}
	if d.local {
		return nil
	}
	const hint = "With local = true the change holds at once, and is sealed later."
	if !exists {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "local = false needs a master, and this network has none").WithHint(hint)
	}
	ctx, cancel := context.WithTimeout(ctx, masterBound)
	defer cancel()
	if err := gossip.Pull(ctx, master); err != nil {
		return pgerr.New(pgerr.ConnectionFailure, "local = false needs the master, which does not answer at %s", master).
			WithDetail("%s", pgerr.From(err).Message).WithHint(hint)
	}
	return nil
}

// CheckMaster refuses an option "master" that is neither empty nor the address of a master in the ledger.
func CheckMaster(ctx context.Context, view *ledger.View, g *gossip.Gossip, address string) error {
	if address == "" || slices.ContainsFunc(view.Masters(), func(n ledger.Node) bool { return isAddress(ctx, n, address) }) {
		return nil
	}
	hint := "This network has no master. Leave the option out."
	if master, exists := g.Master(); exists {
		hint = "The master is at " + master + ", which !ledger_conn holds."
	}
	return pgerr.New(pgerr.InvalidParameterValue, "%q is not the address of a master of this network", address).WithHint("%s", hint)
}

// isAddress also accepts a host name for the node's IP.
func isAddress(ctx context.Context, n ledger.Node, address string) bool {
	host, port, err := net.SplitHostPort(address)
	if err != nil || net.JoinHostPort(n.IP, port) != n.Address() {
		return false
	}
	if host == n.IP {
		return true
	}
	ips, _ := net.DefaultResolver.LookupHost(ctx, host)
	return slices.Contains(ips, n.IP)
}
