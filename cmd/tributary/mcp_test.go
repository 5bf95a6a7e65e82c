package main

import (
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/process"
)

func TestMCPRelaysWhileTheNodeComesAndGoes(t *testing.T) {
	config := node.Config{Name: "locked", Data: t.TempDir(), HTTP: process.FreeAddress(t), AdminPassword: "right"}
	connect := func(version string, flags ...string) (*sdk.ClientSession, *strings.Builder) {
		command, log := program(t, []string{"TRIBUTARY_PASSWORD=right"}, append([]string{"mcp", "--http", config.HTTP}, flags...)...), new(strings.Builder)
		command.Stderr = log
		session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).
			Connect(t.Context(), &sdk.CommandTransport{Command: command}, &sdk.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatal(err)
		}
		return session, log
	}
	ask := func(session *sdk.ClientSession, sql string, fails bool, want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "run_sql", Arguments: map[string]string{"sql": sql}})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; result.IsError != fails || !strings.Contains(text, want) {
			t.Errorf("%s gives %s, want %s", sql, text, want)
		}
	}
	const away = "cannot reach the node at "
	session, log := connect("")
	ask(session, "select 1", true, away)
	for range 2 {
		n := nodetest.Start(t, config)
		ask(session, "select current_user, 9007199254740993, null", false, `[["admin","9007199254740993",null]]`)
		ask(session, "drop database postgres", true, "25006")
		if err := n.Stop(); err != nil {
			t.Fatal(err)
		}
		ask(session, "select 1", true, away)
	}

	config.AdminPassword = "changed"
	n := nodetest.Start(t, config)
	const refusal = `password authentication failed for user "admin"`
	ask(session, "select 1", true, refusal)
	if err := session.Close(); err != nil || !strings.Contains(log.String(), away) {
		t.Errorf("the relay ended with %v, and logged %q", err, log)
	}
	if output, err := program(t, []string{"TRIBUTARY_PASSWORD=right"}, "mcp", "--http", n.HTTP).CombinedOutput(); err == nil || !strings.Contains(string(output), refusal) {
		t.Errorf("a wrong password gives %v: %s", err, output)
	}

	session, log = connect("2025-06-18", "--password", "changed", "--ca-file", filepath.Join(config.Data, "tls", "ca.pem"))
	ask(session, "select 1", false, `[["1"]]`)
	if err := session.Close(); err != nil || log.Len() > 0 {
		t.Errorf("the relay ended with %v, and logged %q", err, log)
	}
}
