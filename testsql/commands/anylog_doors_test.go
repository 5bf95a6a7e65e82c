package commands

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/ledger"
)

// door sends a command to one node. The reply is what a user would read: notices, and then rows or the error.
type door func(text string) (reply, sqlstate string)

const doorTimeout = 2 * time.Minute

// psqlDoor types at a psql that stays open, so each command passes through psql's own reading of quotes and semicolons.
func psqlDoor(t *testing.T, s *site) door {
	if _, err := exec.LookPath("psql"); err != nil {
		pgtest.Missing(t, "psql (Debian: postgresql-client)")
	}
	ctx, cancel := context.WithTimeout(t.Context(), doorTimeout)
	cmd := exec.CommandContext(ctx, "psql", "--no-psqlrc", "--no-align", "--field-separator", " | ", nodetest.URL(s.Node, ledger.DefaultDatabase))
	t.Cleanup(func() {
		cancel()
		_ = cmd.Wait()
	})
	keys, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	screen := bufio.NewReader(output)
	return func(text string) (reply, sqlstate string) {
		const end = "end-of-reply "
		_, err := fmt.Fprintf(keys, "%s;\n\\echo %s:SQLSTATE\n", text, end)
		for err == nil {
			var line string
			line, err = screen.ReadString('\n')
			if sqlstate, ended := strings.CutPrefix(line, end); ended {
				return reply, strings.TrimSpace(sqlstate)
			}
			reply += line
		}
		t.Fatalf("psql ended at %s: %v\n%s", text, err, reply)
		return "", ""
	}
}

// restDoor sends a command in a header, or in the body if it has several lines.
func restDoor(t *testing.T, s *site) door {
	web := http.Client{Timeout: doorTimeout}
	return func(text string) (reply, sqlstate string) {
		var body []byte
		header := http.Header{"Command": {text}}
		if strings.Contains(text, "\n") {
			body, _ = json.Marshal(map[string]string{"command": text})
			header = http.Header{}
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+s.HTTP, strings.NewReader(string(body)))
		request.Header, request.Close = header, true
		response, err := web.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		if body, err = io.ReadAll(response.Body); err != nil {
			t.Fatal(err)
		}
		if response.StatusCode == http.StatusOK {
			return strings.Join(append(response.Header.Values("Tributary-Notice"), string(body)), "\n"), succeeded
		}
		var failure struct {
			Text                   string `json:"err_text"`
			SQLState, Detail, Hint string
		}
		if err := json.Unmarshal(body, &failure); err != nil {
			t.Fatalf("%s gives %s: %s", text, response.Status, body)
		}
		return failure.Text + "\n" + failure.Detail + "\n" + failure.Hint, failure.SQLState
	}
}
