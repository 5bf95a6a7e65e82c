package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/peer"
	"tributary/ledger"
)

// Client is a node's means to call operators.
type Client struct {
	Pool *peer.Pool
	Idle *Idle
	// Fetched may be nil.
	Fetched *Fetched
	// Ledger is this node's, which operators pull from its peer Address when they lack something of it.
	Ledger  *ledger.Ledger
	Address string

	until context.Context
}

// Fetched counts the rows that operators have sent, and their bytes.
type Fetched struct{ Rows, Bytes atomic.Int64 }

// Until gives a client to which an operator is unreachable once ctx has ended.
func (c Client) Until(ctx context.Context) Client {
	c.until = ctx
	return c
}

func (c Client) lifetime() context.Context { return cmp.Or(c.until, context.Background()) }

// Conversation is a gateway's dealings with one operator. Its requests take turns:
// a result must have been read to its end or closed before the next is made.
//
// The end of a request's context stops that request, and leaves the conversation
// alive. When the operator cannot be reached the error is 57P03, or 08007 if it may
// have committed; both also wrap a *peer.Unreachable, and the conversation is over.
type Conversation struct {
	client   Client
	operator ledger.Node
	stream   *wire
	// detach keeps the stream from ending with the conversation.
	detach func() bool
	// stateful says that something other than a read outside a transaction has been asked.
	stateful bool
	// alive ends with the conversation.
	alive context.Context
	end   context.CancelFunc

	statement Statement
	// begun says that the operator has heard of statement.
	begun     bool
	savepoint Savepoint
	committed Position
	broken    error

	// sending orders the frames, since a request is stopped from another goroutine. It guards current.
	sending sync.Mutex
	current *Result
}

// Converse makes a conversation, which connects at its first request. It must be closed.
func (c Client) Converse(operator ledger.Node) *Conversation {
	alive, end := context.WithCancel(c.lifetime())
	return &Conversation{client: c, operator: operator, alive: alive, end: end}
}

// Level has an operator bring the physical form of those tables that it holds level with this node's ledger, and waits for that.
func (c Client) Level(ctx context.Context, operator ledger.Node, tables ...*tree.TableRef) error {
	if len(tables) == 0 {
		return nil
	}
	conversation := c.Converse(operator)
	defer conversation.Close()
	return conversation.perform(ctx, &Request{Level: tables}, false)
}

// Close rolls back what was not committed, and stops all work. Any goroutine may call it, at any time.
func (c *Conversation) Close() { c.end() }

// Operator is the node that the conversation is with.
func (c *Conversation) Operator() ledger.Node { return c.operator }

// Committed is the last batch that the conversation is known to have made, or the zero Position.
func (c *Conversation) Committed() Position { return c.committed }

// Database is that of the last statement.
func (c *Conversation) Database() string { return c.statement.Database }

// RequireAcks changes the Acks of the last statement, which hold for Commit too.
func (c *Conversation) RequireAcks(replicas int) { c.statement.Acks = replicas }

// Begin starts a statement, and ends any earlier one. It sends nothing by itself.
func (c *Conversation) Begin(s Statement) { c.statement, c.begun = s, false }

// Finish lets the operator free the statement's snapshot. Call it on a conversation that stays open. It does not wait.
func (c *Conversation) Finish() {
	if c.begun && c.broken == nil {
		_ = c.send(frame{finishFrame}) // the next request meets any failure
	}
	c.begun = false
}

// Query sends a query with its inputs, and waits for the first rows or the end. The
// result reads under ctx too. A write is complete, or has no effect, before it gives any row.
// An input's own error is returned as it is, unless the operator refused an earlier row.
func (c *Conversation) Query(ctx context.Context, q Query) (*Result, error) {
	return c.ask(ctx, &Request{Query: &q}, q.Write != nil && !c.statement.InTransaction)
}

// Truncate is a write, which belongs to a statement as a query does.
func (c *Conversation) Truncate(ctx context.Context, t Truncation) error {
	return c.perform(ctx, &Request{Truncate: &t}, !c.statement.InTransaction)
}

// Savepoint is the present state of the transaction's writes. It sends nothing.
func (c *Conversation) Savepoint() Savepoint { return c.savepoint }

