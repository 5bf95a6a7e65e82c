package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync/atomic"
	"time"
)

const (
	beatInterval = 500 * time.Millisecond
	// A peer is given up after both silences. The second is for when it was this
	// process that stood still, and bytes are waiting behind an expired deadline.
	firstSilence  = 3 * time.Second
	secondSilence = 600 * time.Millisecond
)

var errSilent = fmt.Errorf("it has not answered for %v", firstSilence+secondSilence)

const heartbeat Stream[struct{}, struct{}] = "Peer/Heartbeat"

func beat(ctx context.Context, stream *ServerStream[struct{}, struct{}]) error {
	ticker := time.NewTicker(beatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if err := stream.Send(&struct{}{}); err != nil {
			return err
		}
	}
}

// watchedConn fails when the peer falls silent. Any bytes count as life, so a
// heartbeat that is queued behind rows on a slow line does no harm.
type watchedConn struct {
	net.Conn
	broken   func(error)
	received *atomic.Int64
}

func (c *watchedConn) Read(p []byte) (n int, err error) {
	for _, silence := range [...]time.Duration{firstSilence, secondSilence} {
		_ = c.SetReadDeadline(time.Now().Add(silence)) // fails only where Read will
		if n, err = c.Conn.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			if c.received.Add(int64(n)); err != nil {
				c.broken(fmt.Errorf("the connection was lost (%s)", err.Error()))
			}
			return n, err
		}
	}
	c.broken(errSilent)
	return 0, errSilent
}
