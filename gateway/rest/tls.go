package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"

	"tributary/internal/ceiling"
)

// tlsHandshake is the first byte that a TLS client sends. No HTTP request begins with it.
const tlsHandshake = 0x16

// WithTLS makes a listener serve HTTPS beside HTTP, on the one port.
func WithTLS(inner net.Listener, config *tls.Config) net.Listener {
	l := &twoWayListener{Listener: inner, config: config, accepted: make(chan acceptance)}
	l.closed, l.close = context.WithCancel(context.Background())
	l.running.Go(l.accept)
	return l
}

// twoWayListener greets each client in a goroutine of its own, so that a silent one holds up no other. Close ends them.
type twoWayListener struct {
	net.Listener
	config   *tls.Config
	accepted chan acceptance
	closed   context.Context
	close    context.CancelFunc
	running  sync.WaitGroup
}

type acceptance struct {
	socket net.Conn
	err    error
}

func (l *twoWayListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.socket, a.err
	case <-l.closed.Done():
		return nil, net.ErrClosed
	}
}

func (l *twoWayListener) Close() error {
	l.close()
	defer l.running.Wait()
	return l.Listener.Close()
}

func (l *twoWayListener) accept() {
	for {
		socket, err := l.Listener.Accept()
		if err == nil {
			l.running.Go(func() {
				if greeted, err := l.greet(socket); err != nil || !l.pass(acceptance{socket: greeted}) {
					_ = socket.Close()
				}
			})
		} else if !l.pass(acceptance{err: err}) {
			return
		}
	}
}

func (l *twoWayListener) pass(a acceptance) bool {
	select {
	case l.accepted <- a:
		return true
	case <-l.closed.Done():
		return false
	}
}

func (l *twoWayListener) greet(socket net.Conn) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(l.closed, ceiling.Greeting)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	peeked := &peekedConn{Conn: socket, first: make([]byte, 1)}
	if _, err := io.ReadFull(socket, peeked.first); err != nil || peeked.first[0] != tlsHandshake {
		return peeked, err
	}
	encrypted := tls.Server(peeked, l.config)
	return encrypted, encrypted.Handshake()
}

// peekedConn gives again the byte that has been read from it.
type peekedConn struct {
	net.Conn
	first []byte
}

func (c *peekedConn) Read(p []byte) (int, error) {
	if len(c.first) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.first)
	c.first = c.first[n:]
	return n, nil
}

// NetConn is the connection beneath, as for a tls.Conn.
func (c *peekedConn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets the server's refusal reach a client that is still sending.
func (c *peekedConn) CloseWrite() error {
	if socket, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return socket.CloseWrite()
	}
	return errors.ErrUnsupported
}
