package peer

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"tributary/dialect/pgerr"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type note struct{ Text string }

// blob has a binary form, and no field that JSON would carry.
type blob struct{ data []byte }

func (b *blob) MarshalBinary() ([]byte, error) { return b.data, nil }

func (b *blob) UnmarshalBinary(data []byte) error {
	b.data = data
	return nil
}

const (
	shout  Unary[note, note]  = "Test/Shout"
	mirror Stream[blob, blob] = "Test/Mirror"
)

func serve(t *testing.T, address string) *Server {
	t.Helper()
	return serveWith(t, Security{}, address)
}

func serveWith(t testing.TB, security Security, address string) *Server {
	t.Helper()
	s, err := security.Listen(address, "")
	must(t, err)
	t.Cleanup(s.Close)
	shout.Handle(s, func(_ context.Context, n *note) (*note, error) { return &note{strings.ToUpper(n.Text)}, nil })
	mirror.Handle(s, func(_ context.Context, stream *ServerStream[blob, blob]) error {
		for {
			b, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil {
				err = stream.Send(b)
			}
			if err != nil {
				return err
			}
		}
	})
	return s
}

func newPool(t *testing.T) *Pool {
	p := Security{}.NewPool()
	t.Cleanup(p.Close)
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func answers(t *testing.T, p *Pool, address string) {
	t.Helper()
	if reply, err := shout.Call(t.Context(), p, address, &note{"hi"}); err != nil || reply.Text != "HI" {
		t.Fatalf("got %v, %v", reply, err)
	}
}

func unreachable(t *testing.T, err error, sent bool) {
	t.Helper()
	if e, ok := errors.AsType[*Unreachable](err); !ok || e.Sent != sent {
		t.Fatalf("got %#v (%v), want Unreachable with Sent %v", err, err, sent)
	}
}

func TestStreamCarriesBinaryMessages(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	stream, err := mirror.Open(t.Context(), p, s.Address())
	must(t, err)
	defer stream.Close()
	for _, size := range []int{0, 1, 3 * streamWindow} {
		sent := bytes.Repeat([]byte{0xff}, size)
		must(t, stream.Send(&blob{sent}))
		if got, err := stream.Recv(); err != nil || !bytes.Equal(got.data, sent) {
			t.Fatalf("%d bytes came back changed: %v", size, err)
		}
	}
	if err := stream.Send(&blob{make([]byte, MaxMessageBytes+1)}); !pgerr.Is(err, pgerr.ProgramLimitExceeded) {
		t.Errorf("too large a message gave %v", err)
	}
	stream.CloseSend()
	if _, err := stream.Recv(); err != io.EOF {
		t.Errorf("the end is %v", err)
	}
}

func TestErrorsCross(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	const fail Unary[note, note] = "Test/Fail"
	call := func(handler func() error) *pgerr.Error {
		fail.Handle(s, func(context.Context, *note) (*note, error) { return nil, handler() })
		_, err := fail.Call(t.Context(), p, s.Address(), &note{})
		e, ok := errors.AsType[*pgerr.Error](err)
		if !ok {
			t.Fatalf("got %v", err)
		}
		return e
	}
	whole := pgerr.Error{Code: pgerr.UniqueViolation, Message: "é 100%\n", Detail: "d", Hint: "h", Where: "w", Position: 3, Table: "t", Column: "c", Constraint: "k", Row: 7}
	if got := call(func() error { return &whole }); *got != whole {
		t.Errorf("got %#v", got)
	}
	for want, handler := range map[pgerr.Code]func() error{
		pgerr.InternalError:    func() error { panic("on purpose") },
		pgerr.CannotConnectNow: func() error { return &Unreachable{Address: "a third node", Cause: io.EOF} },
		pgerr.DataException:    func() error { return pgerr.New(pgerr.DataException, "%s", make([]byte, maxHeaderBytes)) },
	} {
		if got := call(handler); got.Code != want {
			t.Errorf("got %.100v, want %s", got, want)
		}
	}
	if _, err := Unary[blob, blob](shout).Call(t.Context(), p, s.Address(), &blob{[]byte("{")}); !pgerr.Is(err, pgerr.ProtocolViolation) {
		t.Errorf("a malformed request gave %v", err)
	}
	_, err := Unary[note, note]("Test/None").Call(t.Context(), p, s.Address(), &note{})
	unreachable(t, err, false)
	answers(t, p, s.Address())
}

// hang serves a method that runs until its caller has gone, and says when it starts and ends.
func hang(s *Server) (Unary[note, note], <-chan struct{}) {
	const method Unary[note, note] = "Test/Hang"
	steps := make(chan struct{}, 2)
	method.Handle(s, func(ctx context.Context, _ *note) (*note, error) {
		steps <- struct{}{}
		<-ctx.Done()
		steps <- struct{}{}
		return nil, ctx.Err()
	})
	return method, steps
}

func TestCancelReachesTheHandler(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	method, steps := hang(s)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-steps; cancel() }()
	if _, err := method.Call(ctx, p, s.Address(), &note{}); err != context.Canceled {
		t.Errorf("got %v", err)
	}
	<-steps
}

