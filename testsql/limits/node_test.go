//go:build linux

package limits

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/testsql/client"
	"tributary/testsql/process"
)

var slow = flag.Bool("slow", false, "also try the limits that take long to reach")

func TestMain(m *testing.M) { os.Exit(process.Main(m)) }

func needsTime(t *testing.T) {
	t.Helper()
	if !*slow {
		t.Skip("make limits runs this")
	}
}

// node is a process under a cap.
type node struct{ *process.Node }

// start runs a node, and kills it and fails the test if it holds more than its --memory-limit.
func start(t *testing.T, name string, limit int64, flags ...string) node {
	t.Helper()
	return startCapped(t, name, limit, limit, flags...)
}

func startCapped(t *testing.T, name string, limit, most int64, flags ...string) node {
	t.Helper()
	n := node{process.New(t, name, append(flags, "--memory-limit", fmt.Sprint(limit))...)}
	n.Start()
	var watching sync.WaitGroup
	watching.Go(func() {
		for ; n.memory("VmHWM") <= most; time.Sleep(10 * time.Millisecond) {
			if t.Context().Err() != nil {
				t.Logf("%s held at most %d MiB", name, n.memory("VmHWM")>>20)
				return
			}
		}
		t.Errorf("%s held %d MiB, and its cap is %d MiB", name, n.memory("VmHWM")>>20, most>>20)
		_ = syscall.Kill(n.PID(), syscall.SIGKILL)
	})
	t.Cleanup(watching.Wait)
	return n
}

// memory reads a figure of the kernel's in bytes: VmRSS is what is resident, and VmHWM the most that has been.
func (n node) memory(figure string) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.PID()))
	_, rest, _ := strings.Cut(string(status), figure+":")
	_, _ = fmt.Sscan(rest, &bytes) // a process that has ended holds nothing
	return bytes << 10
}

func (n node) withDatabase(t *testing.T) node {
	t.Helper()
	c := client.Connect(t, n.URL("system_query"))
	c.Must("create database plant")
	c.Close()
	return n
}

func (n node) connect(t *testing.T) *client.Conn {
	t.Helper()
	return client.Connect(t, n.URL("plant"))
}

// request gives the status and the body of a reply. Headers are names and values in turn.
func (n node) request(t *testing.T, method string, body io.Reader, headers ...string) (int, string) {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, "http://"+n.HTTP+"/", body)
	if err != nil {
		return 0, err.Error()
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, err.Error()
	}
	return reply.StatusCode, string(text)
}

func zipped(text string) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
}

// refusal spells an error, or gives "" for none.
func refusal(e *pgconn.PgError) string {
	if e == nil {
		return ""
	}
	return e.Code + " " + e.Message + " " + e.Detail + " " + e.Hint
}

func wantRefusal(t *testing.T, got string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(got, word) {
			t.Errorf("got %.300q, and want a refusal with %q", got, word)
		}
	}
}

func wantValue(t *testing.T, c *client.Conn, sql string, want any) {
	t.Helper()
	if got := c.Must(sql).Rows[0][0]; got != fmt.Sprint(want) {
		t.Errorf("%.200s gives %s, and want %v", sql, got, want)
	}
}
