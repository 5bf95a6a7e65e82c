package gossip

import (
	"cmp"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// namesake reports whether who, which is alive, is another process with this node's name. If it has the
// better right, gossip ceases. A node that is up beats one that is starting, and then the older wins.
func (g *Gossip) namesake(who identity) bool {
	self := g.identity()
	if who.Name != self.Name || who.Instance == self.Instance {
		return false
	}
	yields := cmp.Or(cmp.Compare(who.Started, self.Started), cmp.Compare(who.Instance, self.Instance)) < 0
	if who.Settled != self.Settled {
		yields = who.Settled
	}
	if yields && g.ctx.Err() == nil {
		g.refuse(fmt.Errorf("a node named %q is already running at %s: each node needs a name of its own", who.Name, who.Address))
	}
	return true
}

func (g *Gossip) refuse(reason error) {
	select {
	case g.refused <- reason:
	default:
	}
	g.halt()
}

// admit checks a caller that wants to exchange entries with the node named to, or with any.
func (g *Gossip) admit(caller identity, to string) error {
	switch {
	case to != "" && to != g.self.Name:
		return pgerr.New(pgerr.CannotConnectNow, "the node at %s is %q, not %q", g.self.Address, g.self.Name, to)
	case g.namesake(caller):
		return pgerr.New(pgerr.CannotConnectNow, "the node at %s is also named %q", g.self.Address, g.self.Name)
	}
	return g.present()
}

func (g *Gossip) present() error {
	if g.ctx.Err() != nil {
		return pgerr.New(pgerr.CannotConnectNow, "node %q is leaving the network", g.self.Name)
	}
	return nil
}

func (g *Gossip) register() error { return g.config.Ledger.Publish(ledger.Register(g.config.Node)) }

// stayRegistered publishes the node again when the ledger comes to say otherwise, as it does once a refused
// namesake's entries arrive. Its pause grows, so that two that cannot reach each other do not fill the ledger.
// Gossip ceases if the node has been retired.
func (g *Gossip) stayRegistered() {
	l := g.config.Ledger
	for pause := g.config.Pace / 4; ; pause *= 2 {
		view, err := l.Wait(g.ctx, func(v *ledger.View) bool { return !v.Registered(g.config.Node) })
		if err != nil {
			return
		}
		if retired := view.CheckServing(g.config.Node); retired != nil {
			g.refuse(retired)
			return
		}
		if !g.sleep(pause) {
			return
		}
		g.report("could not register the node", g.self.Name, g.register())
	}
}
