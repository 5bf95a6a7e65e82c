package gossip

import (
	"context"
	"slices"
	"sync"
	"time"

	"tributary/internal/peer"
)

// hello changes nothing, so a node can learn that its name is taken before it has any effect.
const hello peer.Unary[identity, greeting] = "Gossip/Hello"

type greeting struct {
	From    identity   `json:"from"`
	Members []identity `json:"members"`
}

func (g *Gossip) answerHello(_ context.Context, caller *identity) (*greeting, error) {
	g.namesake(*caller)
	reply := &greeting{From: g.identity()}
	for _, m := range g.members.where(everyone) {
		reply.Members = append(reply.Members, m.identity)
	}
	return reply, g.present()
}

// target is an address to call. Unless the address was given, it goes with a name: a node
// of another network may have come to listen there, and the two ledgers must not be mixed.
type target struct{ address, name string }

// meet joins the targets that answer and every live node that they know, so that all of them announce to this one.
func (g *Gossip) meet(ctx context.Context, targets []target) {
	found := g.survey(ctx, targets)
	defer g.absent.meetingEnded(targets, found)
	if len(found) == 0 || g.ctx.Err() != nil {
		return
	}
	join := func(who identity) {
		err := g.level(ctx, target{who.Address, who.Name}, false)
		if err == nil {
			err = g.joinList(ctx, who.Address)
		}
		if ctx.Err() == nil {
			g.report("could not join a node", who.Name, err)
		}
	}
	// One peer supplies the ledger, and the others then have little to add.
	join(found[0])
	var rest sync.WaitGroup
	for _, who := range found[1:] {
		rest.Go(func() { join(who) })
	}
	rest.Wait()

	// A node that joined at the same moment is by now known to a peer of both.
	for _, who := range g.survey(ctx, []target{{found[0].Address, found[0].Name}}) {
		if !slices.ContainsFunc(found, who.is) {
			rest.Go(func() { join(who) })
		}
	}
	rest.Wait()
}

// survey greets the targets, and then the strangers that they know. It lists the other nodes that answer.
func (g *Gossip) survey(ctx context.Context, targets []target) []identity {
	var (
		mu    sync.Mutex
		calls sync.WaitGroup
		found []identity
		asked = map[target]bool{}
		greet func(target)
	)
	greet = func(t target) {
		if asked[t] {
			return
		}
		asked[t] = true
		calls.Go(func() {
			reply := g.greet(ctx, t)
			mu.Lock()
			defer mu.Unlock()
			if reply == nil || slices.ContainsFunc(found, reply.From.is) {
				return
			}
			found = append(found, reply.From)
			for _, who := range reply.Members {
				known := g.members.where(func(m *member) bool { return m.is(who) && m.answered() })
				if !who.is(g.self) && len(known) == 0 && !g.absent.justFailed(who.Address, g.config.Pace) {
					greet(target{who.Address, who.Name})
				}
			}
		})
	}
	mu.Lock()
	for _, t := range targets {
		greet(t)
	}
	mu.Unlock()
	calls.Wait()
	return found
}

// greet gives nil unless another node answers, under the expected name.
func (g *Gossip) greet(ctx context.Context, t target) *greeting {
	self := g.identity()
	reply, err := hello.Call(ctx, g.config.Pool, t.address, &self)
	if err != nil || t.name != "" && t.name != reply.From.Name {
		g.absent.greeted(t.address, "")
		for _, m := range g.members.where(func(m *member) bool { return !m.listed && m.Address == t.address && m.Name == t.name }) {
			g.members.remove(m.Instance)
		}
		return nil
	}
	g.absent.greeted(t.address, reply.From.Instance)
	if g.namesake(reply.From) || reply.From.is(self) {
		return nil
	}
	return reply
}

// wanted lists the given and saved addresses, and those of callers, at which memberlist watches no node.
func (g *Gossip) wanted() []target {
	var targets []target
	watched := map[string]bool{g.self.Instance: true, g.self.Address: true}
	want := func(t target) {
		if !watched[t.address] && !watched[g.absent.instanceAt(t.address)] {
			targets, watched[t.address] = append(targets, t), true
		}
	}
	all := g.members.where(everyone)
	for _, m := range all {
		if m.listed {
			watched[m.Instance] = true
			watched[m.Address] = m.answered() || watched[m.Address]
		}
	}
	for _, address := range g.config.Join {
		want(target{address: address})
	}
	for _, m := range all {
		want(target{m.Address, m.Name})
	}
	for _, node := range g.config.Ledger.View().Nodes() {
		want(target{node.Address(), node.Name})
	}
	return targets
}

// rejoin tries each wanted address that is due. One that hangs does not hold up the others.
func (g *Gossip) rejoin() {
	for _, t := range g.wanted() {
		if finish := g.absent.attempt(t.address, g.config.Pace); finish != nil {
			g.spawn(func() {
				defer finish()
				g.meet(g.ctx, []target{t})
			})
		}
	}
}

// readyBound is how long Ready waits for a peer that neither answers nor refuses.
const readyBound = time.Second

// Ready reports whether the node has joined and levelled with each address to join that
// answers. Until it has met one it asks again, as that peer may have started since.
func (g *Gossip) Ready(ctx context.Context) bool {
	var unmet []target
	for _, t := range g.wanted() {
		if t.name == "" && !g.absent.met(t.address) {
			unmet = append(unmet, t)
		}
	}
	for late := range await(ctx, g, readyBound, unmet, func(t target) { g.meet(g.ctx, []target{t}) }) {
		if g.absent.instanceAt(late.address) != "" {
			return false
		}
	}
	return ctx.Err() == nil && g.ctx.Err() == nil
}
