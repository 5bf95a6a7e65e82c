package gossip

import (
	"cmp"
	"context"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// Verify checks the ledger's file, and then levels with every live node, which shows
// a chain that has forked between two copies. A node that does not answer is left out.
func (g *Gossip) Verify(ctx context.Context) (ledger.Summary, error) {
	summary, err := g.config.Ledger.Verify()
	if err != nil {
		return summary, err
	}
	var mu sync.Mutex
	var fault error
	await(ctx, g, answerBound, g.members.where(everyone), func(m member) {
		if err := g.level(g.ctx, target{m.Address, m.Name}, true); pgerr.Is(err, pgerr.DataCorrupted) {
			mu.Lock()
			defer mu.Unlock()
			fault = pgerr.From(err).WithDetail("The ledger was being compared with that of node %q.", m.Name)
		}
	})
	mu.Lock()
	defer mu.Unlock()
	return summary, cmp.Or(fault, ctx.Err())
}

// fork names a chain that has another entry at the same place in a peer's ledger.
func fork(ours ledger.Heads, theirs *offer) error {
	for chain, head := range theirs.Heads {
		if our := ours[chain]; our.Sequence == head.Sequence && our != head {
			return pgerr.New(pgerr.DataCorrupted, "ledger entry %d of chain %.12s forks its chain: node %q holds another", head.Sequence, chain, theirs.From.Name)
		}
	}
	return pgerr.New(pgerr.DataCorrupted, "the ledger of node %q has forked from this one", theirs.From.Name)
}
