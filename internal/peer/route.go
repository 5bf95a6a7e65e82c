package peer

import (
	"container/list"
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/credentials"
	grpcpeer "google.golang.org/grpc/peer"

	"tributary/internal/ceiling"
	"tributary/internal/peek"
	"tributary/internal/secret"
)

// strangerInterval is the least time between two log lines about callers that were refused.
const strangerInterval = time.Minute

// lobby holds the connections that have yet to be admitted. The oldest of too many goes, so that silent ones keep no node out.
type lobby struct {
	mu    sync.Mutex
	order list.List
}

func (l *lobby) add(socket net.Conn) *list.Element {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.order.Len() >= ceiling.Strangers {
		_ = l.order.Remove(l.order.Front()).(net.Conn).Close()
	}
	return l.order.PushBack(socket)
}

func (l *lobby) remove(place *list.Element) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.order.Remove(place)
}

// route hands a connection to gRPC or to memberlist. Where there is a secret, neither reads a byte from a stranger.
func (s *Server) route(socket net.Conn, place *list.Element) {
	greeting, cancel := context.WithTimeout(s.ctx, greetingTimeout)
	defer cancel()
	keep := context.AfterFunc(greeting, func() { _ = socket.Close() })
	conn, calls, err := s.admit(greeting, socket)
	s.unproven.remove(place)
	if err != nil || !keep() {
		_ = socket.Close()
		return
	}
	to, refused := s.gossip.streams, s.gossip.ctx.Done()
	if calls {
		to, refused = s.calls.conns, nil
	}
	select {
	case to <- conn:
		return
	case <-refused:
	case <-greeting.Done():
	}
	_ = conn.Close()
}

// admit also says whether the connection is for calls.
func (s *Server) admit(ctx context.Context, socket net.Conn) (_ net.Conn, calls bool, _ error) {
	conn, first, err := peek.First(socket)
	if err != nil {
		return nil, false, err
	}
	ring := s.security.Ring
	if secured := first == peek.TLS; secured != (ring != nil) {
		err := errItHasNone
		if secured {
			err = errItHasOne
		}
		s.noteStranger(socket, err)
		turnAway(socket)
		return nil, false, err
	}
	if ring == nil {
		return conn, first == callOpening, nil
	}
	member, err := ring.Server(ctx, conn, callProtocol, gossipProtocol)
	if err != nil {
		if _, ok := errors.AsType[secret.Mismatch](err); ok {
			s.noteStranger(socket, err)
		}
		return nil, false, err
	}
	open, closed := context.WithCancel(s.ctx)
	s.running.Go(func() {
		if err := member.Guard(open); err != nil {
			s.noteStranger(socket, err)
			_ = socket.Close()
		}
	})
	return &securedConn{member, socket, closed}, member.ConnectionState().NegotiatedProtocol == callProtocol, nil
}

func (s *Server) noteStranger(conn net.Conn, why error) {
	count, now := s.strangers.Add(1), time.Now()
	if last := s.strangerLogged.Load(); (last == nil || now.Sub(*last) >= strangerInterval) && s.strangerLogged.CompareAndSwap(last, &now) {
		s.security.log().Warn("refused a caller on the peer port", "client", conn.RemoteAddr().String(), "reason", why, "refused", count)
	}
}

// Strangers counts the connections that were refused or ended for want of the right secret or version.
func (s *Server) Strangers() int64 { return s.strangers.Load() }

// routed is gRPC's credentials for connections that route has secured already. It lets a handler find its connection.
type routed struct {
	credentials.TransportCredentials
}

type caller struct{ conn net.Conn }

func (caller) AuthType() string { return "tributary" }

// connOf gives the connection of a handler's call.
func connOf(ctx context.Context) net.Conn {
	from, _ := grpcpeer.FromContext(ctx) // a handler's context has one
	return from.AuthInfo.(caller).conn
}

func (routed) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return conn, caller{conn}, nil
}
