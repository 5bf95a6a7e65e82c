package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// greetingTimeout bounds the wait for a new connection's first bytes.
	greetingTimeout = 10 * time.Second
	// errorPause follows a failure to accept or read, such as having no file descriptor left.
	errorPause = 50 * time.Millisecond
)

// bind opens one port for both protocols. A port picked for TCP may be taken for UDP, so it tries others.
func bind(address string) (net.Listener, net.PacketConn, error) {
	for attempt := 1; ; attempt++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, nil, err
		}
		udp, err := net.ListenPacket("udp", tcp.Addr().String())
		if err == nil {
			return tcp, udp, nil
		}
		if err = errors.Join(err, tcp.Close()); !strings.HasSuffix(address, ":0") || attempt == 20 {
			return nil, nil, err
		}
	}
}

func advertised(bound *net.TCPAddr, advertise string) (string, int, error) {
	switch {
	case advertise == "" && bound.IP.IsUnspecified():
		host, err := interfaceAddress()
		return host, bound.Port, err
	case advertise == "":
		return bound.IP.String(), bound.Port, nil
	case !strings.Contains(advertise, ":") || net.ParseIP(advertise) != nil:
		return advertise, bound.Port, nil
	}
	host, portText, err := net.SplitHostPort(advertise)
	port, _ := strconv.ParseUint(portText, 10, 32)
	if err != nil || host == "" || port == 0 || port > 65535 {
		return "", 0, fmt.Errorf("the address to advertise, %q, is not a host or host:port", advertise)
	}
	return host, int(port), nil
}

// interfaceAddress is what a node advertises that listens on every address.
func interfaceAddress() (string, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return "", err
	}
	var ips []net.IP
	for _, i := range interfaces {
		addresses, err := i.Addrs()
		if err != nil || i.Flags&net.FlagRunning == 0 {
			continue
		}
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok {
				ips = append(ips, network.IP)
			}
		}
	}
	return dialable(ips)
}

// dialable picks the first IPv4 address that is neither loopback nor link-local, or else the first such IPv6 one.
func dialable(ips []net.IP) (string, error) {
	ips = slices.DeleteFunc(ips, func(ip net.IP) bool { return !ip.IsGlobalUnicast() })
	if len(ips) == 0 {
		return "", errors.New("this machine has no address that peers could dial: give one with --advertise")
	}
	return ips[max(0, slices.IndexFunc(ips, func(ip net.IP) bool { return ip.To4() != nil }))].String(), nil
}

func (s *Server) accept() {
	for s.ctx.Err() == nil {
		conn, err := s.tcp.Accept()
		if err != nil {
			s.pause()
			continue
		}
		place := s.unproven.add(conn)
		s.running.Go(func() { s.route(conn, place) })
	}
}

func (s *Server) pause() {
	select {
	case <-time.After(errorPause):
	case <-s.ctx.Done():
	}
}

// callListener is gRPC's share of the port. It ends with the server.
type callListener struct {
	ctx     context.Context
	address net.Addr
	conns   chan net.Conn
}

func newCallListener(ctx context.Context, address net.Addr) *callListener {
	return &callListener{ctx, address, make(chan net.Conn)}
}

func (l *callListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *callListener) Close() error   { return nil }
func (l *callListener) Addr() net.Addr { return l.address }
