package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/jdbc"
)

// A driver prepares a command once, and each run must still read its variables afresh.
func TestCommandsThroughPgx(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "alone"})
	conn, err := pgx.Connect(t.Context(), nodetest.URL(s.Node, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for i, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheStatement,
		pgx.QueryExecModeCacheDescribe, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		want := fmt.Sprintf("a; {%d}", i)
		batch := new(pgx.Batch)
		batch.Queue(fmt.Sprintf(`site = {"site": {"id": "s%d", "note": %q}}`, i, want))
		batch.Queue(fmt.Sprintf("id = s%d", i))
		if err := conn.SendBatch(t.Context(), batch).Close(); err != nil {
			t.Fatal(err)
		}
		var id, got string
		if err := conn.QueryRow(t.Context(), "blockchain insert where policy = !site", mode).Scan(nil, &id, nil, nil); err != nil {
			t.Fatal(mode, err)
		}
		err := conn.QueryRow(t.Context(), "blockchain get site where id = !id bring [note]", mode).Scan(&got)
		if err != nil || got != want || id != fmt.Sprint("s", i) {
			t.Errorf("%v gives %q, %q and %v", mode, id, got, err)
		}
	}

	// A command cannot be rolled back with the SQL before it.
	batch := new(pgx.Batch)
	batch.Queue("create table t (n int)")
	batch.Queue("id = late")
	if err, ok := errors.AsType[*pgconn.PgError](conn.SendBatch(t.Context(), batch).Close()); !ok || err.Code != "25001" {
		t.Errorf("a change behind SQL in a pipeline gives %v", err)
	}
	s.wants("get !id", "s5")
}

func TestCommandsThroughJDBC(t *testing.T) {
	t.Parallel()
	program := jdbc.Compile(t, "testdata/jdbc")
	address, err := url.Parse(nodetest.URL(startSite(t, node.Config{Name: "alone"}).Node, "postgres"))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "java", "-XX:TieredStopAtLevel=1", "-cp", program, "Commands", jdbc.URL(address)).CombinedOutput()
	if err != nil || string(out) != "done\n" {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestCommandsThroughREST(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "alone"})
	const insert = `blockchain insert where policy = {"site": {"id": "north", "n": 1}}`
	for _, c := range []struct {
		method, command string
		status          int
		media, text     string
	}{
		{"GET", insert, 405, "application/json", `"sqlstate":"25006"`},
		{"GET", "blockchain get site", 200, "application/json", "[]"},
		{"POST", insert, 200, "text/plain", " site | north |"},
		{"GET", "blockchain get site bring [n]", 200, "text/plain", "1"},
		{"POST", strings.Replace(insert, "1", "2", 1), 409, "application/json", "blockchain update"},
		{"GET", "blockchain get site where id = !absent", 404, "application/json", "!absent"},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), c.method, "http://"+s.HTTP, nil)
		request.Header.Set("command", c.command)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil || response.StatusCode != c.status || !strings.HasPrefix(response.Header.Get("Content-Type"), c.media) || !strings.Contains(string(body), c.text) {
			t.Errorf("%s %s gives %d %v %s %v", c.method, c.command, response.StatusCode, response.Header, body, err)
		}
	}
}
