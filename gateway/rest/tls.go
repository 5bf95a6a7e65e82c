package rest

import (
	"context"
	"crypto/tls"
	"net"
	"sync"

	"tributary/internal/ceiling"
	"tributary/internal/peek"
)

// WithTLS makes a listener serve HTTPS beside HTTP, on the one port. No HTTP request begins as a TLS handshake does.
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
	peeked, first, err := peek.First(socket)
	if err != nil || first != peek.TLS {
		return peeked, err
	}
	encrypted := tls.Server(peeked, l.config)
	return encrypted, encrypted.Handshake()
}
