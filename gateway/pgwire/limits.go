package pgwire

import (
	"io"
	"net"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/session"
	"tributary/internal/ceiling"
)

const (
	idleSessionTimeout       pgerr.Code = "57P05"
	idleInTransactionTimeout pgerr.Code = "25P03"
)

// Limits are those of a server that flags set.
type Limits struct {
	Connections int
	// Idle is how long a client that is waited for may be silent.
	Idle time.Duration
}

// admit counts a client that has logged in. An administrator has a few places more, to end the others from.
func (c *conn) admit(administrator bool) error {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Load() {
		return errShuttingDown
	}
	places := s.limits.Connections
	if administrator {
		places += ceiling.ReservedConnections
	}
	if s.admitted >= places {
		return pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The node's --max-connections is %d.", s.limits.Connections)
	}
	s.admitted++
	s.greeting.Remove(c.greeting)
	c.greeting = nil
	return nil
}

func (c *conn) idleError() error {
	e := pgerr.New(idleSessionTimeout, "terminating connection due to idle-session timeout")
	if c.session.Status() != session.Idle {
		e = pgerr.New(idleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
	}
	return e.WithDetail("The node's --idle-timeout is %v.", c.server.limits.Idle)
}

// impatientWriter ends a connection whose client has stopped reading.
type impatientWriter struct {
	to    io.Writer
	conn  *conn
	timer *time.Timer
}

func (c *conn) impatient(to io.Writer) io.Writer {
	timer := time.AfterFunc(time.Hour, func() { c.end(errGone) })
	timer.Stop()
	return impatientWriter{to, c, timer}
}

func (w impatientWriter) Write(p []byte) (written int, err error) {
	patience := ceiling.Unread
	if w.conn.in.release != nil { // others may be waiting for that memory
		patience = ceiling.Stall
	}
	defer w.timer.Stop()
	for written < len(p) && err == nil {
		w.timer.Reset(min(patience, w.conn.server.limits.Idle))
		var n int
		n, err = w.to.Write(p[written:min(len(p), written+keptBuffer)])
		written += n
	}
	return written, err
}

// greet notes a client that has yet to log in. The oldest of too many goes, so that silent ones keep nobody out.
func (s *Server) greet(c *conn) {
	c.greeting = s.greeting.PushBack(c.socket)
	if s.greeting.Len() > max(ceiling.Strangers, s.limits.Connections) {
		_ = s.greeting.Remove(s.greeting.Front()).(net.Conn).Close()
	}
}
