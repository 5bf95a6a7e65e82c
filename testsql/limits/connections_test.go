//go:build linux

package limits

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/internal/ceiling"
	"tributary/internal/pgtest"
	"tributary/testsql/process"
)

func dial(t *testing.T, address, greeting string) net.Conn {
	t.Helper()
	socket, err := net.Dial("tcp", address)
	if err == nil {
		t.Cleanup(func() { _ = socket.Close() })
		_, err = io.WriteString(socket, greeting)
	}
	if err != nil {
		t.Fatal(err)
	}
	return socket
}

func awaitClose(t *testing.T, socket net.Conn, within time.Duration) {
	t.Helper()
	_ = socket.SetReadDeadline(time.Now().Add(within))
	if _, err := io.Copy(io.Discard, socket); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the node has kept the connection")
	}
}

func TestConnections(t *testing.T) {
	t.Parallel()
	const most = 3
	n := start(t, "crowded", ceiling.LeastMemory, "--max-connections", fmt.Sprint(most)).withDatabase(t)
	admin := n.connect(t)

	t.Run("wire", func(t *testing.T) {
		var last *pgconn.PgConn
		admin.Must("create user guest password 'guest'")
		url := strings.Replace(n.URL("plant"), "admin", "guest:guest", 1)
		enter := func() bool {
			c, err := pgconn.Connect(t.Context(), url)
			if last = c; err == nil {
				t.Cleanup(func() { _ = c.Close(t.Context()) })
			}
			return err == nil
		}
		fill := func(places int) {
			for range places {
				process.Await(t, "a place", enter)
			}
			_, err := pgconn.Connect(t.Context(), url)
			wantRefusal(t, spelled(err), "53300", "--max-connections is 3")
		}
		fill(most - 1)
		url = n.URL("plant")
		fill(ceiling.ReservedConnections)
		admin.Must(fmt.Sprintf("select pg_terminate_backend(%d)", last.PID()))
		process.Await(t, "the place that was freed", enter)
	})
	t.Run("HTTP", func(t *testing.T) {
		var last net.Conn
		for i := range most + ceiling.ReservedConnections {
			last = dial(t, n.HTTP, "PUT / HTTP/1.1\r\nHost: localhost\r\nDbms: plant\r\nTable: t\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n")
			if line, err := bufio.NewReader(last).ReadString('\n'); !strings.Contains(line, "100 Continue") {
				t.Fatalf("request %d gets %q, %v", i+1, line, err)
			}
		}
		ask := func() string { return failure(n.request(t, "GET", nil, "command", "get status")) }
		wantRefusal(t, ask(), "503", "53300", "--max-connections is 3")
		_ = last.Close()
		process.Await(t, "the place that was freed", func() bool { return ask() == "" })
	})
	t.Run("silent strangers keep nobody out", func(t *testing.T) {
		for _, address := range []string{n.PG, n.HTTP} {
			first := dial(t, address, "")
			for range ceiling.Strangers + 100 {
				dial(t, address, "")
			}
			awaitClose(t, first, ceiling.Greeting/2)
		}
		wantValue(t, n.connect(t), "select 1", 1)
		if status, text := n.request(t, "GET", nil, "command", "get status"); status != http.StatusOK {
			t.Error(status, text)
		}
	})
}

const endless = "select repeat('x', 1000) from numbers, generate_series(1, 1000000)"

func sendUnread(t *testing.T, n node, sql string) (wire *pgconn.PgConn, rest net.Conn) {
	t.Helper()
	wire = pgtest.Connect(t, n.URL("plant"))
	wire.Exec(t.Context(), sql)
	return wire, dial(t, n.HTTP, "GET / HTTP/1.1\r\nHost: localhost\r\nCommand: sql plant format = json:output "+sql+"\r\n\r\n")
}

func TestSlowClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	n := start(t, "patient", 2*ceiling.LeastMemory).withDatabase(t)
	c := n.connect(t)
	c.Must("create table numbers (i int primary key); insert into numbers values (1)")

	for range 3 {
		sendUnread(t, n, endless)
		// Together these unfinished messages claim more than the node has for large ones.
		if _, err := pgtest.Connect(t, n.URL("plant")).Conn().Write(append([]byte{'Q', 1, 0, 0, 0}, make([]byte, 1<<20)...)); err != nil {
			t.Fatal(err)
		}
		dial(t, n.HTTP, "PUT / HTTP/1.1\r\nHost: localhost\r\nDbms: plant\r\nTable: numbers\r\nContent-Length: 99\r\n\r\n{\"i\": 2}")
		n.connect(t).Must("begin; update numbers set i = 2")
		pgtest.Connect(t, n.URL("plant")).Exec(t.Context(), "copy numbers from stdin")
	}
	process.Await(t, "the slow clients' statements", func() bool {
		return c.Must("select count(*) from pg_stat_activity where state = 'active'").Rows[0][0] == "7"
	})
	c.Must("insert into numbers values (2); update numbers set i = 3 where i = 1")
	c.Must("alter table numbers add note text")
	if got := n.message(t, 32<<20) + failure(n.request(t, "PUT", strings.NewReader(`{"i": 4}`), "dbms", "plant", "table", "numbers")); got != "" {
		t.Error(got)
	}
	wantValue(t, c, "select sum(i) from numbers", 9)
}

func TestIdle(t *testing.T) {
	t.Parallel()
	const idle = time.Second
	n := start(t, "impatient", 2*ceiling.LeastMemory, "--idle-timeout", idle.String()).withDatabase(t)
	n.connect(t).Must("create table numbers (i int); insert into numbers values (1)")

	silent := map[string]*pgconn.PgConn{}
	for code, sql := range map[string]string{"57P05": "select", "25P03": "begin; insert into numbers values (2)"} {
		silent[code] = pgtest.Connect(t, n.URL("plant"))
		if err := silent[code].Exec(t.Context(), sql).Close(); err != nil {
			t.Fatal(err)
		}
	}
	kept := dial(t, n.HTTP, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
	unread, unreadHTTP := sendUnread(t, n, endless)

	// Neither a long statement nor a long life is idleness.
	busy := n.connect(t)
	busy.Must(fmt.Sprintf("select pg_sleep(%v)", 1.2*idle.Seconds()))
	process.Await(t, "the clients that do not read to be dropped", func() bool {
		return busy.Must("select count(*) from tributary.queries where query like 'select repeat%' and state = 'running'").Rows[0][0] == "0"
	})
	wantValue(t, busy, "select count(*) from numbers", 1)

	for code, c := range silent {
		_, err := c.ReceiveMessage(t.Context())
		wantRefusal(t, spelled(err), code, "--idle-timeout is 1s")
	}
	for _, socket := range []net.Conn{kept, unread.Conn(), unreadHTTP} {
		awaitClose(t, socket, ceiling.Greeting/2)
	}
}

func TestStalls(t *testing.T) {
	needsTime(t)
	t.Parallel()
	n := start(t, "waiting", ceiling.LeastMemory).withDatabase(t)
	began := time.Now()
	const put = "PUT / HTTP/1.1\r\nHost: localhost\r\nDbms: plant\r\nTable: t\r\nContent-Length: 8\r\n\r\n{"
	late := dial(t, n.HTTP, put)
	stalled := []net.Conn{dial(t, n.PG, "\x00"), dial(t, n.HTTP, "GET"), dial(t, n.HTTP, put), dial(t, n.HTTP, strings.Replace(put, "PUT /", "PUT /nowhere", 1))}

	time.Sleep(ceiling.Stall - 3*time.Second)
	_, _ = io.WriteString(late, `"a": 1}`)
	if line, err := bufio.NewReader(late).ReadString('\n'); !strings.Contains(line, "200 OK") {
		t.Errorf("a body that came in time gets %q, %v", line, err)
	}
	for _, socket := range stalled {
		if awaitClose(t, socket, ceiling.Stall); time.Since(began) < ceiling.Stall {
			t.Error("a connection was ended early")
		}
	}
}
