package rest

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"tributary/gateway/access"
	"tributary/gateway/login"
	"tributary/internal/certificate"
	"tributary/internal/peek"
)

func TestOnlyHealthNeedsNoPassword(t *testing.T) {
	door := NewDoor(func(context.Context) bool { return true })
	defer door.Close()
	door.Open(Service{IsAdmin: access.User.IsBuiltIn, Gate: login.NewGate(login.Config{AdminPassword: "right", Log: slog.New(slog.DiscardHandler)})})
	const near, far = "127.0.0.1:1", "192.0.2.1:1"
	for _, c := range []struct {
		from, method, url, password, origin string
		status                              int
	}{
		{far, "GET", "http://north.test/healthz", "", "", 200},
		{near, "GET", "http://localhost/", "", "", 401},
		{near, "PUT", "http://localhost/", "", "", 401},
		{near, "POST", "http://localhost/", "", "", 401},
		{near, "GET", "http://localhost/backup", "", "", 401},
		{near, "GET", "http://localhost/console/main.js", "", "", 401},
		{near, "POST", "http://localhost/console/query", "", "", 401},
		{near, "POST", "http://localhost/console/query", "right", "http://localhost:8080", 403},
		{near, "GET", "http://localhost/", "right", "", 200},
		{near, "GET", "http://localhost/", "wrong", "", 401},
		{far, "GET", "http://north.test/", "", "", 403},
		{far, "GET", "http://north.test/", "right", "", 403},
		{far, "GET", "https://north.test/", "", "", 401},
		{far, "GET", "https://north.test/", "right", "", 200},
		{far, "POST", "https://north.test/", "right", "https://other.test", 403},
	} {
		r, w := httptest.NewRequest(c.method, c.url, nil), httptest.NewRecorder()
		r.RemoteAddr = c.from
		r.Header.Set("Origin", c.origin)
		r.Header.Set("X-Forwarded-For", "127.0.0.1")
		if c.password != "" {
			r.SetBasicAuth("admin", c.password)
		}
		door.ServeHTTP(w, r)
		if asks := w.Header().Get("WWW-Authenticate") != ""; w.Code != c.status || asks != (c.status == http.StatusUnauthorized) {
			t.Errorf("%+v gives %d %v %s", c, w.Code, w.Header(), w.Body)
		}
	}
}

func TestOnePortServesHTTPAndHTTPS(t *testing.T) {
	folder := t.TempDir()
	shown, err := certificate.Own(folder, []string{"127.0.0.1"})
	if err != nil {
		t.Fatal(err)
	}
	trusting, err := certificate.Client{Authorities: filepath.Join(folder, certificate.AuthorityFile)}.Config()
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(newFixture(t).Door)
	server.Listener = WithTLS(server.Listener, shown.ServerConfig())
	server.Start()
	defer server.Close()
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	// Neither a silent client nor one that stalls in its handshake holds up others, or the close.
	dial()
	fmt.Fprintf(dial(), "%c", peek.TLS)
	trusting.ServerName = "127.0.0.1"
	for _, fails := range []bool{false, true} {
		for _, conn := range []net.Conn{dial(), tls.Client(dial(), trusting)} {
			fmt.Fprintf(conn, "GET / HTTP/1.0\r\ncommand: count where to = 20000 and fail = %t\r\n\r\n", fails)
			if size, err := io.Copy(io.Discard, conn); (err != nil) != fails || !fails && size < heldBytes {
				t.Errorf("over a %T, a reply that fails (%t) gives %d bytes and %v", conn, fails, size, err)
			}
		}
	}
}
