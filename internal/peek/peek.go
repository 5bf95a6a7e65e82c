// Package peek tells protocols that share a port apart by a connection's first byte, and leaves that byte to be read.
package peek

import (
	"errors"
	"io"
	"net"
)

// TLS is the first byte of a TLS handshake.
const TLS = 0x16

// First waits for the first byte of socket. The connection that it gives begins with that byte again.
func First(socket net.Conn) (net.Conn, byte, error) {
	first := make([]byte, 1)
	if _, err := io.ReadFull(socket, first); err != nil {
		return nil, 0, err
	}
	return &conn{socket, first}, first[0], nil
}

type conn struct {
	net.Conn
	unread []byte
}

func (c *conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// NetConn is the connection beneath, as for a tls.Conn.
func (c *conn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets an HTTP server's refusal reach a client that is still sending.
func (c *conn) CloseWrite() error {
	if socket, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return socket.CloseWrite()
	}
	return errors.ErrUnsupported
}
