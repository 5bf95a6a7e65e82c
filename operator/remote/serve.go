package remote

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/internal/peer"
)

// Session is the operator's state for one conversation. One goroutine calls it.
type Session interface {
	// Answer carries out a request. The inputs of a query read from the stream, each once and in their order.
	// An error that may follow a commit must be 08007: after any other, a write may be sent to another replica.
	Answer(ctx context.Context, request *Request, out *Output) (Outcome, error)
	// Finish ends the statement.
	Finish()
	Savepoint() Savepoint
	Close()
}

// Output takes the rows of an answer.
type Output struct{ packer packer }

// Send sends rows, and waits while the caller is far behind.
func (o *Output) Send(chunk []rows.Row) error { return o.packer.pack(chunk) }

// Bytes is the size of the rows that were sent.
func (o *Output) Bytes() int64 { return o.packer.bytes }

// ErrEnough is the cause of the end of a request's context when the caller wants no more rows, but has not cancelled.
var ErrEnough = errors.New("the caller has rows enough")

// Serve answers conversations on a peer port, each with a session from open, whose context ends
// with the conversation. The end of running ends them all, with its cause.
func Serve(server *peer.Server, running context.Context, open func(context.Context) Session) {
	converse.Handle(server, func(ctx context.Context, stream *peer.ServerStream[frame, frame]) error {
		ctx, end := context.WithCancelCause(ctx)
		defer end(nil)
		defer context.AfterFunc(running, func() { end(context.Cause(running)) })()
		session := open(ctx)
		defer session.Close()
		// The listener stops when its Recv fails, which it does once this handler has returned.
		turns := make(chan *turn)
		go func() { end(listen(ctx, stream, turns)) }()
		for {
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case t := <-turns:
				if t == nil {
					session.Finish()
				} else if err := t.answer(session, stream); err != nil {
					return err
				}
			}
		}
	})
}

// turn is one request while it is answered.
type turn struct {
	ctx     context.Context
	stop    context.CancelCauseFunc
	request []byte
	// inputs passes on the frames of the inputs.
	inputs    chan frame
	abandoned atomic.Bool
	// last says that the statement ends with the answer.
	last bool
}

// listen hands on requests, and nil for the end of a statement. It drops the inputs of a request that has been answered.
func listen(ctx context.Context, stream *peer.ServerStream[frame, frame], turns chan<- *turn) error {
	var current *turn
	for {
		f, err := stream.Recv()
		if err != nil {
			return err
		}
		switch kind := f.kind(); {
		case kind == requestFrame || kind == finishFrame:
			var next *turn
			if kind == requestFrame {
				next = &turn{request: f.body(), inputs: make(chan frame, 1)}
				next.ctx, next.stop = context.WithCancelCause(ctx)
				current = next
			}
			select {
			case turns <- next:
			case <-ctx.Done():
				return nil
			}
		case current == nil:
			return malformed("a frame of kind %q before any request", kind)
		case kind == enoughFrame:
			current.stop(ErrEnough)
		case kind == cancelFrame:
			current.stop(nil)
		default:
			select {
			case current.inputs <- *f:
			case <-current.ctx.Done():
			}
		}
	}
}

func (t *turn) answer(session Session, stream *peer.ServerStream[frame, frame]) error {
	send := func(f frame) error { return stream.Send(&f) }
	outcome, err := t.run(session, &Output{packer{send: func(f frame) error {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		return send(f)
	}}})
	d := done{Outcome: outcome, Savepoint: session.Savepoint()}
	if err != nil {
		d.Error = pgerr.From(err)
		d.Abandoned = t.abandoned.Load() && d.Error.Code == pgerr.QueryCanceled
		if cause, ok := errors.AsType[*pgerr.Error](context.Cause(t.ctx)); ok && d.Error.Code == pgerr.QueryCanceled {
			d.Error, d.Abandoned = cause, false
		}
	}
	if t.stop(ErrEnough); t.last {
		defer session.Finish()
	}
	f, err := d.frame()
	if err != nil {
		return err
	}
	return send(f)
}

func (t *turn) run(session Session, out *Output) (_ Outcome, err error) {
	defer pgerr.Recover(&err)
	var request Request
	if err := requests.Read(t.request, &request); err != nil {
		return Outcome{}, malformed("%v", err)
	}
	if request.Query != nil {
		t.last = request.Query.Last
		for i := range request.Query.Inputs {
			request.Query.Inputs[i].Open = t.openInput
		}
	}
	if request.Ingest != nil {
		request.Ingest.Rows, request.Ingest.Refused = t.openInput, t.openInput
	}
	return session.Answer(t.ctx, &request, out)
}

func (t *turn) openInput() (rows.Reader, error) {
	var end error
	return rows.Func(func() (chunk []rows.Row, _ error) {
		if end == nil {
			chunk, end = t.nextChunk()
		}
		return chunk, end
	}, nil), nil
}

func (t *turn) nextChunk() ([]rows.Row, error) {
	select {
	case <-t.ctx.Done():
		return nil, t.ctx.Err()
	case f := <-t.inputs:
		switch f.kind() {
		case chunkFrame:
			return rows.Unpack(f.body())
		case endFrame:
			return nil, io.EOF
		case abandonFrame:
			t.abandoned.Store(true)
			return nil, pgerr.New(pgerr.QueryCanceled, "the rows of the statement could not be read")
		}
		return nil, malformed("a frame of kind %q among rows", f.kind())
	}
}
