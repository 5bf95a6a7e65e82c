package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/login"
	"tributary/internal/ceiling"
	"tributary/ledger"
)

// fixture is a door with commands that behave in each way that one can.
type fixture struct {
	*Door
	*httptest.Server
	t *testing.T
	// waiting and cancelled hear from the command "wait".
	waiting, cancelled chan struct{}
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, Door: NewDoor(func(context.Context) bool { return true }), waiting: make(chan struct{}, 1), cancelled: make(chan struct{}, 1)}
	f.Server = httptest.NewServer(f.Door)
	t.Cleanup(f.Server.Close)
	t.Cleanup(f.Door.Close)
	if status, _, _ := f.send("GET", "", "command", "help"); status != http.StatusServiceUnavailable {
		t.Errorf("a door that is not open answers %d", status)
	}
	r := command.NewRegistry(func(string) (string, bool) { return "", false }, func() *ledger.View { return nil }, slog.New(slog.DiscardHandler))
	add := func(name string, read func(*command.Args) command.Call) {
		r.Add("Test", &command.Command{Name: name, Usage: name, Read: read})
	}
	add("run client", func(a *command.Args) command.Call {
		rest := a.Rest("a command")
		return command.Cell("text", command.PlainText, func(context.Context) (string, error) { return rest, nil })
	})
	add("change", func(a *command.Args) command.Call {
		return command.Act(func(context.Context) (string, error) { a.Caller.Notify("two\nlines"); return "done", nil })
	})
	add("panic", func(*command.Args) command.Call { panic("on purpose") })
	add("wait", func(*command.Args) command.Call {
		return command.Act(func(ctx context.Context) (string, error) {
			f.waiting <- struct{}{}
			<-ctx.Done()
			f.cancelled <- struct{}{}
			return "", ctx.Err()
		})
	})
	add("count", func(a *command.Args) command.Call {
		options := a.Where()
		last, fails, n := options.Int("to", 0, 0, 1<<30), options.Bool("fail", false), 0
		return command.Call{Columns: []types.Field{{Name: "n", Type: types.Int8}}, Run: func(context.Context) (rows.Reader, error) {
			return rows.Func(func() ([]rows.Row, error) {
				if n++; n <= last {
					return []rows.Row{{types.NewInt(int64(n))}}, nil
				}
				if fails {
					return nil, pgerr.New(pgerr.ConnectionFailure, "lost")
				}
				a.Caller.Notify("counted")
				return nil, io.EOF
			}, nil), nil
		}}
	})
	f.Open(Service{Commands: r, IsAdmin: access.User.IsBuiltIn, Gate: login.NewGate(login.Config{})})
	return f
}

func (f *fixture) request(ctx context.Context, method, body string, headers ...string) (*http.Response, error) {
	request, _ := http.NewRequestWithContext(ctx, method, f.URL, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	return f.Client().Do(request)
}

func (f *fixture) send(method, body string, headers ...string) (status int, header http.Header, text string) {
	response, err := f.request(f.t.Context(), method, body, headers...)
	if err != nil {
		f.t.Error(err)
		return 0, nil, ""
	}
	defer response.Body.Close()
	all, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil, err.Error()
	}
	for name, values := range response.Trailer {
		response.Header["Late-"+name] = values
	}
	return response.StatusCode, response.Header, string(all)
}

