package login

import (
	"context"
	"net/netip"
	"strings"
	"sync"
	"time"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
)

const (
	// A failure holds up the next try by a pause that doubles from firstPause to longestPause.
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
	// longestWait is how long a try waits for its turn.
	longestWait = 20 * time.Second
	// memory is how long after the last failure the pause is back at its first length.
	memory = 10 * time.Minute

	// A source's names beyond namesPerSource share one lane, as do all sources beyond maxLanes. No failure is forgotten to make room.
	namesPerSource = 16
	maxLanes       = 1 << 16
)

var errBusy = pgerr.New(pgerr.TooManyConnections, "too many failed logins from this address: try again later")

// throttle slows guesses down. The tries of one name from one source go one at a time, and the pause comes before
// the verdict, so a guesser gains nothing from many connections or from hanging up early. Other sources do not wait.
type throttle struct {
	mu        sync.Mutex
	lanes     map[laneKey]*lane
	names     map[netip.Prefix]int
	nextSweep time.Time
}

type laneKey struct {
	source netip.Prefix
	name   string
}

type lane struct {
	key laneKey
	// tries counts those in the lane, under the throttle's lock.
	tries int
	// turn is full while a try has its turn. That try owns the fields below.
	turn   chan struct{}
	failed time.Time
	pause  time.Duration
}

// clip makes a client's name fit to be kept, logged and sent back.
func clip(name string) string {
	return strings.Clone(strings.ToValidUTF8(name[:min(len(name), identifier.MaxBytes)], "?"))
}

// source is all the addresses that one machine can choose among.
func source(address netip.Addr) netip.Prefix {
	if address.IsLoopback() {
		address = netip.IPv6Loopback()
	}
	prefix, _ := address.Prefix(min(64, address.BitLen())) // The length fits.
	return prefix
}

func (t *throttle) try(ctx context.Context, address netip.Addr, name string, check func() bool) (bool, error) {
	l := t.enter(laneKey{source(address), name})
	defer t.leave(l)
	select {
	case l.turn <- struct{}{}:
	case <-time.After(longestWait):
		return false, errBusy
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
	defer func() { <-l.turn }()
	if rest := time.Until(l.failed.Add(l.pause)); rest > 0 {
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
	}
	if check() {
		return true, nil
	}
	if l.forgiven() {
		l.pause = 0
	}
	l.failed, l.pause = time.Now(), min(max(2*l.pause, firstPause), longestPause)
	return false, nil
}

func (l *lane) forgiven() bool { return time.Since(l.failed) > memory }

func (t *throttle) enter(key laneKey) *lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.lanes == nil {
		t.lanes, t.names = map[laneKey]*lane{}, map[netip.Prefix]int{}
	}
	if now := time.Now(); now.After(t.nextSweep) {
		t.nextSweep = now.Add(time.Minute)
		for _, l := range t.lanes {
			t.dropIfIdle(l)
		}
	}
	if t.lanes[key] == nil && t.names[key.source] >= namesPerSource {
		key.name = ""
	}
	if t.lanes[key] == nil && len(t.lanes) >= maxLanes {
		key = laneKey{}
	}
	l := t.lanes[key]
	if l == nil {
		l = &lane{key: key, turn: make(chan struct{}, 1)}
		t.lanes[key] = l
		t.names[key.source]++
	}
	l.tries++
	return l
}

func (t *throttle) leave(l *lane) {
	t.mu.Lock()
	defer t.mu.Unlock()
	l.tries--
	t.dropIfIdle(l)
}

func (t *throttle) dropIfIdle(l *lane) {
	if l.tries > 0 || !l.forgiven() {
		return
	}
	delete(t.lanes, l.key)
	if t.names[l.key.source]--; t.names[l.key.source] == 0 {
		delete(t.names, l.key.source)
	}
}
