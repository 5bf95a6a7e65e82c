// Package pgtest runs a throwaway PostgreSQL on loopback: a store for tests to
// write to, and the source of their expected results. A test binary has one
// server, started on first use; call Main from TestMain so that it is stopped.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

var shared struct {
	once      sync.Once
	server    *Server
	err       error
	databases atomic.Int64
}

// Main runs the tests and then stops the server. It returns the exit code.
func Main(m *testing.M) int {
	defer func() {
		if shared.server != nil {
			shared.server.Stop()
		}
	}()
	return m.Run()
}

// Missing skips a test that needs a program that is not installed, or under CI=true fails it.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("install %s to run this test", what)
}

// Shared is the test binary's server.
func Shared(t testing.TB) *Server {
	t.Helper()
	shared.once.Do(func() { shared.server, shared.err = Start("fsync=off") })
	if errors.Is(shared.err, ErrNotInstalled) {
		Missing(t, "PostgreSQL 15 (Debian: postgresql-15; or set PGBIN to its bin folder)")
	}
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.server
}

// NewDatabase makes an empty database on the shared server and returns its URL.
func NewDatabase(t testing.TB) string {
	t.Helper()
	server, name := Shared(t), fmt.Sprintf("test_%d", shared.databases.Add(1))
	if err := Connect(t, server.URL("postgres")).Exec(t.Context(), "create database "+name).Close(); err != nil {
		t.Fatal(err)
	}
	return server.URL(name)
}

// Connect opens a connection that is closed when the test ends.
func Connect(t testing.TB, url string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Suite is tests that run under Main, for a TestMain that checks for leaks afterwards.
type Suite struct{ M *testing.M }

// Run runs them.
func (s Suite) Run() int { return Main(s.M) }
