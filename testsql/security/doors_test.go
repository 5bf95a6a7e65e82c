package security

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/gateway/shell"
	"tributary/testsql/client"
)

// outcome is a reply, or an error's code and message.
type outcome struct {
	code pgerr.Code
	text string
}

const (
	done      pgerr.Code = ""
	denied    pgerr.Code = "42501"
	loggedOut pgerr.Code = "28P01"
)

func answered(a client.Answer) outcome {
	if a.Err != nil {
		return outcome{pgerr.Code(a.Err.Code), a.Err.Message}
	}
	return outcome{done, strings.Join(a.Lines(true), "\n")}
}

// door is a way to have a command run.
type door struct {
	name string
	send func(p *plant, u user, text string) outcome
}

var (
	simple = door{"simple protocol", func(p *plant, u user, text string) outcome {
		return p.wire(u, func(c *client.Conn) client.Answer { return c.Simple(text) })
	}}
	extended = door{"extended protocol", func(p *plant, u user, text string) outcome {
		return p.wire(u, func(c *client.Conn) client.Answer { return c.Extended(text, nil, false) })
	}}
	restGet = door{"GET", func(p *plant, u user, text string) outcome {
		return p.http(u, http.MethodGet, "/", "", "command", text)
	}}
	restPost = door{"POST", func(p *plant, u user, text string) outcome {
		body, err := json.Marshal(map[string]string{"command": text})
		p.check(err)
		return p.http(u, http.MethodPost, "/", string(body))
	}}
	runClient = door{"run client", func(p *plant, u user, text string) outcome { return simple.send(p, u, "run client (site) "+text) }}
	scheduled = door{"schedule", func(p *plant, u user, text string) outcome {
		if u == anonymous {
			return simple.send(p, u, "schedule time = 1 day task "+text)
		}
		return simple.send(p, admin, fmt.Sprintf("task run where name = %q", taskName(u, text)))
	}}
	// Only a superuser can start a script, so the script's first line takes that away.
	scripted = door{"script", func(p *plant, u user, text string) outcome {
		if u == reader || u == writer {
			p.admin.Must(fmt.Sprintf("alter user %s superuser", u))
			text = fmt.Sprintf("alter user %s nosuperuser\n%s", u, text)
		}
		path := filepath.Join(p.siteConfig.Data, "script.al")
		p.check(os.WriteFile(path, []byte(text), 0o600))
		return simple.send(p, u, fmt.Sprintf("process %q", path))
	}}
	inConsole = door{"console", (*plant).console}
	inShell   = door{"shell", (*plant).shell}
)

// wire has the anonymous user try to log in, once for all.
func (p *plant) wire(u user, ask func(*client.Conn) client.Answer) outcome {
	if u != anonymous {
		return answered(ask(p.conn(u)))
	}
	if p.shutOut == nil {
		conn, err := pgconn.Connect(p.t.Context(), address(p.hub, u, "plant"))
		if err == nil {
			_ = conn.Close(p.t.Context())
		}
		refusal, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			p.t.Fatalf("a login with no password gives %v", err)
		}
		p.shutOut = refusal
	}
	return answered(client.Answer{Err: p.shutOut})
}

// http takes the names and values of headers, and checks that a refusal's status goes with its code.
func (p *plant) http(u user, method, path, body string, headers ...string) outcome {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, "http://"+p.hub.HTTP+path, strings.NewReader(body))
	p.check(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if u != anonymous {
		request.SetBasicAuth(string(u), u.password())
	}
	reply, err := http.DefaultClient.Do(request)
	p.check(err)
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	p.check(err)
	if reply.StatusCode == http.StatusOK || reply.StatusCode == http.StatusAccepted || reply.StatusCode == http.StatusUnprocessableEntity {
		return outcome{done, string(text)}
	}
	var failure struct {
		Code pgerr.Code `json:"sqlstate"`
	}
	p.check(json.Unmarshal(text, &failure))
	if (reply.StatusCode == http.StatusForbidden) != (failure.Code == denied) || (reply.StatusCode == http.StatusUnauthorized) != (failure.Code == loggedOut) {
		p.t.Errorf("%s has the status %d", text, reply.StatusCode)
	}
	return outcome{failure.Code, string(text)}
}

func (p *plant) put(u user, database, table, body string, headers ...string) outcome {
	p.t.Helper()
	return p.http(u, http.MethodPut, "/", body, append(headers, "dbms", database, "table", table)...)
}

func (p *plant) post(u user, topic, body string) outcome {
	p.t.Helper()
	return p.http(u, http.MethodPost, "/", body, "command", "data", "topic", topic)
}

const shellVariable = "TEST_SHELL_ADDRESS"

// The shell takes its process's streams and signals, so the test binary runs again as one.
func init() {
	if address := os.Getenv(shellVariable); address != "" {
		if err := shell.Run(context.Background(), shell.Config{Address: address, Commands: os.Args[1:]}); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// shell tells a refusal by its words, as the shell prints no code.
func (p *plant) shell(u user, text string) outcome {
	process := exec.CommandContext(p.t.Context(), os.Args[0], text)
	process.Env = []string{shellVariable + "=" + address(p.hub, u, "plant")}
	printed, err := process.CombinedOutput()
	switch out := string(printed); {
	case err == nil:
		return outcome{done, out}
	case strings.Contains(out, "permission denied"):
		return outcome{denied, out}
	case strings.Contains(out, "password"):
		return outcome{loggedOut, out}
	default:
		return outcome{pgerr.InternalError, out}
	}
}
