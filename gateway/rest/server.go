package rest

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
	"tributary/internal/memory"
)

// Limits are those of the HTTP port that flags set.
type Limits struct {
	// Requests bounds those that are being answered.
	Requests int
	Idle     time.Duration
	Memory   *memory.Budget
}

// Server makes the door's server. It keeps to the limits if it serves the listener that is returned, or one on top of that.
func (d *Door) Server(port net.Listener, l Limits) (*http.Server, net.Listener) {
	d.limits = l
	quiet := &quietConns{Listener: port, most: max(ceiling.Strangers, l.Requests), places: map[net.Conn]*list.Element{}}
	return &http.Server{ReadHeaderTimeout: ceiling.Greeting, IdleTimeout: l.Idle, MaxHeaderBytes: ceiling.HeaderBytes, ConnState: quiet.note,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			control := http.NewResponseController(w)
			// Whoever reads the body extends this. It is for the server, which reads what is left of one before it replies.
			if r.ContentLength != 0 {
				_ = control.SetReadDeadline(time.Now().Add(ceiling.Stall))
			}
			patience := min(ceiling.Unread, l.Idle)
			d.ServeHTTP(impatientWriter{w, control, patience}, r)
			_ = control.SetWriteDeadline(time.Now().Add(patience))
		})}, quiet
}

// enter counts a request until leave is called, and stops it if memory runs out. An administrator has a few places more.
func (d *Door) enter(administrator bool, stop context.CancelCauseFunc) (leave func(), err error) {
	places := d.limits.Requests
	if administrator {
		places += ceiling.ReservedConnections
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.limits.Requests > 0 && d.requests >= places {
		return nil, pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The node's --max-connections is %d.", d.limits.Requests)
	}
	d.requests++
	forget := d.limits.Memory.OnShortage(stop)
	return func() {
		forget()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.requests--
	}, nil
}

// quietConns are the connections that have no request. The oldest of too many goes, so that silent ones keep nobody out.
type quietConns struct {
	net.Listener
	most int

	mu     sync.Mutex
	order  list.List
	places map[net.Conn]*list.Element
}

func (q *quietConns) Accept() (net.Conn, error) {
	conn, err := q.Listener.Accept()
	if err == nil {
		q.note(conn, http.StateNew)
	}
	return conn, err
}

func (q *quietConns) note(conn net.Conn, state http.ConnState) {
	for {
		layer, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			break
		}
		conn = layer.NetConn()
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if place := q.places[conn]; place != nil {
		q.order.Remove(place)
		delete(q.places, conn)
	}
	if state != http.StateNew && state != http.StateIdle {
		return
	}
	if q.places[conn] = q.order.PushBack(conn); q.order.Len() > q.most {
		oldest := q.order.Remove(q.order.Front()).(net.Conn)
		delete(q.places, oldest)
		_ = oldest.Close()
	}
}

// impatientWriter fails once its client has stopped reading.
type impatientWriter struct {
	http.ResponseWriter
	control  *http.ResponseController
	patience time.Duration
}

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// watch does not set a deadline ahead, which would undo that of a door that is closing.
func (w impatientWriter) watch() *time.Timer {
	return time.AfterFunc(w.patience, func() { _ = w.control.SetWriteDeadline(time.Now()) })
}

func (w impatientWriter) Write(p []byte) (written int, err error) {
	timer := w.watch()
	defer timer.Stop()
	for written < len(p) && err == nil {
		var n int
		n, err = w.ResponseWriter.Write(p[written:min(len(p), written+4*heldBytes)])
		written += n
		timer.Reset(w.patience)
	}
	return written, err
}

func (w impatientWriter) FlushError() error {
	defer w.watch().Stop()
	return w.control.Flush()
}
