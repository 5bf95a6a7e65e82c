package gossip

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strings"

	"github.com/hashicorp/memberlist"

	"tributary/ledger"
)

// deadPaces is how long memberlist remembers a dead node.
const deadPaces = 30

func (g *Gossip) createList() (err error) {
	c := memberlist.DefaultLANConfig()
	c.Name = g.self.Instance + g.self.Name
	c.Transport = cmp.Or[memberlist.Transport](g.config.transport, g.config.Server.Transport())
	c.Delegate, c.Events = delegate{g}, delegate{g}
	c.Logger = slog.NewLogLogger(g.config.Log.With("library", "memberlist").Handler(), slog.LevelDebug)
	c.EnableCompression = false // it takes new tables of some 100 kB for each tiny packet
	pace := g.config.Pace
	c.ProbeInterval, c.ProbeTimeout, c.GossipInterval = pace, pace/2, pace/10
	c.PushPullInterval, c.GossipToTheDeadTime = 30*pace, deadPaces*pace
	g.rumours = &memberlist.TransmitLimitedQueue{
		RetransmitMult: c.RetransmitMult,
		NumNodes:       func() int { return 1 + len(g.members.where(everyone)) },
	}
	g.list, err = memberlist.Create(c)
	return err
}

// joinList resolves the address itself, as memberlist would ask name servers in its own way.
func (g *Gossip) joinList(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for _, ip := range ips {
		if _, err = g.list.Join([]string{net.JoinHostPort(ip.Unmap().String(), port)}); err == nil {
			break
		}
	}
	return err
}

// delegate hears from memberlist, which holds its lock meanwhile: nothing here may block or call it.
type delegate struct{ g *Gossip }

func identityOf(node *memberlist.Node) identity {
	split := min(instanceLength, len(node.Name))
	return identity{Instance: node.Name[:split], Name: node.Name[split:], Address: node.Address()}
}

func (d delegate) NotifyJoin(node *memberlist.Node) {
	switch who := identityOf(node); {
	case who.Instance == d.g.self.Instance:
	case who.Name == d.g.self.Name:
		// It is this node's last life, or a namesake.
		d.g.spawn(func() { d.g.survey(d.g.ctx, []target{{who.Address, who.Name}}) })
	default:
		d.g.members.list(who)
	}
}

func (d delegate) NotifyLeave(node *memberlist.Node) { d.g.members.remove(identityOf(node).Instance) }

// NotifyMsg hears a rumour. Fetching what it tells of changes this ledger, which starts the next.
func (d delegate) NotifyMsg(message []byte) {
	instance, text, _ := strings.Cut(string(message), " ")
	digest, l := ledger.Digest(text), d.g.config.Ledger
	if view := l.View(); digest == view.Digest() {
		if instance != d.g.self.Instance {
			d.g.witnesses.saw(view.Heads())
		}
		d.g.members.update(instance, func(m *member) { m.digest = digest })
	} else if !l.Covers(digest) {
		for _, m := range d.g.members.where(func(m *member) bool { return m.Instance == instance }) {
			d.g.nudge(m)
		}
	}
}

func (d delegate) GetBroadcasts(overhead, limit int) [][]byte {
	return d.g.rumours.GetBroadcasts(overhead, limit)
}

func (delegate) NotifyUpdate(*memberlist.Node) {}
func (delegate) NodeMeta(int) []byte           { return nil }
func (delegate) LocalState(bool) []byte        { return nil }
func (delegate) MergeRemoteState([]byte, bool) {}

// rumour is an instance and its ledger's digest. Each replaces the one before.
type rumour string

func (r rumour) Message() []byte                     { return []byte(r) }
func (rumour) Name() string                          { return "digest" }
func (rumour) Invalidates(memberlist.Broadcast) bool { return true }
func (rumour) Finished()                             {}

func (g *Gossip) spreadDigests() {
	for {
		view := g.config.Ledger.View()
		g.rumours.QueueBroadcast(rumour(g.self.Instance + " " + string(view.Digest())))
		select {
		case <-view.Replaced():
		case <-g.ctx.Done():
			return
		}
	}
}