func TestRestartedPeerAnswersAtOnce(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	for range 20 {
		method, steps := hang(s)
		closed := make(chan struct{})
		go func() { <-steps; s.Close(); close(closed) }()
		_, err := method.Call(t.Context(), p, s.Address(), &note{})
		unreachable(t, err, true)
		<-closed
		_, err = shout.Call(t.Context(), p, s.Address(), &note{})
		unreachable(t, err, false)
		s = serve(t, s.Address())
		answers(t, p, s.Address())
	}
}

// freezer relays to a server until frozen. Then it keeps its connections open and silent, as a stopped process does.
func freezer(t *testing.T, to string) (address string, freeze func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	frozen, freeze := context.WithCancel(t.Context())
	context.AfterFunc(t.Context(), func() { _ = listener.Close() })
	relay := func(dst, src net.Conn) {
		buffer := make([]byte, 4096)
		for n, err := src.Read(buffer); err == nil && frozen.Err() == nil; n, err = src.Read(buffer) {
			_, _ = dst.Write(buffer[:n])
		}
	}
	go func() {
		for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
			if out, err := net.Dial("tcp", to); err == nil {
				context.AfterFunc(t.Context(), func() { _, _ = in.Close(), out.Close() })
				go relay(in, out)
				go relay(out, in)
			}
		}
	}()
	return listener.Addr().String(), freeze
}

func TestFrozenPeerFailsCallsAndSlowOneDoesNot(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	address, freeze := freezer(t, s.Address())
	const slow Unary[note, note] = "Test/Slow"
	started, release := make(chan struct{}), make(chan struct{})
	slow.Handle(s, func(_ context.Context, n *note) (*note, error) {
		close(started)
		<-release
		return n, nil
	})
	call := func(m Unary[note, note], p *Pool, address string) <-chan error {
		result := make(chan error, 1)
		go func() {
			_, err := m.Call(t.Context(), p, address, &note{})
			result <- err
		}()
		return result
	}
	patient := call(slow, p, s.Address())
	<-started
	method, steps := hang(s)
	running := call(method, p, address)
	<-steps
	freeze()
	fresh := call(shout, newPool(t), address)
	unreachable(t, <-running, true)
	unreachable(t, <-fresh, false)
	// The slow call has now gone without an answer for longer than those two.
	close(release)
	must(t, <-patient)
}

func TestGossipSharesThePort(t *testing.T) {
	a, b := serve(t, "127.0.0.1:0"), serve(t, "127.0.0.1:0")
	mute, err := net.Dial("tcp", b.Address())
	must(t, err)
	defer func() { must(t, mute.Close()) }()

	_, err = a.Transport().WriteTo([]byte("packet"), b.Address())
	must(t, err)
	if packet := <-b.Transport().PacketCh(); string(packet.Buf) != "packet" || packet.From.String() != a.Address() {
		t.Errorf("got %q from %v", packet.Buf, packet.From)
	}
	out, err := a.Transport().DialTimeout(b.Address(), time.Minute)
	must(t, err)
	_, err = out.Write([]byte("\x06stream"))
	must(t, errors.Join(err, out.Close()))
	in := <-b.Transport().StreamCh()
	if got, err := io.ReadAll(in); errors.Join(err, in.Close()) != nil || string(got) != "\x06stream" {
		t.Errorf("got %q, %v", got, err)
	}
	must(t, b.Transport().Shutdown())
	answers(t, newPool(t), b.Address())
}

func TestAdvertised(t *testing.T) {
	bound := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7}
	for advertise, want := range map[string]string{
		"": "127.0.0.1:7", "edge": "edge:7", "edge:8": "edge:8", "::1": "[::1]:7", "[::1]:8": "[::1]:8",
		"edge:": "", ":8": "", "edge:x": "", "edge:65536": "",
	} {
		host, port, err := advertised(bound, advertise)
		if got := (&Server{host: host, port: port}).Address(); err == nil && got != want || err != nil && want != "" {
			t.Errorf("%q gave %q, %v", advertise, got, err)
		}
	}
}
