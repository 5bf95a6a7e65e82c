package pgwire

import (
	"container/list"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/gateway/session"
	"tributary/gateway/settings"
	"tributary/internal/ceiling"
)

// farewellTimeout bounds the last write to a client that may not be reading.
const farewellTimeout = time.Second

// conn is one client. It is also its session's Client and Connection.
type conn struct {
	server *Server
	socket net.Conn
	id     int32
	secret [4]byte
	// greeting is its place in the server's list, and nil once it has been admitted.
	greeting *list.Element
	// cancel stops the message that is being answered.
	cancel atomic.Pointer[context.CancelCauseFunc]
	end    context.CancelCauseFunc
	// rest tells a draining server whether the client has anything under way.
	rest atomic.Int64

	in      *input
	out     output
	session *session.Session
	// reported is the settings as the client knows them.
	reported *settings.Values
	// skipping is set from an error in an extended query until its Sync.
	skipping bool
	// synced says that a Sync came right behind the Execute that is being answered.
	synced bool
	// broken is a violation of the protocol, met during a COPY, that must end the connection.
	broken error
}

func (c *conn) Address() netip.AddrPort {
	address, _ := netip.ParseAddrPort(c.socket.RemoteAddr().String()) // any other kind is shown as none
	return address
}

func (c *conn) Cancel() {
	if cancel := c.cancel.Load(); cancel != nil {
		(*cancel)(errCanceled)
	}
}

func (c *conn) Terminate() { c.end(session.ErrTerminated) }

// serve runs the connection to its end.
func (c *conn) serve(ctx context.Context) {
	ctx, end := context.WithCancelCause(ctx)
	c.end = end
	var helpers sync.WaitGroup
	_ = c.socket.SetReadDeadline(time.Now().Add(ceiling.Greeting))
	beneathTLS := c.socket // start may replace it
	helpers.Go(func() {
		<-ctx.Done()
		_ = beneathTLS.SetDeadline(time.Now().Add(farewellTimeout))
	})
	err := func() (err error) {
		defer pgerr.Recover(&err)
		err = c.start(ctx)
		if c.session != nil {
			defer c.session.Close()
		}
		if err != nil {
			return err
		}
		_ = c.socket.SetReadDeadline(time.Time{})
		c.in, c.out.socket = c.newInput(), c.impatient(c.out.socket)
		helpers.Go(func() {
			c.in.fill(ctx)
			end(errGone)
		})
		return c.converse(ctx)
	}()
	end(errGone)
	if !errors.Is(err, errGone) {
		c.out.send(response("FATAL", pgerr.From(err)))
		_ = c.out.flush()
	}
	_ = c.socket.Close()
	helpers.Wait()
	if c.in != nil {
		c.in.close()
	}
}

// converse answers messages until one ends the connection, and says why.
func (c *conn) converse(ctx context.Context) error {
	for {
		r := c.in.next(ctx)
		if r.err != nil && !r.refused {
			return r.err
		}
		if !c.resume() {
			return session.ErrTerminated
		}
		if err := c.answer(ctx, r); err != nil {
			return err
		}
	}
}

// answer deals with one message. An error that it returns ends the connection.
func (c *conn) answer(connection context.Context, r received) error {
	var endsQuery bool
	switch r.message.(type) {
	case *pgproto3.Terminate:
		return errGone
	case *pgproto3.Sync:
		c.skipping, endsQuery = false, true
	case *pgproto3.Query, *pgproto3.FunctionCall:
		endsQuery = true
	}
	if c.skipping {
		return nil
	}
	ctx, cancel := context.WithCancelCause(connection)
	c.cancel.Store(&cancel)
	c.synced = r.synced && !endsQuery
	forget := c.server.gateway.Memory.OnShortage(cancel)
	err := c.dispatch(ctx, r)
	forget()
	cancel(nil)
	switch {
	case c.broken != nil:
		return c.broken
	case err != nil && connection.Err() != nil:
		return context.Cause(connection)
	case err != nil:
		c.session.Fail()
		c.out.send(response("ERROR", pgerr.From(err)))
		if c.skipping = !endsQuery; c.skipping {
			return c.out.flush()
		}
	}
	if endsQuery {
		return c.ready()
	}
	return c.out.flushIfFull()
}

func (c *conn) dispatch(ctx context.Context, r received) (err error) {
	defer pgerr.Recover(&err)
	if _, stray := r.message.(*pgproto3.CopyData); r.refused && !stray {
		return r.err
	}
	switch m := r.message.(type) {
	case *pgproto3.Query:
		return c.session.Query(ctx, m.String)
	case *pgproto3.Parse:
		return c.parse(ctx, m)
	case *pgproto3.Bind:
		return c.bind(m)
	case *pgproto3.Describe:
		return c.describe(m)
	case *pgproto3.Execute:
		return c.execute(ctx, m)
	case *pgproto3.Close:
		return c.close(m)
	case *pgproto3.Sync:
		return c.session.Sync(ctx)
	case *pgproto3.Flush:
		return c.out.flush()
	case *pgproto3.FunctionCall:
		return pgerr.Unsupported("the function call message")
	}
	// The rest of a COPY that has failed is dropped.
	return nil
}

func (c *conn) ready() error {
	defer c.pause()
	c.session.Rest()
	c.reportSettings()
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	return c.out.flush()
}

func (c *conn) reportSettings() {
	current := c.session.Settings()
	for _, e := range current.Reports(c.reported) {
		c.out.send(&pgproto3.ParameterStatus{Name: e.Name, Value: e.Value})
	}
	c.reported = current
}
