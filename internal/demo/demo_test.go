package demo_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"tributary/internal/demo"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

// config gives the demo a temporary folder of its own, which must be left empty.
func config(t *testing.T, out io.Writer) demo.Config {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Cleanup(func() {
		if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
			t.Errorf("the demo left %v (%v)", left, err)
		}
	})
	return demo.Config{Now: time.Now(), Out: out, Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))}
}

func TestTheDemoShowsItsQueriesAndServesUntilItIsStopped(t *testing.T) {
	reader, writer := io.Pipe()
	c, ended := config(t, writer), make(chan error, 1)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		defer writer.Close()
		ended <- demo.Run(ctx, c)
	}()
	var printed, host, port string
	for lines := bufio.NewScanner(reader); !strings.Contains(printed, "Ctrl-C"); {
		if !lines.Scan() {
			t.Fatalf("the demo ended with %v:\n%s", <-ended, printed)
		}
		printed += lines.Text() + "\n"
	}
	for _, want := range []string{"console in a browser:\n\n    http://127.0.0.1:", "hou-pump-1", "rot-pump-1", "sin-pump-1", "par_readings_", "pruned", "create uns acme/", "acme/singapore/line1/fan/temperature"} {
		if !strings.Contains(printed, want) {
			t.Errorf("the demo does not show %q:\n%s", want, printed)
		}
	}

	_, line, _ := strings.Cut(printed, "psql ")
	if _, err := fmt.Sscanf(line, "-h %s -p %s -U admin plant", &host, &port); err != nil {
		t.Fatalf("psql %s: %v", line, err)
	}
	conn := pgtest.Connect(t, fmt.Sprintf("host=%s port=%s user=admin dbname=plant sslmode=disable", host, port))
	const summary = `select count(distinct _cluster), count(distinct asset), max(ts) - min(ts),
		max(ts) between now() - interval '10 minutes' and now(), min(temperature) > 0 and max(temperature) < 100 from readings`
	result := conn.ExecParams(ctx, summary, nil, nil, nil, nil).Read()
	if got, want := fmt.Sprintf("%s", result.Rows), "[[3 16 6 days 23:59:00 t t]]"; result.Err != nil || got != want {
		t.Errorf("got %s and %v, want %s", got, result.Err, want)
	}
	const named = `select count(distinct path), count(*) = 3 * (select count(*) from readings where _cluster = 'rotterdam'),
		max(value) filter (where path = 'acme/rotterdam/line2/pump/vibration') = (select max(vibration) from readings where asset = 'rot-pump-2')
		from uns('acme/rotterdam/#')`
	result = conn.ExecParams(ctx, named, nil, nil, nil, nil).Read()
	if got, want := fmt.Sprintf("%s", result.Rows), "[[15 t t]]"; result.Err != nil || got != want {
		t.Errorf("got %s and %v, want %s", got, result.Err, want)
	}

	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestATakenPortIsNamedWithItsFlag(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	c := config(t, io.Discard)
	c.PG = taken.Addr().String()
	if err := demo.Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), c.PG) || !strings.Contains(err.Error(), "--pg") {
		t.Errorf("got %v", err)
	}
}
