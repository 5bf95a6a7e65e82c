package gossip

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/ledger"
)

// answerBound is how long Announce and Refresh wait for a node.
const answerBound = 3 * time.Second

const exchange peer.Unary[offer, offer] = "Gossip/Exchange"

// offer is either side's part of one round. Heads are left out where the digests are expected to agree.
type offer struct {
	From identity `json:"from"`
	// To is the node that the caller expects, if any.
	To      string         `json:"to,omitempty"`
	Digest  ledger.Digest  `json:"digest"`
	Heads   ledger.Heads   `json:"heads,omitzero"`
	Entries []ledger.Entry `json:"entries,omitempty"`
}

func (g *Gossip) answerExchange(_ context.Context, theirs *offer) (*offer, error) {
	if err := g.admit(theirs.From, theirs.To); err != nil {
		return nil, err
	}
	// The caller counts as alive before the view is read, so it is either given a new entry here or announced it.
	g.heard(theirs)
	l := g.config.Ledger
	if err := l.Receive(theirs.Entries); err != nil {
		return nil, err
	}
	// A master takes all that the caller has before it chooses among rivals.
	if covers(l.View().Heads(), theirs.Heads) {
		g.seal()
	}
	view := l.View()
	ours := &offer{From: g.identity(), Digest: view.Digest()}
	if ours.Digest != theirs.Digest {
		ours.Heads = view.Heads()
		if theirs.Heads != nil {
			ours.Entries = l.Missing(theirs.Heads)
		}
	}
	return ours, nil
}

func (g *Gossip) heard(o *offer) {
	if o.From.Name == g.self.Name {
		return
	}
	g.members.heard(o.From, o.Digest)
	if view := g.config.Ledger.View(); o.Digest == view.Digest() {
		g.witnesses.saw(view.Heads())
	} else {
		g.witnesses.saw(o.Heads)
	}
}

// level exchanges entries until the peer holds what this ledger did at the start, and
// this ledger holds what the peer did after that. With brief, it opens with the digest alone.
func (g *Gossip) level(ctx context.Context, to target, brief bool) error {
	l := g.config.Ledger
	start := l.View().Heads()
	var last *offer
	for {
		view := l.View()
		ours := &offer{From: g.identity(), To: to.name, Digest: view.Digest()}
		if last != nil {
			ours.Entries = l.Missing(last.Heads)
		}
		if last != nil || !brief {
			ours.Heads = view.Heads()
		}
		theirs, err := exchange.Call(ctx, g.config.Pool, to.address, ours)
		if err != nil {
			return err
		}
		g.heard(theirs)
		if err := l.Receive(theirs.Entries); err != nil {
			return err
		}
		if theirs.Digest == ours.Digest || covers(theirs.Heads, start) && covers(l.View().Heads(), theirs.Heads) {
			if theirs.From.Name != g.self.Name {
				g.witnesses.saw(start)
			}
			g.seal()
			return nil
		}
		if last != nil && len(ours.Entries)+len(theirs.Entries) == 0 {
			return fork(ours.Heads, theirs)
		}
		last = theirs
	}
}

func covers(heads, others ledger.Heads) bool {
	for chain, other := range others {
		if head := heads[chain]; head != other && head.Sequence <= other.Sequence {
			return false
		}
	}
	return true
}

// Pull levels the ledger with that of the node at address, now and in both directions.
func (g *Gossip) Pull(ctx context.Context, address string) error {
	return g.level(ctx, target{address: address}, false)
}

// Announce returns once every live node holds what this one does, and this one what they did.
// It skips a node that fails or takes over three seconds, and does not wait for that one again
// until it has answered. It calls no node that is known to be level, and fails only if ctx ends.
func (g *Gossip) Announce(ctx context.Context) error { return g.levelAll(ctx, g.behind) }

func (g *Gossip) behind(m *member) bool { return m.digest != g.config.Ledger.View().Digest() }

// Refresh is Announce that asks every live node, even one that was level when last heard from.
func (g *Gossip) Refresh(ctx context.Context) error { return g.levelAll(ctx, everyone) }

func (g *Gossip) levelAll(ctx context.Context, needed func(*member) bool) error {
	chosen := g.members.where(func(m *member) bool { return !m.lagging && needed(m) })
	late := await(ctx, g, answerBound, chosen, func(m member) {
		m.turn <- struct{}{}
		defer func() { <-m.turn }()
		if len(g.members.where(func(now *member) bool { return now.is(m.identity) && !now.lagging && needed(now) })) > 0 {
			g.levelMember(m)
		}
	})
	if len(late) > 0 && ctx.Err() != nil {
		return ctx.Err()
	}
	for m := range late {
		g.giveUpOn(m.identity)
	}
	return nil
}

// giveUpOn spares later calls the wait for a node, until it answers.
func (g *Gossip) giveUpOn(who identity) {
	g.config.Log.Warn("went on without a node that is slow to take the ledger", "peer", who.Name)
	g.members.update(who.Instance, func(m *member) { m.lagging = true })
}

// nudge levels with a member in the background, unless that is going on.
func (g *Gossip) nudge(m member) {
	g.spawn(func() {
		select {
		case m.turn <- struct{}{}:
			g.levelMember(m)
			<-m.turn
		default:
		}
	})
}

func (g *Gossip) levelMember(m member) {
	err := g.level(g.ctx, target{m.Address, m.Name}, !g.behind(&m))
	g.report("could not level the ledger with a node", m.Name, err)
}

// report logs a failure, unless it is only that the node is away.
func (g *Gossip) report(message, node string, err error) {
	if err != nil && g.ctx.Err() == nil && !errors.Is(err, context.Canceled) && !peer.IsUnreachable(err) && !pgerr.Is(err, pgerr.CannotConnectNow) {
		g.config.Log.Warn(message, "peer", node, "error", err)
	}
}

// repair makes up for lost rumours: it levels with one member at random, and with those that lag.
func (g *Gossip) repair() {
	g.seal()
	all := g.members.where(everyone)
	if len(all) == 0 {
		return
	}
	chosen := rand.IntN(len(all))
	for i, m := range all {
		if i == chosen || m.lagging {
			g.nudge(m)
		}
	}
}
