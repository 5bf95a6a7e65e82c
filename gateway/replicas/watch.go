package replicas

import (
	"context"
	"fmt"
	"sync"
	"time"

	"tributary/ledger"
	"tributary/operator/remote"
)

// silentBeats is how many status intervals without a byte make a replica silent. They are
// counted and not timed, so that a gateway which itself stood still blames nobody.
const silentBeats = 6

var errSilent = fmt.Errorf("it has been silent for %v", silentBeats*remote.StatusInterval)

// condition orders replicas by what it costs to ask them.
type condition int

const (
	ready condition = iota
	unheard
	// An unready replica and one that is down refuse at once.
	unready
	down
	silent
)

// sight is what is known of a replica at one moment.
type sight struct {
	condition condition
	// applied holds the Applied of the last statuses, the newest first.
	applied [3]map[string]int64
	// speaking ends when the replica falls silent.
	speaking context.Context
}

// watch follows one replica.
type watch struct {
	client remote.Client
	node   ledger.Node
	// known is closed at the first news, or after firstWait.
	known chan struct{}
	know  func()

	mu    sync.Mutex
	sight sight
	hush  context.CancelFunc
	// quiet counts the beats since the last sign of life.
	quiet int
}

func newWatch(client remote.Client, node ledger.Node) *watch {
	w := &watch{client: client, node: node, known: make(chan struct{}), sight: sight{condition: unheard}}
	w.know = sync.OnceFunc(func() { close(w.known) })
	w.sight.speaking, w.hush = context.WithCancel(context.Background())
	return w
}

func (w *watch) await() sight {
	<-w.known
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.sight
}

// run returns when ctx ends, or the node is no longer a replica.
func (w *watch) run(ctx context.Context) {
	ctx, stop := context.WithCancel(ctx)
	var listening sync.WaitGroup
	defer listening.Wait()
	defer stop()
	defer w.know()
	defer time.AfterFunc(firstWait, w.know).Stop()
	listening.Go(func() { w.listen(ctx) })

	beats := time.NewTicker(remote.StatusInterval)
	defer beats.Stop()
	// Any bytes count as life, since a status may be queued behind rows on a slow line.
	var received int64
	for isReplica(w.client.Ledger.View(), w.node) {
		select {
		case <-ctx.Done():
			return
		case <-beats.C:
		}
		before := received
		received = w.client.Pool.Received(w.node.Address())
		w.beat(received != before && received > 0)
	}
}

// listen keeps a status stream open.
func (w *watch) listen(ctx context.Context) {
	for {
		began := time.Now()
		_ = w.client.Watch(ctx, w.node, w.hear) // Whoever asks the replica learns the cause.
		w.lose(time.Since(began) < silentBeats*remote.StatusInterval)
		select {
		case <-ctx.Done():
			return
		case <-time.After(remote.StatusInterval):
		}
	}
}

func (w *watch) hear(status remote.Status) {
	defer w.know()
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &w.sight
	if s.condition != ready {
		s.applied[0], s.applied[1] = status.Applied, status.Applied
	}
	s.applied = [...]map[string]int64{status.Applied, s.applied[0], s.applied[1]}
	if w.become(ready); status.Unready != "" {
		w.become(unready)
	}
}

// lose notes the end of a stream. One that ended promptly was refused, which is no silence.
func (w *watch) lose(promptly bool) {
	defer w.know()
	w.mu.Lock()
	defer w.mu.Unlock()
	if promptly || w.sight.condition != silent {
		w.become(down)
	}
}

func (w *watch) beat(heard bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.quiet++; heard {
		w.quiet = 0
	} else if w.quiet >= silentBeats {
		w.sight.condition = silent
		w.hush()
	}
}

// become gives a replica that has shown life a condition other than silent.
func (w *watch) become(c condition) {
	if w.sight.condition == silent {
		w.sight.speaking, w.hush = context.WithCancel(context.Background())
	}
	w.sight.condition, w.quiet = c, 0
}
