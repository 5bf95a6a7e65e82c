package rest

import (
	"net"
	"net/http"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/reply"
)

const (
	// heldBytes of a reply are kept back, so that an early failure still gets its status.
	heldBytes = 64 << 10
	// Clients bound the headers that they read, so notices are bounded too.
	maxNotices, maxNoticeBytes = 16, 800

	noticeHeader, warningHeader = "Tributary-Notice", "Tributary-Warning"
)

// stream is the body of a reply.
type stream struct {
	w       http.ResponseWriter
	request *http.Request
	pending []byte
	started bool
}

// notice adds a header, or a trailer once the headers have gone.
func (s *stream) notice(n *pgerr.Error) {
	name := warningHeader
	if n.Code == pgerr.SuccessfulCompletion {
		name = noticeHeader
	}
	if s.started {
		name = http.TrailerPrefix + name
	}
	text := strings.Join(strings.Fields(string(reply.Visible([]byte(n.Message+" "+n.Detail)))), " ")
	if len(text) > maxNoticeBytes {
		text = strings.ToValidUTF8(text[:maxNoticeBytes], "") + "..."
	}
	header := s.w.Header()
	if count := len(header[name]); count < maxNotices {
		header[name] = append(header[name], text)
	} else if count == maxNotices {
		header[name] = append(header[name], "(more were left out)")
	}
}

func (s *stream) sendIfFull() error {
	if len(s.pending) < heldBytes {
		return nil
	}
	_, err := s.w.Write(s.pending)
	s.pending, s.started = s.pending[:0], true
	if err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// end sends the rest, or the failure.
func (s *stream) end(err error) {
	switch {
	case err == nil:
		_, _ = s.w.Write(s.pending)
	case !s.started:
		fail(s.w, err)
	default:
		s.abort()
	}
}

// abort ends the connection without the last chunk. HTTP/1.0 has no chunks and takes a close for the end, so it gets a reset.
func (s *stream) abort() {
	if !s.request.ProtoAtLeast(1, 1) {
		if conn, _, err := http.NewResponseController(s.w).Hijack(); err == nil {
			reset(conn)
		}
	}
	panic(http.ErrAbortHandler)
}

// reset closes the lowest layer of a connection first, as TLS would tell the client that all is well.
func reset(conn net.Conn) {
	switch layer := conn.(type) {
	case *net.TCPConn:
		_ = layer.SetLinger(0)
	case interface{ NetConn() net.Conn }:
		reset(layer.NetConn())
	}
	_ = conn.Close()
}
