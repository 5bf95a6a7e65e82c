package opcua

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
)

const (
	firstPause, longestPause = 50 * time.Millisecond, 5 * time.Second
	// grace is how long a client that is stopped goes on storing what it holds.
	grace = 5 * time.Second
)

// condition is what a client is doing.
type condition string

const (
	subscribed condition = "subscribed"
	connecting condition = "connecting"
	// waiting is for its readings to be stored.
	waiting condition = "waiting"
)

// client is a definition at work.
type client struct {
	definition
	log *slog.Logger
	// stop ends its goroutines, and waits for that.
	stop func()
	// leave has it store what it has received and go, and left says that it has.
	leave context.CancelFunc
	left  atomic.Bool

	mu  sync.Mutex
	now progress
}

// progress counts since the client started.
type progress struct {
	subscribed, waiting bool
	policy, lastError   string
	// These two are of the last subscription.
	variables, refused                    int
	stored, rejected, repeated, overflows int64
}

func (p progress) condition() condition {
	switch {
	case p.waiting:
		return waiting
	case p.subscribed:
		return subscribed
	}
	return connecting
}

// start gives a client its goroutines, and first if it is connected already.
func (cs *Clients) start(d definition, first *connection) {
	c := &client{definition: d, log: cs.node.Log.With("opcua_client", d.Number)}
	receiving, stopReceiving := context.WithCancel(context.Background())
	storing, stopStoring := context.WithCancel(context.Background())
	q := newQueue()
	var running sync.WaitGroup
	running.Go(func() {
		defer q.close()
		(&subscriber{client: c, all: cs, queue: q, known: d}).run(receiving, first)
	})
	running.Go(func() {
		defer c.left.Store(true)
		(&recorder{client: c, node: cs.node}).run(storing, q)
	})
	c.leave = stopReceiving
	c.stop = func() {
		defer stopStoring()
		defer time.AfterFunc(grace, stopStoring).Stop()
		stopReceiving()
		running.Wait()
	}
	cs.running.Store(d.Number, c)
}

func (c *client) progress() progress {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

func (c *client) note(change func(*progress)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.now)
}

// retrying paces the tries of one goroutine. Its zero value is ready.
type retrying struct {
	pause  time.Duration
	logged string
}

// after reports an error, in the log unless it only goes on, and pauses. It says whether ctx allows another try.
func (r *retrying) after(ctx context.Context, c *client, err error) bool {
	if ctx.Err() != nil {
		return false
	}
	message := pgerr.From(err).Message
	if c.note(func(p *progress) { p.lastError = message }); message != r.logged {
		c.log.Error("the OPC UA client will try again", "error", err)
	}
	r.logged, r.pause = message, min(max(firstPause, 2*r.pause), longestPause)
	select {
	case <-time.After(r.pause):
		return true
	case <-ctx.Done():
		return false
	}
}
