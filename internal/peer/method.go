package peer

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"

	"tributary/dialect/pgerr"
)

// Stream declares a method on which both sides send any number of messages. Its value
// is its name, "Service/Method":
//
//	const scan peer.Stream[Request, Chunk] = "Operator/Scan"
//
// Messages travel as JSON, unless *M has MarshalBinary and UnmarshalBinary. Neither's
// bytes are copied again: the first's must stay unchanged, and the second may keep its own.
type Stream[Request, Reply any] string

// Handle serves the method. The call ends when handler returns, and ctx ends when the caller has gone.
func (m Stream[Request, Reply]) Handle(s *Server, handler func(ctx context.Context, stream *ServerStream[Request, Reply]) error) {
	s.handlers.Store(path(string(m)), func(raw grpc.ServerStream) error {
		return handler(raw.Context(), &ServerStream[Request, Reply]{raw})
	})
}

// Open starts a call, which lasts until ctx ends, Recv fails or it is closed.
func (m Stream[Request, Reply]) Open(ctx context.Context, pool *Pool, address string) (*ClientStream[Request, Reply], error) {
	l, err := pool.link(ctx, address)
	if err != nil {
		return nil, err
	}
	// The call takes ctx's end but not its deadline, so that the peer's timer cannot fire first and look like a failure.
	call, cancel := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, cancel)
	c := &ClientStream[Request, Reply]{ctx: ctx, link: l, end: func() { detach(); cancel() }}
	if c.raw, err = l.open(call, string(m)); err != nil {
		c.Close()
		return nil, l.failure(ctx, err, false)
	}
	return c, nil
}

// ClientStream is the caller's end. One goroutine may send while another receives.
type ClientStream[Request, Reply any] struct {
	ctx  context.Context
	link *link
	raw  grpc.ClientStream
	end  func()
}

// Send queues a message, waiting while the peer is far behind. It gives io.EOF if the call has ended: Recv then says why.
func (c *ClientStream[Request, Reply]) Send(request *Request) error {
	f, err := encode(request)
	if err != nil {
		return err
	}
	if err = c.raw.SendMsg(f); err != nil && !errors.Is(err, io.EOF) {
		return c.link.failure(c.ctx, err, true)
	}
	return err
}

// CloseSend makes the handler's Recv give io.EOF after what has been sent.
func (c *ClientStream[Request, Reply]) CloseSend() { _ = c.raw.CloseSend() }

// Recv gives the next message, or io.EOF once the handler has returned nil.
func (c *ClientStream[Request, Reply]) Recv() (*Reply, error) {
	var f frame
	err := c.raw.RecvMsg(&f)
	if err == nil {
		return decode[Reply](f)
	}
	if !errors.Is(err, io.EOF) {
		err = c.link.failure(c.ctx, err, true)
	}
	c.Close()
	return nil, err
}

// Connected reports whether the call's connection is still thought to be alive.
func (c *ClientStream[Request, Reply]) Connected() bool { return c.link.alive.Err() == nil }

// Close abandons the call if it is still running, which ends the handler's context.
func (c *ClientStream[Request, Reply]) Close() { c.end() }

// ServerStream is the handler's end. One goroutine may send while another receives.
type ServerStream[Request, Reply any] struct{ raw grpc.ServerStream }

// Send queues a message, waiting while the caller is far behind.
func (s *ServerStream[Request, Reply]) Send(reply *Reply) error {
	f, err := encode(reply)
	if err != nil {
		return err
	}
	return callerGone(s.raw.SendMsg(f))
}

// Recv gives the next message, or io.EOF after the caller's CloseSend.
func (s *ServerStream[Request, Reply]) Recv() (*Request, error) {
	var f frame
	if err := s.raw.RecvMsg(&f); err != nil {
		return nil, callerGone(err)
	}
	return decode[Request](f)
}

func callerGone(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return context.Canceled
}

// Unary declares a method with one request and one reply, as Stream does.
type Unary[Request, Reply any] string

// Handle serves the method.
func (m Unary[Request, Reply]) Handle(s *Server, handler func(context.Context, *Request) (*Reply, error)) {
	Stream[Request, Reply](m).Handle(s, func(ctx context.Context, stream *ServerStream[Request, Reply]) error {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		reply, err := handler(ctx, request)
		if err != nil {
			return err
		}
		return stream.Send(reply)
	})
}

// Call asks the node at address. It never sends the request twice.
func (m Unary[Request, Reply]) Call(ctx context.Context, pool *Pool, address string, request *Request) (*Reply, error) {
	stream, err := Stream[Request, Reply](m).Open(ctx, pool, address)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	if err := stream.Send(request); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	stream.CloseSend()
	reply, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil, pgerr.New(pgerr.ProtocolViolation, "the node at %s gave no reply to %s", address, string(m))
	}
	if err == nil {
		// Reading the call's end spares the peer a reset. The reply holds whatever comes of it.
		_, _ = stream.Recv()
	}
	return reply, err
}
