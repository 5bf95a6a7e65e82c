package peer

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The codes and paths are spelt out here, as later releases depend on them.

func TestAServerOfALaterVersionIsToldApart(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	later := grpc.NewServer(grpc.ForceServerCodecV2(frameCodec{}),
		grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error { return status.Error(codes.FailedPrecondition, "2") }))
	go func() { _ = later.Serve(listener) }()
	defer later.Stop()

	var logged strings.Builder
	p, address := Security{Log: slog.New(slog.NewTextHandler(&logged, nil))}.NewPool(), listener.Addr().String()
	const want = "it speaks version 2 of the peer protocol, and this node version 1: upgrade Tributary on this node"
	for range 20 {
		_, err := shout.Call(t.Context(), p, address, &note{"hello"})
		if u, ok := errors.AsType[*Unreachable](err); !ok || u.Sent || !strings.Contains(err.Error(), want) {
			t.Errorf("got %#v, want an unsent call with %q", err, want)
		}
	}
	if got := p.Mismatches()[address]; got != want {
		t.Errorf("the mismatch is %q", got)
	}
	if p.Close(); strings.Count(logged.String(), want) != 1 {
		t.Errorf("the log should tell of it once: %s", &logged)
	}
}

func TestACallerOfALaterVersionIsTurnedAway(t *testing.T) {
	s := serve(t, "127.0.0.1:0")
	conn, err := net.Dial("tcp", s.Address())
	must(t, err)
	client, err := newClient(conn)
	must(t, err)
	defer func() { _ = client.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	call := func(path string) error {
		stream, err := client.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, path)
		must(t, err)
		return stream.RecvMsg(new(frame))
	}
	must(t, call("/tributary.v1.Peer/Heartbeat"))
	if got := status.Convert(call("/tributary.v2.Peer/Heartbeat")); got.Code() != codes.FailedPrecondition || got.Message() != "1" || s.Strangers() != 1 {
		t.Errorf("got %v, and %d callers were refused", got, s.Strangers())
	}
}
