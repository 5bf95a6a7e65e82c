package peer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"tributary/internal/secret"
)

// Security is how a node's port and pool treat other nodes. The zero value is clear text, on loopback only.
type Security struct {
	// Ring is nil on a node without a secret.
	Ring *secret.Ring
	// Log hears of nodes with other secrets. It is slog's default if nil.
	Log *slog.Logger
}

func (s Security) log() *slog.Logger { return cmp.Or(s.Log, slog.Default()) }

// What a secured connection carries, as ALPN names it.
const (
	callProtocol   = "tributary-calls"
	gossipProtocol = "tributary-gossip"
)

// callOpening is the first byte of HTTP/2. No memberlist message has it, or peek.TLS, as its type.
const callOpening = 'P'

// otherKind is a port's whole answer to clear text where it has a secret, and to TLS where it has none.
// Neither TLS nor HTTP/2 can begin so.
const otherKind = "tributary: either every node of a network has a secret, or none has\n"

const (
	errItHasNone secret.Mismatch = "it has no secret, and this node has one"
	errItHasOne  secret.Mismatch = "it has a secret, and this node has none"
)

var errBeyondLoopback = errors.New("a node without a secret calls only loopback addresses")

// permit says whether the node may send to a resolved address.
func (s Security) permit(address string) error {
	if to, err := netip.ParseAddrPort(address); s.Ring == nil && (err != nil || !to.Addr().IsLoopback()) {
		return errBeyondLoopback
	}
	return nil
}

func (s Security) dialer(timeout time.Duration) *net.Dialer {
	return &net.Dialer{Timeout: timeout, Control: func(_, address string, _ syscall.RawConn) error { return s.permit(address) }}
}

// secure gives conn itself if there is no secret.
func (s Security) secure(ctx context.Context, conn net.Conn, protocol string) (net.Conn, error) {
	if s.Ring == nil {
		return conn, nil
	}
	secured, err := s.Ring.Client(ctx, conn, protocol)
	if e, ok := errors.AsType[tls.RecordHeaderError](err); ok && strings.HasPrefix(otherKind, string(e.RecordHeader[:])) {
		err = errItHasNone
	}
	if err != nil {
		return nil, err
	}
	return &securedConn{Conn: secured, socket: conn}, nil
}

// securedConn closes without TLS's farewell, which would wait for a peer that does not read.
type securedConn struct {
	*secret.Conn
	socket net.Conn
	// closed, if it is set, is called by Close.
	closed func()
}

func (c *securedConn) Close() error {
	if c.closed != nil {
		c.closed()
	}
	return c.socket.Close()
}

// turnAway tells a node of the other kind why it is refused.
func turnAway(conn net.Conn) {
	if _, err := io.WriteString(conn, otherKind); err == nil {
		// Closing with bytes unread would reset the connection, and might lose the answer.
		_, _ = io.CopyN(io.Discard, conn, 64<<10)
	}
}

// fingerprints gives those of the node that answers.
const fingerprints Unary[struct{}, []string] = "Peer/Fingerprints"

// Fingerprints asks a node which secrets it holds, beginning with the one in use.
func (p *Pool) Fingerprints(ctx context.Context, address string) ([]string, error) {
	held, err := fingerprints.Call(ctx, p, address, &struct{}{})
	if err != nil {
		return nil, err
	}
	return *held, nil
}
