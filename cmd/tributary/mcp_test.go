package main

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestMCPRelaysWhileTheNodeComesAndGoes(t *testing.T) {
	config := node.Config{Name: "locked", Data: t.TempDir(), HTTP: process.FreeAddress(t), AdminPassword: "right"}
	var command *exec.Cmd
	connect := func(version string, flags ...string) (*sdk.ClientSession, *strings.Builder) {
		command = program(t, []string{"TRIBUTARY_PASSWORD=right"}, append([]string{"mcp", "--http", config.HTTP}, flags...)...)
		log := new(strings.Builder)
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

	// A signal ends the relay, and with it a query that is under way.
	const sleep = "select pg_sleep(200)"
	watcher := client.Connect(t, "postgres://admin:changed@"+n.PG+"/postgres")
	await := func(state string) {
		process.Await(t, "the query is "+state, func() bool {
			return len(watcher.Must("select 1 from tributary.queries where query = '"+sleep+"' and state = '"+state+"'").Lines(true)) == 1
		})
	}
	var call sync.WaitGroup
	call.Go(func() {
		_, _ = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "run_sql", Arguments: map[string]any{"sql": sleep, "timeout_seconds": 300}})
	})
	await("running")
	if err := command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	await("failed")
	call.Wait()
	if err := session.Close(); err != nil || log.Len() > 0 {
		t.Errorf("the relay ended with %v, and logged %q", err, log)
	}
}

func TestMCPGoesOnAfterALineThatIsNotJSON(t *testing.T) {
	t.Parallel()
	command := program(t, nil, "mcp", "--http", process.FreeAddress(t))
	input, _ := command.StdinPipe()
	output, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(input, "hello\n\n{\"jsonrpc\":\n"+`{"jsonrpc":"2.0","id":7,"method":"ping"} `+"\r\n")
	replies := bufio.NewScanner(output)
	for _, want := range []string{`"code":-32700`, `"code":-32700`, `"id":7,"result"`} {
		if replies.Scan(); !strings.Contains(replies.Text(), want) {
			t.Errorf("the reply is %q, want %s", replies.Text(), want)
		}
	}
	_ = input.Close()
	if err := command.Wait(); err != nil {
		t.Errorf("the relay ended with %v", err)
	}
}
