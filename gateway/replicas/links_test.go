package replicas_test

import (
	"context"
	"errors"
	"net"
	"sync"
)

// link is the way from one node to another, which a test can cut and freeze.
type link struct {
	mu      sync.Mutex
	changed *sync.Cond
	state   linkState
	// passed counts the bytes of replies, and the link is cut when it exceeds a positive limit.
	passed, limit int
	open          []net.Conn
}

type linkState int

const (
	whole linkState = iota
	cut
	frozen
	// A deaf link carries requests, and holds back their replies.
	deaf
)

func newLink() *link {
	l := &link{}
	l.changed = sync.NewCond(&l.mu)
	return l
}

func (l *link) set(state linkState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.become(state)
}

func (l *link) become(state linkState) {
	if l.state, l.limit = state, 0; state == cut {
		for _, conn := range l.open {
			_ = conn.Close()
		}
		l.open = nil
	}
	l.changed.Broadcast()
}

func (l *link) cutAfter(bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limit = l.passed + bytes
}

func (l *link) dial(ctx context.Context, network, address string) (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.state == cut {
		return nil, errors.New("the link is cut")
	}
	far, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	near, middle := net.Pipe()
	l.open = append(l.open, far, middle)
	go l.carry(middle, far, false)
	go l.carry(far, middle, true)
	return near, nil
}

func (l *link) carry(from, to net.Conn, replies bool) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		l.admit(n, replies)
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (l *link) admit(bytes int, replies bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.state == frozen || l.state == deaf && replies {
		l.changed.Wait()
	}
	if replies {
		if l.passed += bytes; l.limit > 0 && l.passed > l.limit {
			l.become(cut)
		}
	}
}
