package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"tributary/dialect/pgerr"
)

const (
	// streamWindow is how far a sender may run ahead of its reader, and so a call's buffer.
	streamWindow     = 4 << 20
	connectionWindow = 32 << 20
	bufferBytes      = 128 << 10
	maxHeaderBytes   = 16 << 20
)

// Server is a node's peer port. It serves from Listen on; to a caller, a method
// that has no handler yet is Unreachable.
type Server struct {
	host string
	port int
	name atomic.Pointer[string]

	security       Security
	unproven       lobby
	strangers      atomic.Int64
	strangerLogged atomic.Pointer[time.Time]

	tcp      net.Listener
	udp      net.PacketConn
	calls    *callListener
	gossip   *Transport
	grpc     *grpc.Server
	handlers sync.Map // path to func(grpc.ServerStream) error

	// running counts the goroutines that read the port. They stop when ctx ends.
	running sync.WaitGroup
	ctx     context.Context
	stop    context.CancelFunc
}

// Listen opens address for TCP and UDP; port 0 picks one that is free for both.
// advertise is what peers dial, as host or host:port, if that is not address.
func (security Security) Listen(address, advertise string) (*Server, error) {
	tcp, udp, err := bind(address)
	if err != nil {
		return nil, fmt.Errorf("opening the peer port: %w", err)
	}
	s := &Server{security: security, tcp: tcp, udp: udp}
	if s.host, s.port, err = advertised(tcp.Addr().(*net.TCPAddr), advertise); err != nil {
		return nil, errors.Join(err, tcp.Close(), udp.Close())
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.calls, s.gossip = newCallListener(s.ctx, tcp.Addr()), newTransport(s)
	s.grpc = grpc.NewServer(
		grpc.Creds(routed{insecure.NewCredentials()}),
		grpc.ForceServerCodecV2(frameCodec{}),
		grpc.UnknownServiceHandler(s.dispatch),
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		grpc.ReadBufferSize(bufferBytes),
		grpc.WriteBufferSize(bufferBytes),
		grpc.ConnectionTimeout(greetingTimeout),
		// A caller that has vanished must not hold its calls' resources for ever.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 10 * time.Second, Timeout: 20 * time.Second}),
		grpc.WaitForHandlers(true),
	)
	heartbeat.Handle(s, s.beat)
	fingerprints.Handle(s, func(context.Context, *struct{}) (*[]string, error) { return new(security.Ring.Fingerprints()), nil })
	s.running.Go(func() { _ = s.grpc.Serve(s.calls) })
	s.running.Go(s.accept)
	s.running.Go(s.gossip.readPackets)
	return s, nil
}

// Listening is the address that the port is open on.
func (s *Server) Listening() string { return s.tcp.Addr().String() }

// Address is what peers dial.
func (s *Server) Address() string { return net.JoinHostPort(s.host, fmt.Sprint(s.port)) }

// HostPort is Address in its parts.
func (s *Server) HostPort() (string, int) { return s.host, s.port }

// Transport is memberlist's share of the port.
func (s *Server) Transport() *Transport { return s.gossip }

// Close frees the port, breaks off running calls, and waits for their handlers.
func (s *Server) Close() {
	s.stop()
	_, _ = s.tcp.Close(), s.udp.Close()
	s.grpc.Stop()
	s.running.Wait()
}

func (s *Server) dispatch(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	handler, ok := s.handlers.Load(method)
	if !ok {
		if theirs, other := versionIn(method); other {
			s.noteStranger(connOf(stream.Context()), theirs)
			return refuseVersion()
		}
		return status.Errorf(codes.Unimplemented, "it does not serve %s: it is starting, or has another role or version", method)
	}
	if err := s.checkAddressee(stream.Context()); err != nil {
		return err
	}
	return toStatus(func() (err error) {
		defer pgerr.Recover(&err)
		return handler.(func(grpc.ServerStream) error)(stream)
	}())
}
