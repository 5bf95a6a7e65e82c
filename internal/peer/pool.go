package peer

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

var errPoolClosed = errors.New("this node is shutting down")

// Pool keeps one connection open to each address that it has called. A broken one is
// forgotten and the next call dials afresh, so no backoff can make a live peer look dead.
type Pool struct {
	// Dial opens a connection. It may be replaced before the first call.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	security Security

	mu         sync.Mutex
	links      map[string]*link
	mismatches map[string]string

	// running counts the goroutines of each link, which stop when the link breaks or ctx ends.
	running sync.WaitGroup
	ctx     context.Context
	stop    context.CancelCauseFunc
}

// NewPool makes a pool with no connections.
func (s Security) NewPool() *Pool {
	p := &Pool{Dial: s.dialer(firstSilence + secondSilence).DialContext, security: s, links: map[string]*link{}, mismatches: map[string]string{}}
	p.ctx, p.stop = context.WithCancelCause(context.Background())
	return p
}

// Close breaks off all calls, and refuses new ones.
func (p *Pool) Close() {
	p.mu.Lock()
	p.stop(errPoolClosed)
	p.mu.Unlock()
	p.running.Wait()
}

// link is one TCP connection, from its dialling to its end.
type link struct {
	address string
	// alive ends, with the cause, when the link breaks.
	alive  context.Context
	broken context.CancelCauseFunc
	// ready is closed once client is set.
	ready  chan struct{}
	client *grpc.ClientConn
	// received counts the bytes that have arrived.
	received atomic.Int64
}

// Received counts the bytes that have arrived on the present connection to an address.
func (p *Pool) Received(address string) int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.links[address]; l != nil {
		return l.received.Load()
	}
	return 0
}

func (p *Pool) link(ctx context.Context, address string) (*link, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	l := p.current(address)
	select {
	case <-l.ready:
		return l, nil
	case <-l.alive.Done():
		return nil, &Unreachable{Address: address, Cause: context.Cause(l.alive)}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *Pool) current(address string) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.links[address]; l != nil && l.alive.Err() == nil {
		return l
	}
	l := &link{address: address, ready: make(chan struct{})}
	alive, end := context.WithCancelCause(p.ctx)
	var first sync.Once
	l.alive, l.broken = alive, func(cause error) {
		first.Do(func() {
			p.noteOutcome(address, cause)
			end(cause)
		})
	}
	if p.ctx.Err() != nil {
		return l
	}
	p.links[address] = l
	p.running.Go(func() {
		l.broken(l.run(p))
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.links[address] == l {
			delete(p.links, address)
		}
	})
	return l
}

// run connects, and then listens to the heartbeat until the link breaks.
func (l *link) run(p *Pool) error {
	socket, err := p.Dial(l.alive, "tcp", l.address)
	if err != nil {
		return err
	}
	defer func() { _ = socket.Close() }()
	conn, err := p.security.secure(l.alive, &watchedConn{socket, l.broken, &l.received, p.security.Ring == nil}, callProtocol)
	if err != nil {
		return err
	}
	if l.client, err = newClient(conn); err != nil {
		return err
	}
	defer func() { _ = l.client.Close() }()
	beats, err := l.open(l.alive, string(heartbeat))
	if err != nil {
		return err
	}
	member, _ := conn.(*securedConn)
	if member != nil {
		p.running.Go(func() { l.prove(member, beats) })
		p.running.Go(func() { l.broken(member.Guard(l.alive)) })
	}
	close(l.ready)
	met := sync.OnceFunc(func() { p.noteOutcome(l.address, nil) })
	err = hear(member, func() (*pulse, error) {
		var f frame
		if err := beats.RecvMsg(&f); err != nil {
			return nil, asOtherVersion(err)
		}
		met()
		return decode[pulse](f)
	})
	// The cause must be known before closing the client fails the link's calls.
	l.broken(err)
	return err
}

func (l *link) open(ctx context.Context, method string) (grpc.ClientStream, error) {
	return l.client.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, path(method))
}

// newClient speaks gRPC on conn alone, which is secured already: it resolves no name, uses no proxy and never dials.
func newClient(conn net.Conn) (*grpc.ClientConn, error) {
	unused := make(chan net.Conn, 1)
	unused <- conn
	return grpc.NewClient("passthrough:///peer",
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			select {
			case conn := <-unused:
				return conn, nil
			default:
				return nil, errors.New("the connection was lost")
			}
		}),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithDisableRetry(),
		grpc.WithDisableServiceConfig(),
		grpc.WithIdleTimeout(0),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithReadBufferSize(bufferBytes),
		grpc.WithWriteBufferSize(bufferBytes),
		grpc.WithMaxHeaderListSize(maxHeaderBytes),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(frameCodec{}), grpc.MaxCallRecvMsgSize(MaxMessageBytes)),
	)
}
