package gossip

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/memberlist"

	"tributary/internal/waittest"
)

// fence holds the addresses to which a node can send nothing.
type fence struct{ sync.Map }

func (f *fence) check(address string) error {
	if _, closed := f.Load(address); closed {
		return errors.New("the network is split")
	}
	return nil
}

type dialer = func(ctx context.Context, network, address string) (net.Conn, error)

func (f *fence) around(dial dialer) dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if err := f.check(address); err != nil {
			return nil, err
		}
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return fencedConn{conn, f}, nil
	}
}

type fencedConn struct {
	net.Conn
	fence *fence
}

func (c fencedConn) Write(p []byte) (int, error) {
	if err := c.fence.check(c.RemoteAddr().String()); err != nil {
		return 0, errors.Join(err, c.Close())
	}
	return c.Conn.Write(p)
}

type fencedTransport struct {
	memberlist.Transport
	fence *fence
}

func (t fencedTransport) WriteTo(packet []byte, address string) (time.Time, error) {
	if t.fence.check(address) == nil {
		return t.Transport.WriteTo(packet, address)
	}
	return time.Now(), nil
}

func (t fencedTransport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	if err := t.fence.check(address); err != nil {
		return nil, err
	}
	return t.Transport.DialTimeout(address, timeout)
}

func split(these, those []*node) (heal func()) {
	for _, a := range these {
		for _, b := range those {
			a.fence.Store(b.address, true)
			b.fence.Store(a.address, true)
		}
	}
	return func() {
		for _, n := range append(these, those...) {
			n.fence.Clear()
		}
	}
}

func TestHalvesFindEachOtherAfterALongSplit(t *testing.T) {
	t.Parallel()
	const pace = quickPace / 2
	a := newMaster(t, "a", pace).start()
	b, c := newNode(t, "b", pace).start(a.address), newNode(t, "c", pace).start(a.address)
	d := newNode(t, "d", pace).start(c.address)
	// From here on, only the ledger tells either half of the other.
	c.leave()
	c.start()
	unite(t, a, b, c, d)

	heal := split([]*node{a, b}, []*node{c, d})
	waittest.Until(t, patience, "each half took the other for dead", func() bool {
		return !a.Alive("c") && !a.Alive("d") && !b.Alive("c") && !b.Alive("d") &&
			!c.Alive("a") && !c.Alive("b") && !d.Alive("a") && !d.Alive("b")
	})
	b.write("here")
	d.write("there")
	// memberlist does not say when it forgets the dead, so this outlasts the time that it is given.
	time.Sleep((deadPaces + 10) * pace)
	if a.holds("there") || c.holds("here") {
		t.Fatal("the halves were not apart")
	}
	heal()
	unite(t, a, b, c, d)
	waittest.Until(t, patience, "both halves' policies were sealed", func() bool { return d.global("here") && d.global("there") })
}
