package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
)

// stopGrace is how long a stop may wait behind rows that the operator is not taking, before the conversation is broken off.
const stopGrace = 2 * time.Second

// Result is the answer to a query: a rows.Reader, and then an Outcome.
type Result struct {
	// Outcome is set once Next has given io.EOF.
	Outcome

	conversation *Conversation
	ctx          context.Context
	// commits says that the operator commits once it has the whole request.
	commits bool
	// last is the query's Last.
	last bool
	// unwatch keeps the end of ctx from stopping the request.
	unwatch func() bool
	// end is what Next gives once the answer has ended.
	end error

	first    []rows.Row
	inputErr error
}

var errAnswered = errors.New("the operator has answered")

// begin sends the inputs, if there are any, and waits for the first frame of the answer.
func (r *Result) begin(inputs []Input) (err error) {
	r.unwatch = context.AfterFunc(r.ctx, func() { r.stop(cancelFrame) })
	var reply *frame
	if len(inputs) == 0 {
		reply, err = r.conversation.stream.Recv()
	} else {
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			reply, err = r.conversation.stream.Recv()
		}()
		r.sendInputs(inputs, answered)
		<-answered
	}
	if r.first = r.take(reply, err); errors.Is(r.end, io.EOF) {
		return nil
	}
	return r.end
}

// sendInputs gives up as soon as the operator has answered, which before the last input's end it does only with an error.
func (r *Result) sendInputs(inputs []Input, answered <-chan struct{}) {
	c := r.conversation
	out := packer{send: c.send}
	for _, input := range inputs {
		reader, err := input.Open()
		if err == nil {
			err = rows.Each(reader, func(chunk []rows.Row) error {
				select {
				case <-answered:
					return errAnswered
				default:
					return out.pack(chunk)
				}
			})
		}
		if err == nil {
			err = c.send(frame{endFrame})
		}
		if err != nil {
			r.inputErr, r.commits = err, false
			_ = c.send(frame{abandonFrame}) // if the stream has failed, Recv says how
			return
		}
	}
}

// take reads a frame of the answer. It gives its rows, or ends the result.
func (r *Result) take(reply *frame, err error) []rows.Row {
	var d done
	switch {
	case err != nil:
	case reply.kind() == chunkFrame:
		var chunk []rows.Row
		if chunk, err = rows.Unpack(reply.body()); err == nil {
			if f := r.conversation.client.Fetched; f != nil {
				f.Rows.Add(int64(len(chunk)))
				f.Bytes.Add(int64(len(reply.body())))
			}
			return chunk
		}
	case reply.kind() == doneFrame:
		err = json.Unmarshal(reply.body(), &d)
	default:
		err = malformed("a frame of kind %q", reply.kind())
	}
	r.finish(d, err)
	return nil
}

func (r *Result) finish(d done, transport error) {
	c := r.conversation
	switch {
	case transport != nil:
		if r.end = c.fail(transport, r.commits); !r.commits && r.ctx.Err() != nil {
			r.end = r.ctx.Err()
		}
	case d.Error == nil:
		r.Outcome, r.end = d.Outcome, io.EOF
	case d.Abandoned && r.inputErr != nil:
		r.end = r.inputErr
	case d.Error.Code == pgerr.QueryCanceled && r.ctx.Err() != nil:
		r.end = r.ctx.Err()
	default:
		r.end = d.Error
	}
	if transport == nil {
		c.savepoint, c.committed = d.Savepoint, cmp.Or(d.Committed, c.committed)
	}
	r.unwatch()
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.current = nil; r.last && transport == nil {
		c.rest()
	}
}

// stop asks the operator to end its answer. It may wait while the operator is behind with the inputs.
func (r *Result) stop(kind byte) {
	c := r.conversation
	stuck := time.AfterFunc(stopGrace, c.end)
	defer stuck.Stop()
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.current == r {
		_ = c.stream.Send(&frame{kind}) // if the stream has failed, Recv says how
	}
}

// Next gives the next rows.
func (r *Result) Next() (chunk []rows.Row, err error) {
	chunk, r.first = r.first, nil
	for len(chunk) == 0 && r.end == nil {
		chunk = r.take(r.conversation.stream.Recv())
	}
	if len(chunk) > 0 {
		return chunk, nil
	}
	return nil, r.end
}

// Close stops the operator if it has not finished, and frees the conversation for the next request.
func (r *Result) Close() {
	if r.first = nil; r.end != nil {
		return
	}
	r.stop(enoughFrame)
	for r.end == nil {
		if reply, err := r.conversation.stream.Recv(); err != nil || reply.kind() != chunkFrame {
			r.take(reply, err)
		}
	}
}
