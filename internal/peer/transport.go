package peer

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"time"

	"github.com/hashicorp/memberlist"
)

// Transport is a memberlist.Transport on a Server's port, for one memberlist.
type Transport struct {
	server  *Server
	packets chan *memberlist.Packet
	streams chan net.Conn
	ctx     context.Context
	stop    context.CancelFunc
}

func newTransport(s *Server) *Transport {
	t := &Transport{server: s, packets: make(chan *memberlist.Packet, 256), streams: make(chan net.Conn)}
	t.ctx, t.stop = context.WithCancel(s.ctx)
	return t
}

func (t *Transport) readPackets() {
	buffer := make([]byte, 1<<16)
	for t.server.ctx.Err() == nil {
		n, from, err := t.server.udp.ReadFrom(buffer)
		if err != nil {
			t.server.pause()
		}
		packet := t.open(buffer[:n])
		if len(packet) == 0 {
			continue
		}
		select {
		case t.packets <- &memberlist.Packet{Buf: packet, From: from, Timestamp: time.Now()}:
		default: // gossip allows for lost packets
		}
	}
}

// open copies what a packet holds, which is nothing if it is a stranger's.
func (t *Transport) open(packet []byte) []byte {
	if ring := t.server.security.Ring; ring != nil {
		return ring.Open(packet)
	}
	return bytes.Clone(packet)
}

// FinalAdvertiseAddr gives the server's address, as memberlist needs it: resolved.
func (t *Transport) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	address, err := net.ResolveUDPAddr("udp", t.server.Address())
	if err != nil {
		return nil, 0, fmt.Errorf("resolving the address to advertise: %w", err)
	}
	if ip := address.IP.To4(); ip != nil {
		return ip, address.Port, nil
	}
	return address.IP, address.Port, nil
}

// WriteTo sends a packet.
func (t *Transport) WriteTo(packet []byte, address string) (time.Time, error) {
	security := t.server.security
	if security.Ring != nil {
		packet = security.Ring.Seal(packet)
	}
	to, err := net.ResolveUDPAddr("udp", address)
	if err == nil {
		err = security.permit(to.String())
	}
	if err == nil {
		_, err = t.server.udp.WriteTo(packet, to)
	}
	return time.Now(), err
}

// DialTimeout opens a stream, which Shutdown breaks off.
func (t *Transport) DialTimeout(address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, timeout)
	defer cancel()
	socket, err := t.server.security.dialer(timeout).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	conn, err := t.server.security.secure(ctx, socket, gossipProtocol)
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	return &gossipConn{conn, context.AfterFunc(t.ctx, func() { _ = conn.Close() })}, nil
}

type gossipConn struct {
	net.Conn
	detach func() bool
}

func (c *gossipConn) Close() error {
	c.detach()
	return c.Conn.Close()
}

// PacketCh gives the packets that arrive.
func (t *Transport) PacketCh() <-chan *memberlist.Packet { return t.packets }

// StreamCh gives the streams that other nodes open.
func (t *Transport) StreamCh() <-chan net.Conn { return t.streams }

// Shutdown ends gossip's use of the port. Calls go on.
func (t *Transport) Shutdown() error {
	t.stop()
	return nil
}
