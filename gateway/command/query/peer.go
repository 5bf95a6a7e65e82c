package query

import (
	"context"
	"errors"
	"io"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/internal/peer"
)

const runCommand peer.Stream[request, part] = "Command/Run"

// request asks a node to run a command for another's caller.
type request struct {
	Text      string            `json:"text"`
	User      access.User       `json:"user"`
	Door      command.Door      `json:"door"`
	ReadOnly  bool              `json:"read_only"`
	Depth     int               `json:"depth"`
	Variables map[string]string `json:"variables"`
	// Columns and Changes are what the caller's own reading gave, with which the node's must agree.
	Columns []types.Field `json:"columns"`
	Changes bool          `json:"changes"`
	// OnlyCheck reads the command and does not run it.
	OnlyCheck bool `json:"only_check"`
}

// part is a packed chunk of a reply, or a notice.
type part struct {
	Rows   []byte       `json:"rows,omitempty"`
	Notice *pgerr.Error `json:"notice,omitempty"`
}

// Serve runs the commands that other nodes send.
func Serve(server *peer.Server, registry *command.Registry) {
	runCommand.Handle(server, func(ctx context.Context, stream *peer.ServerStream[request, part]) (err error) {
		defer pgerr.Recover(&err)
		q, err := stream.Recv()
		if err != nil {
			return err
		}
		call, err := registry.Require(command.Caller{User: q.User, Door: q.Door, ReadOnly: q.ReadOnly, Depth: q.Depth, Variables: q.Variables,
			Notice: func(notice *pgerr.Error) { _ = stream.Send(&part{Notice: notice}) }}, q.Text) // ctx ends if the caller has gone
		switch {
		case err != nil:
			return err
		case call.Changes != q.Changes || !types.RecordOf(call.Columns).Equal(types.RecordOf(q.Columns)):
			return pgerr.New(pgerr.DatatypeMismatch, "the command has another kind of reply there than here")
		case q.OnlyCheck:
			return nil
		}
		reply, err := call.Run(ctx)
		if err != nil {
			return err
		}
		return rows.Each(reply, func(chunk []rows.Row) error { return stream.Send(&part{Rows: rows.AppendPacked(nil, chunk)}) })
	})
}

// call has one node answer a request, and says what became of it.
func (r *remote) call(ctx context.Context, t target, q request) *outcome {
	o, limited := &outcome{target: t, rows: r.gateway.Network.NewSpool()}, ctx
	if r.timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	err := r.receive(limited, o, q)
	unreachable, lost := errors.AsType[*peer.Unreachable](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		o.err, o.unsure = pgerr.From(context.Cause(ctx)), true
	case lost:
		o.err = pgerr.New(pgerr.CannotConnectNow, "node %q is unreachable", t.name).WithDetail("Address %s: %v.", t.address, unreachable.Cause)
		o.silent, o.unsure = true, unreachable.Sent
	case limited.Err() != nil:
		o.err = pgerr.New(pgerr.QueryCanceled, "node %q did not answer within %v", t.name, r.timeout)
		o.silent, o.unsure = true, true
	default:
		e := *pgerr.From(err)
		if prefix := `node "` + t.name + `": `; !strings.HasPrefix(e.Message, prefix) {
			e.Message = prefix + e.Message
		}
		o.err, e.Position = &e, 0
	}
	return o
}

func (r *remote) receive(ctx context.Context, o *outcome, q request) (err error) {
	defer pgerr.Recover(&err)
	// An address that is no node's stands for its own name.
	if o.name != o.address {
		ctx = peer.To(ctx, o.name)
	}
	stream, err := runCommand.Open(ctx, r.gateway.Network.Operators.Pool, o.address)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := stream.Send(&q); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	stream.CloseSend()
	for {
		p, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case p.Notice != nil:
			o.notices = append(o.notices, p.Notice)
		default:
			if err := r.take(o, p.Rows); err != nil {
				return err
			}
		}
	}
}

func (r *remote) take(o *outcome, packed []byte) error {
	chunk, err := rows.Unpack(packed)
	if err != nil {
		return err
	}
	for i, row := range chunk {
		if len(row) != len(r.request.Columns) {
			return pgerr.New(pgerr.ProtocolViolation, "a row of the reply has %d columns, not %d", len(row), len(r.request.Columns))
		}
		if !r.bare {
			chunk[i] = append(command.TextRow(o.name), row...)
		}
	}
	return o.rows.Append(chunk)
}
