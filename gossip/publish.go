package gossip

import (
	"context"
	"sync"

	"tributary/ledger"
)

// sealer is what makes policies global.
type sealer interface {
	// begin waits until no other node is publishing and the ledger holds all that is sealed. end has what was
	// published meanwhile sealed. Neither fails: without an answer, the publication goes ahead as local.
	begin(ctx context.Context) (end func())
	// global reports whether p, a policy of v, has been made so.
	global(v *ledger.View, p ledger.Policy) bool
}

func (g *Gossip) sealer(v *ledger.View) sealer {
	if len(v.Masters()) > 0 {
		return masters{g}
	}
	return &g.witnesses
}

// Publish applies the changes, all or none, and announces them. If a master can be reached, they are checked against
// all that it has sealed, and are sealed in turn. If ctx ends, they may have been applied without being announced.
func (g *Gossip) Publish(ctx context.Context, changes ...ledger.Change) error {
	l := g.config.Ledger
	end := g.sealer(l.View()).begin(ctx)
	err := ctx.Err()
	if err == nil {
		err = l.Publish(changes...)
	}
	end()
	if err != nil {
		return err
	}
	return g.Announce(ctx)
}

// Standing says whether a policy of the ledger is global: sealed or, where the
// ledger lists no master, known to be held by a second node, if there is one.
func (g *Gossip) Standing(p ledger.Policy) ledger.Standing {
	if v := g.config.Ledger.View(); g.sealer(v).global(v, p) {
		return ledger.Global
	}
	return ledger.Local
}

// witnesses is the sealer of a network that has no master.
type witnesses struct {
	self string
	mu   sync.Mutex
	// heads is how far some other node has been seen to hold each chain.
	heads ledger.Heads
}

func (*witnesses) begin(context.Context) func() { return func() {} }

func (w *witnesses) global(v *ledger.View, p ledger.Policy) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return v.Alone(w.self) || v.Sealed(p) || v.HeldElsewhere(p, w.self, w.heads)
}

func (w *witnesses) saw(heads ledger.Heads) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for chain, head := range heads {
		if head.Sequence > w.heads[chain].Sequence {
			w.heads[chain] = head
		}
	}
}
