package gossip

import (
	"context"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
	"tributary/ledger"
)

// turnBound is how long a master lets one publisher hold up the others.
const turnBound = 2 * time.Second

// takeTurn gives publishers one turn at a time. A turn lasts from the grant until the call ends.
const takeTurn peer.Stream[turnRequest, turnReply] = "Master/Turn"

type turnRequest struct {
	From identity `json:"from"`
	To   string   `json:"to"`
}

// turnReply without a grant says that the master is alive, and others are ahead.
type turnReply struct {
	Granted bool          `json:"granted,omitempty"`
	Digest  ledger.Digest `json:"digest,omitempty"`
}

// Master gives the peer address of the master that this node would ask or, if none is alive, of the first that the ledger lists.
func (g *Gossip) Master() (address string, ok bool) {
	if live := g.liveMasters(); len(live) > 0 {
		return live[0].Address, true
	}
	if listed := g.config.Ledger.View().Masters(); len(listed) > 0 {
		return listed[0].Address(), true
	}
	return "", false
}

// liveMasters lists those worth asking, by name, so that nodes that reach the same ones ask the same first.
func (g *Gossip) liveMasters() []identity {
	var live []identity
	for _, node := range g.config.Ledger.View().Masters() {
		if node.Name == g.self.Name && g.config.Node.Is(ledger.Master) {
			live = append(live, g.self)
		}
		for _, m := range g.members.where(func(m *member) bool { return m.Name == node.Name && !m.lagging }) {
			live = append(live, m.identity)
		}
	}
	return live
}

// masters is the sealer of a network whose ledger lists a master.
type masters struct{ g *Gossip }

func (masters) global(v *ledger.View, p ledger.Policy) bool { return v.Sealed(p) }

func (ms masters) begin(ctx context.Context) (end func()) {
	g := ms.g
	for _, master := range g.liveMasters() {
		ask := g.askTurn
		if master.is(g.self) {
			ask = g.ownTurn
		}
		end, err := ask(ctx, master)
		if err == nil {
			return end
		}
		if ctx.Err() != nil {
			break
		}
		g.report("could not ask the master", master.Name, err)
	}
	return func() {}
}

func (g *Gossip) ownTurn(ctx context.Context, _ identity) (end func(), err error) {
	select {
	case g.turn <- struct{}{}:
		return func() { g.seal(); <-g.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// askTurn gives up on a master that is silent for answerBound, and marks it so that nothing waits for it again.
func (g *Gossip) askTurn(ctx context.Context, master identity) (end func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	silence := time.AfterFunc(answerBound, func() { g.giveUpOn(master); cancel() })
	release := func() { silence.Stop(); cancel() }
	defer func() {
		if err != nil {
			release()
		}
	}()
	stream, err := takeTurn.Open(ctx, g.config.Pool, master.Address)
	if err != nil {
		return nil, err
	}
	_ = stream.Send(&turnRequest{From: g.identity(), To: master.Name}) // Recv says why it failed
	reply := new(turnReply)
	for !reply.Granted {
		if reply, err = stream.Recv(); err != nil {
			return nil, err
		}
		silence.Reset(answerBound)
	}
	to := target{master.Address, master.Name}
	if !g.config.Ledger.Covers(reply.Digest) {
		if err := g.level(ctx, to, false); err != nil {
			return nil, err
		}
	}
	silence.Stop()
	return func() {
		defer release()
		silence.Reset(answerBound)
		// The master seals what it takes, and its answer brings the seal.
		g.report("could not have the master seal a policy", master.Name, g.level(ctx, to, false))
	}, nil
}

func (g *Gossip) answerTurn(ctx context.Context, stream *peer.ServerStream[turnRequest, turnReply]) error {
	request, err := stream.Recv()
	if err != nil {
		return err
	}
	if err := g.admit(request.From, request.To); err != nil {
		return err
	}
	if !g.config.Node.Is(ledger.Master) {
		return pgerr.New(pgerr.CannotConnectNow, "node %q is not a master", g.self.Name)
	}
	if err := g.queue(ctx, stream); err != nil {
		return err
	}
	defer func() { <-g.turn }()
	if err := stream.Send(&turnReply{Granted: true, Digest: g.config.Ledger.View().Digest()}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
	case <-time.After(turnBound):
	}
	return nil
}

// queue takes the turn for a caller, and shows it signs of life meanwhile.
func (g *Gossip) queue(ctx context.Context, stream *peer.ServerStream[turnRequest, turnReply]) error {
	for {
		select {
		case g.turn <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(answerBound / 3):
			if err := stream.Send(&turnReply{}); err != nil {
				return err
			}
		}
	}
}

// seal seals the backlog, on a master. One that is starting first hears of earlier seals from its peers.
func (g *Gossip) seal() {
	if g.config.Node.Is(ledger.Master) && g.settled.Load() {
		g.report("could not seal policies", g.self.Name, g.config.Ledger.Seal())
	}
}