// RollbackTo undoes the writes since a savepoint, and ends the statement.
func (c *Conversation) RollbackTo(ctx context.Context, s Savepoint) error {
	if c.Finish(); s == c.savepoint {
		return c.broken
	}
	return c.perform(ctx, &Request{RollbackTo: &s}, false)
}

// Commit applies the transaction's writes as one batch, but for those to tables that it dropped. The
// definitions that they were written under must have been published. Whether it fails or not, no writes are left.
func (c *Conversation) Commit(ctx context.Context, dropped ...tree.Generation) error {
	if c.Finish(); c.savepoint == 0 {
		return c.broken
	}
	return c.perform(ctx, &Request{Commit: &Commit{Dropped: dropped, Acks: c.statement.Acks}}, true)
}

// perform makes a request whose answer has no rows.
func (c *Conversation) perform(ctx context.Context, request *Request, commits bool) error {
	result, err := c.ask(ctx, request, commits)
	if err != nil {
		return err
	}
	return rows.Each(result, refuseRows)
}

func refuseRows([]rows.Row) error { return malformed("rows where none were asked for") }

func (c *Conversation) ask(ctx context.Context, request *Request, commits bool) (*Result, error) {
	if err := cmp.Or(c.broken, ctx.Err()); err != nil {
		return nil, err
	}
	q := request.Query
	c.stateful = c.stateful || q == nil || q.Write != nil || c.statement.InTransaction
	request.Caller, request.Digest = c.client.Address, c.client.Ledger.View().Digest()
	if !c.begun && (q != nil || request.Truncate != nil) {
		request.Statement = &c.statement
	}
	f, err := request.frame()
	if err != nil {
		return nil, err
	}
	r := &Result{conversation: c, ctx: ctx, commits: commits, last: q != nil && q.Last}
	if err := c.start(r, f); err != nil {
		return nil, err
	}
	c.begun = c.begun || request.Statement != nil
	if err := r.begin(request.inputs()); err != nil {
		return nil, err
	}
	return r, nil
}

func (c *Conversation) start(r *Result, request frame) (err error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.current != nil {
		return pgerr.New(pgerr.InternalError, "a request was made of node %q while a result was open", c.operator.Name)
	}
	for c.alive.Err() == nil {
		reused := false
		if c.stream == nil {
			if reused, err = c.connect(r.ctx); err != nil {
				return err
			}
		}
		switch err := c.stream.Send(&request); {
		case err == nil:
			c.current = r
			return nil
		case pgerr.Is(err, pgerr.ProgramLimitExceeded):
			return err
		case reused: // it ended while it was idle
			c.stream.end()
			c.stream = nil
		case errors.Is(err, io.EOF):
			_, err = c.stream.Recv()
			return c.fail(err, false)
		default:
			return c.fail(err, r.commits)
		}
	}
	return c.fail(c.alive.Err(), false)
}

func (c *Conversation) send(f frame) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	return c.stream.Send(&f)
}

// fail ends the conversation because of its transport, and gives the error for the request that met that.
func (c *Conversation) fail(cause error, mayHaveCommitted bool) error {
	c.end()
	unreachable, ok := errors.AsType[*peer.Unreachable](cause)
	if !ok {
		unreachable = &peer.Unreachable{Address: c.operator.Address(), Sent: true, Cause: cmp.Or(context.Cause(c.client.lifetime()), cause)}
	}
	c.broken = lost(c.operator, unreachable, false)
	return lost(c.operator, unreachable, mayHaveCommitted)
}

func lost(operator ledger.Node, cause *peer.Unreachable, mayHaveCommitted bool) error {
	e := pgerr.New(pgerr.CannotConnectNow, "cluster %q is unreachable: node %q does not answer", operator.Cluster, operator.Name)
	if mayHaveCommitted && cause.Sent {
		e = pgerr.New(pgerr.TransactionResolutionUnknown, "it is unknown whether cluster %q committed the write: the connection to node %q was lost",
			operator.Cluster, operator.Name)
	}
	return &transportError{e.WithDetail("Address %s: %v.", cause.Address, cause.Cause), cause}
}

// transportError is a client's error that is also an *peer.Unreachable.
type transportError struct {
	client *pgerr.Error
	cause  *peer.Unreachable
}

func (e *transportError) Error() string   { return e.client.Error() }
func (e *transportError) Unwrap() []error { return []error{e.client, e.cause} }