func TestRequests(t *testing.T) {
	f := newFixture(t)
	type list = []string
	for _, c := range []struct {
		method, body string
		headers      list
		status       int
		text, header string
	}{
		{"GET", "", nil, 200, "curl -H 'command: help'", "Content-Type: text/html; charset=utf-8"},
		{"GET", "", list{"command", "count where to = 2"}, 200, " n\n---\n 1\n 2\n", "Tributary-Notice: counted"},
		{"GET", "", list{"command", "count where to = 2", "Accept", "application/json, text/plain, */*"}, 200, `[{"n":1},{"n":2}]`, "Content-Type: application/json"},
		{"GET", "", list{"command", "count", "Accept", "application/json"}, 200, "[]\n", ""},
		{"GET", "", list{"command", "count", "Accept", "application/json;q=0.5, text/plain"}, 200, " n\n", ""},
		{"GET", "", list{"command", "count where to = 20000"}, 200, " 20000\n", "Late-Tributary-Notice: counted"},
		{"GET", "", list{"command", "count where to = 2 and fail = true"}, 503, `{"err_code":503,"err_text":"lost","sqlstate":"08006"}`, "Content-Type: application/json"},
		{"GET", "", list{"command", "count where to = 20000 and fail = true"}, 0, "unexpected EOF", ""},
		{"GET", "", list{"command", "change"}, 405, "Send it with POST", "Allow: POST"},
		{"POST", "", list{"command", "change"}, 200, "done", "Tributary-Notice: two lines"},
		{"POST", `{"command": "<a\nb>", "destination": "network", "AnyLog-Agent": "x"}`, nil, 200, "() a\nb", ""},
		{"GET", "", list{"command", "a", "destination", "b, c"}, 200, "(b, c) a", ""},
		{"GET", "", list{"command", "chnage"}, 400, "change", ""},
		{"GET", "", list{"command", "count where to = !n"}, 404, "!n", ""},
		{"GET", "", list{"command", "count \xff"}, 400, "22021", ""},
		{"GET", "", list{"command", "panic"}, 500, "XX000", ""},
		{"POST", "", nil, 400, "no command", ""},
		{"GET", "", list{"Accept", "text/html,application/xml;q=0.9,*/*;q=0.8"}, 200, "<html", ""},
		{"GET", "", list{"Accept", "application/json"}, 400, "no command", ""},
		{"GET", "", list{"User-Agent", "AnyLog/1.23"}, 400, "no command", ""},
		{"GET", "", list{"AnyLog-Agent", "AnyLog/1.23"}, 400, "no command", ""},
		{"GET", "", list{"destination", "network"}, 400, "no command", ""},
		{"GET", "", list{"command", ""}, 400, "no command", ""},
		{"GET", "{}", nil, 400, "no command", ""},
		{"POST", `{"comand": "help"}`, nil, 400, "unknown key", ""},
		{"POST", `{"command": "help"} x`, nil, 400, "not a JSON object", ""},
		{"POST", `{"command": "help"}`, list{"command", "help"}, 400, "more than once", ""},
		{"POST", strings.Repeat(" ", ceiling.CommandBodyBytes+1), nil, 413, "54000", ""},
		{"DELETE", "", nil, 405, "err_text", "Allow: GET, HEAD, POST, PUT"},
		{"POST", `{"command": "change"}`, list{"Origin", "http://other.test"}, 403, "another origin", ""},
		{"GET", "", list{"command", "help", "Origin", "http://other.test"}, 403, "another origin", ""},
		{"GET", "", list{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "no-cors"}, 403, "another origin", ""},
		{"GET", "", list{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}, 200, "curl", ""},
		{"POST", "", list{"command", "change", "Host", "localhost:80", "Origin", "http://localhost:80"}, 200, "done", ""},
		{"GET", "", list{"command", "help", "Host", "other.test:80"}, 403, "other.test", ""},
	} {
		status, header, text := f.send(c.method, c.body, c.headers...)
		name, value, _ := strings.Cut(c.header, ": ")
		if status != c.status || !strings.Contains(text, c.text) || header.Get(name) != value {
			t.Errorf("%s %q %.50q gives %d %v %.200q", c.method, c.headers, c.body, status, header, text)
		}
	}
}

func TestACutReplyIsAnErrorInHTTP10(t *testing.T) {
	conn, err := net.Dial("tcp", newFixture(t).Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, "GET / HTTP/1.0\r\ncommand: count where to = 20000 and fail = true\r\n\r\n")
	if _, err := io.Copy(io.Discard, conn); err == nil {
		t.Error("the reply ended as a whole one does")
	}
}

func TestALostClientCancelsItsCommand(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-f.waiting; cancel() }()
	if response, err := f.request(ctx, "POST", `{"command": "wait"}`); !errors.Is(err, context.Canceled) {
		t.Fatal(err, response.Body.Close())
	}
	<-f.cancelled
}

func TestClosingEndsCommandsAndStalledReplies(t *testing.T) {
	f := newFixture(t)
	unread, err := f.request(t.Context(), "GET", "", "command", "count where to = 1000000000")
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Body.Close()
	go func() { <-f.waiting; f.Door.Close() }()
	if status, _, text := f.send("POST", "", "command", "wait"); status != 503 || !strings.Contains(text, "57P01") {
		t.Errorf("got %d %s", status, text)
	}
	f.Door.Close()
	if _, err := io.Copy(io.Discard, unread.Body); err == nil {
		t.Error("the reply ended as a whole one does")
	}
}
