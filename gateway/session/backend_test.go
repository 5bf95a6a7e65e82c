package session_test

import (
	"bytes"
	"fmt"
	"net"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/waittest"
)

// patience bounds every wait.
const patience = 30 * time.Second

func TestActivityFollowsASession(t *testing.T) {
	n := nodetest.Start(t, node.Config{Name: "lone"})
	watcher, c := connect(t, n), connect(t, n)
	show := func(columns string) string {
		return fmt.Sprintf("select %s from pg_stat_activity where pid = %d", columns, c.conn.PID())
	}
	const doing = "state, query, xact_start <= query_start, wait_event"
	watcher.expect(show("datname, usename = user, client_addr, client_port, query_start, backend_start <= state_change"),
		fmt.Sprintf("postgres:t:127.0.0.1:%d::t", c.conn.Conn().LocalAddr().(*net.TCPAddr).Port))
	watcher.expect(show(doing), "idle:::ClientRead")
	c.run("set application_name = 'watched'")
	watcher.expect(show("application_name, xact_start"), "watched:")
	c.run("begin")
	watcher.expect(show(doing), "idle in transaction:begin:t:ClientRead")
	c.expect(show(doing), "active:"+show(doing)+":t:")
	c.fails("select 1/0", pgerr.DivisionByZero)
	watcher.expect(show("state"), "idle in transaction (aborted)")
	c.run("rollback --" + strings.Repeat("é", 1000) + "!")
	watcher.expect(show("state, octet_length(query), xact_start"), "idle:1023:")

	c.fails("select pg_cancel_backend(pg_backend_pid())", pgerr.QueryCanceled)
	watcher.expect(show("pg_cancel_backend(pid), pg_cancel_backend(0), pg_terminate_backend(0)"), "t:f:f")
	c.expect("select 'unharmed'", "unharmed")
	watcher.expect(show("pg_terminate_backend(pid, 30000)"), "t")
	watcher.expect(show("pid"), "")
	_, err := c.conn.ReceiveMessage(t.Context())
	expectError(t, err, pgerr.AdminShutdown)
	_, err = watcher.conn.ExecParams(t.Context(), "select pg_terminate_backend(pg_backend_pid())", nil, nil, nil, nil).Close()
	expectError(t, err, pgerr.AdminShutdown)
}

// operatorsAtWork counts the queries that this process's operators are running.
func operatorsAtWork() int {
	const everyStack = 2
	var stacks bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&stacks, everyStack)
	return strings.Count(stacks.String(), "\ntributary/operator.(*session).query(")
}

func TestStoppingAStatementStopsItsOperators(t *testing.T) {
	c, operators := twoClusters(t)
	c.run("insert into t select generate_series(3, 1000)")
	at := operators["b"]
	admin := connect(t, at)
	signal := func(function string) func(client) error {
		return func(victim client) error {
			admin.expect(fmt.Sprintf("select %s(pid) from pg_stat_activity where state = 'active' and pid = %d", function, victim.conn.PID()), "t")
			return nil
		}
	}
	ways := []struct {
		name string
		stop func(client) error
		code pgerr.Code
	}{
		{"a cancel request", func(victim client) error { return victim.conn.CancelRequest(t.Context()) }, pgerr.QueryCanceled},
		{"pg_cancel_backend", signal("pg_cancel_backend"), pgerr.QueryCanceled},
		{"pg_terminate_backend", signal("pg_terminate_backend"), pgerr.AdminShutdown},
		{"a lost connection", func(victim client) error { return victim.conn.Conn().Close() }, ""},
	}
	for sql, busy := range map[string]int{
		"select count(*) from t, generate_series(id, 1000000000000) n where n % 2 > id + 1": 2,
		`select count(*) from t x, t y, t z, t w where x.id + y.id + z.id + w.id < 0
			and x._cluster = 'a' and y._cluster = 'a' and z._cluster = 'a' and w._cluster = 'a'`: 1,
		"delete from t where pg_sleep(1000 * id) is null": 2,
	} {
		for _, way := range ways {
			victim, ended := connect(t, at), make(chan error, 1)
			go func() { ended <- victim.conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read().Err }()
			waittest.Until(t, patience, "the operators run "+sql, func() bool { return operatorsAtWork() == busy })
			if err := way.stop(victim); err != nil {
				t.Fatal(err)
			}
			waittest.Until(t, patience, way.name+" stops "+sql, func() bool { return operatorsAtWork() == 0 })
			if err := <-ended; way.code != "" {
				expectError(t, err, way.code)
			}
		}
	}
	c.expect("select count(*) from t", "1000")
}
