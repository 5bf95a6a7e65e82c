package remote

import (
	"context"
	"sync"

	"tributary/internal/peer"
)

// mostIdle is how many streams are kept open to one operator.
const mostIdle = 32

// wire is a stream, which may serve one conversation after another.
type wire struct {
	*peer.ClientStream[frame, frame]
	end context.CancelFunc
}

// Idle holds streams on which the operator keeps nothing, so that a read need not open one. They end with their
// connections. The zero Idle is ready for use, and a nil one keeps none.
type Idle struct {
	mu       sync.Mutex
	byCallee map[callee][]*wire
}

// callee has the name too, as the ledger may list two nodes at one address, and a stream leads to one of them.
type callee struct{ name, address string }

func (c *Conversation) callee() callee { return callee{c.operator.Name, c.operator.Address()} }

// take gives the stream that was used last, or nil.
func (i *Idle) take(to callee) *wire {
	if i == nil {
		return nil
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	for kept := i.byCallee[to]; len(kept) > 0; {
		last := len(kept) - 1
		w := kept[last]
		kept[last], kept = nil, kept[:last]
		if i.byCallee[to] = kept; w.Connected() {
			return w
		}
		w.end()
	}
	return nil
}

// keep takes a stream, or closes it if there are enough.
func (i *Idle) keep(to callee, w *wire) {
	if i == nil {
		w.end()
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.byCallee[to]) == mostIdle {
		w.end()
		return
	}
	if i.byCallee == nil {
		i.byCallee = map[callee][]*wire{}
	}
	i.byCallee[to] = append(i.byCallee[to], w)
}

// connect gives the conversation a stream. Only a read takes an idle one, as it may find that the operator has left it.
func (c *Conversation) connect(ctx context.Context) (reused bool, err error) {
	var w *wire
	if !c.stateful {
		w = c.client.Idle.take(c.callee())
	}
	if reused = w != nil; !reused {
		if w, err = c.dial(ctx); err != nil {
			return false, err
		}
	}
	c.stream, c.detach = w, context.AfterFunc(c.alive, w.end)
	return reused, nil
}

func (c *Conversation) dial(ctx context.Context) (*wire, error) {
	// Only the dialling is under ctx: the stream outlives the request.
	call, end := context.WithCancel(context.Background())
	defer context.AfterFunc(c.alive, end)()
	keep := context.AfterFunc(ctx, end)
	stream, err := converse.Open(peer.To(call, c.operator.Name), c.client.Pool, c.operator.Address())
	switch {
	case !keep():
		return nil, ctx.Err()
	case err != nil:
		end()
		return nil, c.fail(err, false)
	}
	return &wire{stream, end}, nil
}

// rest follows the answer to a statement's last query. It hands on the stream, unless the operator may keep something for it.
func (c *Conversation) rest() {
	if c.begun = false; !c.stateful && c.detach() {
		c.client.Idle.keep(c.callee(), c.stream)
		c.stream = nil
	}
}
