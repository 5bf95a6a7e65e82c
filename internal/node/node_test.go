package node_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/ledger"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "start.al")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARefusedStartSaysWhyInOneLine(t *testing.T) {
	folder := t.TempDir()
	running := nodetest.Start(t, node.Config{Name: "running", Data: folder})
	// Each refusal must free the folder for the next.
	shared := t.TempDir()
	for want, config := range map[string]node.Config{
		"in use by another node":    {Data: folder},
		"another address with --pg": {PG: running.PG},
		"with --http":               {HTTP: running.HTTP},
		"with --peer":               {Peer: running.Peer},
		"holds no secret":           {SecretFile: script(t, "\n")},
		"--admin-password":          {AdminPassword: "p", AdminPasswordFile: "p"},
		`no role "cook"`:            {Roles: []ledger.Role{"cook"}},
		"needs the operator role":   {Roles: []ledger.Role{ledger.Query}, Cluster: "a"},
		"--store":                   {Store: "mysql"},
		"start.al, line 2":          {Script: script(t, "select 1\npartition everything")},
		"inside a transaction":      {Script: script(t, "begin")},
	} {
		if config.Data == "" {
			config.Data = shared
		}
		n, err := node.Start(t.Context(), config)
		if err == nil {
			t.Errorf("started where %q was expected; stopping gave %v", want, n.Stop())
		} else if text := err.Error(); !strings.Contains(text, want) || strings.Contains(text, "\n") {
			t.Errorf("got %q, want one line with %q", text, want)
		}
	}
}

func TestARestartKeepsRowsAndRunsTheScriptAgain(t *testing.T) {
	config := node.Config{Name: "site", Data: t.TempDir(), Script: script(t, `
		# one row for each start
		<create table starts
			(at timestamptz)>
		partition postgres starts using at by day
		insert into starts values (now())`)}
	if err := nodetest.Start(t, config).Stop(); err != nil {
		t.Fatal(err)
	}
	n := nodetest.Start(t, config)
	results, err := pgtest.Connect(t, nodetest.URL(n, "postgres")).Exec(t.Context(), "select from starts").ReadAll()
	if err != nil || len(results[0].Rows) != 2 {
		t.Errorf("got %v and %v, want two rows", results, err)
	}

	defer http.DefaultClient.CloseIdleConnections()
	reply, err := http.Get("http://" + n.HTTP + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	if err := reply.Body.Close(); err != nil || reply.StatusCode != http.StatusOK {
		t.Errorf("/healthz gives %s and %v", reply.Status, err)
	}
}
