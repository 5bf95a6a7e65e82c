package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"tributary/internal/secret"
)

const (
	beatInterval = 500 * time.Millisecond
	// A peer is given up after both silences. The second is for when it was this
	// process that stood still, and bytes are waiting behind an expired deadline.
	firstSilence  = 3 * time.Second
	secondSilence = 600 * time.Millisecond
)

var errSilent = fmt.Errorf("it has not answered for %v", firstSilence+secondSilence)

const heartbeat Stream[pulse, pulse] = "Peer/Heartbeat"

// pulse is empty unless it brings proofs, which both ends send at first and whenever their secrets change.
type pulse struct {
	Proofs []secret.Proof `json:"proofs,omitempty"`
}

func (s *Server) beat(ctx context.Context, stream *ServerStream[pulse, pulse]) error {
	member, _ := connOf(ctx).(*securedConn)
	// changed stays nil where there is no secret.
	var changed <-chan struct{}
	next := new(pulse)
	if member != nil {
		s.running.Go(func() { _ = hear(member, stream.Recv) })
		changed = member.Changed()
		next.Proofs = member.Proofs()
	}
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		if err := stream.Send(next); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			next.Proofs = nil
		case <-changed:
			changed = member.Changed()
			next.Proofs = member.Proofs()
		}
	}
}

// hear reads pulses until the stream ends. member is nil where there is no secret.
func hear(member *securedConn, receive func() (*pulse, error)) error {
	for {
		p, err := receive()
		if err != nil {
			return err
		}
		if member != nil && len(p.Proofs) > 0 {
			member.Note(p.Proofs)
		}
	}
}

// prove is the caller's part of the heartbeat. It ends with the link.
func (l *link) prove(member *securedConn, beats grpc.ClientStream) {
	for {
		changed := member.Changed()
		if f, err := encode(&pulse{member.Proofs()}); err != nil || beats.SendMsg(f) != nil {
			return
		}
		select {
		case <-changed:
		case <-l.alive.Done():
			return
		}
	}
}

// watchedConn fails when the peer falls silent. Any bytes count as life, so a
// heartbeat that is queued behind rows on a slow line does no harm.
type watchedConn struct {
	net.Conn
	broken   func(error)
	received *atomic.Int64
	// clear says that the connection has no TLS, which would itself notice a refusal.
	clear bool
}

func (c *watchedConn) Read(p []byte) (n int, err error) {
	for _, silence := range [...]time.Duration{firstSilence, secondSilence} {
		_ = c.SetReadDeadline(time.Now().Add(silence)) // fails only where Read will
		if n, err = c.Conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			if first := c.received.Add(int64(n)) == int64(n); first && c.clear && n > 0 && strings.HasPrefix(otherKind, string(p[:n])) {
				c.broken(errItHasOne)
				return 0, errItHasOne
			}
			if err != nil {
				c.broken(fmt.Errorf("the connection was lost (%s)", err.Error()))
			}
			return n, err
		}
	}
	c.broken(errSilent)
	return 0, errSilent
}
