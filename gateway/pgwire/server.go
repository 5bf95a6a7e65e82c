// Package pgwire speaks version 3.0 of PostgreSQL's wire protocol. It knows
// messages and nothing of plans: what they mean is the session's business.
//
// A connection has two goroutines. One reads messages ahead, so that it sees a
// lost client while a statement runs; the other answers them in order.
package pgwire

import (
	"container/list"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"log/slog"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/session"
)

var errCanceled = pgerr.From(context.Canceled)

// acceptPause is the wait after a failed accept, as when file descriptors have run out.
const acceptPause = 50 * time.Millisecond

// Server answers the clients of one listener.
type Server struct {
	listener net.Listener
	entrance Entrance
	gateway  *session.Gateway
	limits   Limits
	log      *slog.Logger
	stop     context.CancelCauseFunc
	running  sync.WaitGroup
	draining atomic.Bool

	mu     sync.Mutex
	conns  map[int32]*conn
	lastID int32
	// greeting lists the sockets of those that have not been admitted, the oldest first.
	greeting list.List
	admitted int
}

// Serve accepts clients until Close.
func Serve(listener net.Listener, entrance Entrance, gateway *session.Gateway, limits Limits, log *slog.Logger) *Server {
	ctx, stop := context.WithCancelCause(context.Background())
	s := &Server{listener: listener, entrance: entrance, gateway: gateway, limits: limits, log: log, stop: stop, conns: map[int32]*conn{}}
	s.running.Go(func() { s.accept(ctx) })
	return s
}

// Close ends every connection, rolling back its transaction, and waits for them.
func (s *Server) Close() error {
	err := s.listener.Close()
	s.stop(session.ErrTerminated)
	s.running.Wait()
	return err
}

func (s *Server) accept(ctx context.Context) {
	for {
		socket, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.log.Warn("cannot accept a client", "error", err)
			time.Sleep(acceptPause)
			continue
		}
		s.running.Go(func() {
			c := s.register(socket)
			defer s.forget(c)
			c.serve(ctx)
		})
	}
}

func (s *Server) register(socket net.Conn) *conn {
	c := &conn{server: s, socket: socket, out: output{socket: socket}}
	_, _ = rand.Read(c.secret[:]) // It never fails.
	s.mu.Lock()
	defer s.mu.Unlock()
	for c.id == 0 || s.conns[c.id] != nil {
		s.lastID = s.lastID%math.MaxInt32 + 1
		c.id = s.lastID
	}
	s.conns[c.id] = c
	s.greet(c)
	return c
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.id)
	if c.greeting == nil {
		s.admitted--
	} else {
		s.greeting.Remove(c.greeting)
	}
}

// cancel stops the statement of the connection that has this key, if there is one.
func (s *Server) cancel(id int32, secret []byte) {
	s.mu.Lock()
	c := s.conns[id]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.Cancel()
	}
}
