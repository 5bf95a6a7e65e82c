package pgwire

import (
	"context"
	"log/slog"
	"net"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/gateway/login"
	"tributary/internal/certificate"
)

// farConn says that its client is on another machine.
type farConn struct{ net.Conn }

func (farConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 1} }

func TestOnlyTLSReachesThePasswordBeyondLoopback(t *testing.T) {
	shown, err := certificate.Own(t.TempDir(), []string{"north"})
	if err != nil {
		t.Fatal(err)
	}
	log := slog.New(slog.DiscardHandler)
	server := &Server{log: log, entrance: Entrance{Gate: login.NewGate(login.Config{AdminPassword: "right", Log: log}), Certificate: shown}}
	for mode, want := range map[string]pgerr.Code{"disable": pgerr.InvalidAuthorizationSpecification, "require": pgerr.InvalidPassword} {
		config, err := pgconn.ParseConfig("postgres://admin:wrong@127.0.0.1/postgres?sslmode=" + mode)
		if err != nil {
			t.Fatal(err)
		}
		ours, theirs := net.Pipe()
		config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return theirs, nil }
		refusal := make(chan error, 1)
		go func() {
			defer ours.Close()
			refusal <- (&conn{server: server, socket: farConn{ours}, out: output{socket: ours}}).start(t.Context())
		}()
		_, _ = pgconn.ConnectConfig(t.Context(), config) // it is only hung up on
		if err := <-refusal; !pgerr.Is(err, want) {
			t.Errorf("sslmode=%s gives %v", mode, err)
		}
	}
}
