package pgwire

import (
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/session"
	"tributary/internal/ceiling"
)

var errShuttingDown = pgerr.New(pgerr.CannotConnectNow, "the database system is shutting down")

// A connection's rest is one of these, or else the Unix nanosecond at which it fell silent in a transaction block.
const (
	working int64 = 0
	idle    int64 = -1
)

// Drain refuses new clients, ends the connections that have nothing under way, and reports whether none is left.
// It is called again and again. The port stays open, as a cancel request needs it.
func (s *Server) Drain() (done bool) {
	s.draining.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.conns {
		if rest := c.rest.Load(); rest == idle || rest != working && time.Since(time.Unix(0, rest)) > ceiling.DrainSilence {
			c.Terminate()
		}
	}
	return s.admitted == 0
}

// pause follows a ReadyForQuery.
func (c *conn) pause() {
	if c.session.Status() == session.Idle {
		c.rest.Store(idle)
	} else {
		c.rest.Store(time.Now().UnixNano())
	}
}

// resume reports whether a message may be answered. If Drain has seen the connection idle it may not, so no statement begins only to be cut short.
func (c *conn) resume() bool { return c.rest.Swap(working) != idle || !c.server.draining.Load() }
