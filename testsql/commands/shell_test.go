package commands

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/gateway/shell"
	"tributary/internal/node"
)

// The shell takes its process's terminal and signals, so the test binary runs again as one.
func init() {
	address := os.Getenv("TEST_SHELL_ADDRESS")
	if address == "" {
		return
	}
	err := shell.Run(context.Background(), shell.Config{Address: address, History: os.Getenv("TEST_SHELL_HISTORY"), Commands: os.Args[1:]})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func shellProcess(t *testing.T, address, history string, commands ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], commands...)
	cmd.Env = []string{"TERM=xterm", "PGSSLMODE=disable", "TEST_SHELL_ADDRESS=" + address, "TEST_SHELL_HISTORY=" + history}
	return cmd
}

func TestShellWithoutATerminal(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "alone"})
	cmd := shellProcess(t, s.PG, "")
	cmd.Stdin = strings.NewReader(`# a script
<site = {"a":
  [1, ";"]}>
get !site
create table t (n int,
  name text); copy t from stdin;
1	温度
\.
table t;
copy t to stdout;
select 1,
  nmae from t;
drop table t;
`)
	out, err := cmd.CombinedOutput()
	want := `{
  "a": [
    1,
    ";"
  ]
}
CREATE TABLE
COPY 1
 n | name
---+------
 1 | 温度
(1 row)
1	温度
ERROR:  column "nmae" does not exist
LINE 2:   nmae from t;
          ^
`
	if err == nil || !strings.Contains(string(out), want) {
		t.Errorf("got %v and\n%s\nwant a failure and\n%s", err, out, want)
	}
	if out, err = shellProcess(t, s.PG, "", "get !node_name", "delete from t").CombinedOutput(); err != nil || string(out) != "alone\nDELETE 1\n" {
		t.Errorf("got %v and %q", err, out)
	}
}

type shellTerminal struct {
	*os.File
	t   *testing.T
	cmd *exec.Cmd
}

func openShell(t *testing.T, address, history string) shellTerminal {
	cmd := shellProcess(t, address, history)
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Wait()
		_ = file.Close()
	})
	return shellTerminal{file, t, cmd}
}

// press types some keys, and reads until each of the texts has appeared in turn.
func (s shellTerminal) press(keys string, texts ...string) {
	s.t.Helper()
	if _, err := s.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
	var seen []byte
	for _, text := range texts {
		for next := []byte{0}; !bytes.HasSuffix(seen, []byte(text)); seen = append(seen, next[0]) {
			if _, err := io.ReadFull(s, next); err != nil {
				s.t.Fatalf("after %q the shell printed %q and no %q: %v", keys, seen, text, err)
			}
		}
	}
}

func TestShellAtATerminal(t *testing.T) {
	t.Parallel()
	s := startSite(t, node.Config{Name: "alone"})
	s.Must(`create table readings (temperature int, "Odd Name" text)`)
	s.Must("create database plant")
	history := filepath.Join(t.TempDir(), "history")
	user := openShell(t, s.PG, history)
	user.press("", "postgres=> ")
	for typed, completed := range map[string]string{
		"blockch":                           "blockchain ",
		"get dict":                          "get dictionary ",
		"help blockchain ins":               "blockchain insert ",
		"blockchain insert where pol":       "where policy ",
		"connect dbms pla":                  "dbms plant ",
		"partition postgres rea":            "postgres readings ",
		"select * from rea":                 "from readings ",
		"select * from readings where temp": "where temperature ",
		`select r."Od`:                      `r."Odd Name" `,
		`\c pla`:                            `\c plant `,
	} {
		// Control-U clears the line.
		user.press(typed+"\t\x15", completed)
	}
	user.press("select 6 *\r", "\npostgres-> ")
	user.press("7 as n;\r", " 42\r\n(1 row)", "postgres=> ")
	user.press("\x1b[A\r", " 42\r\n(1 row)", "postgres=> ")
	user.press("get dictonary\r", "ERROR:", "HINT:", "get dictionary", "postgres=> ")
	user.press("set db_password = hunter2\r", "NOTICE:", "postgres=> ")
	user.press("select 'dropped\r", "\npostgres-> ")
	user.press("x", "x")
	user.press("\x03", "\npostgres=> ")
	user.press("begin;\r", "postgres=*> ")
	user.press("select pg_sleep(600);\r")
	for deadline := time.Now().Add(20 * time.Second); s.cell("select count(*) from pg_stat_activity where state = 'active' and query like 'select pg_sleep%'") == "0"; {
		if time.Now().After(deadline) {
			t.Fatal("the statement never ran")
		}
	}
	user.press("\x03", "canceling statement", "postgres=!> ")
	user.press("\\c absent\r", "does not exist", "postgres=!> ")
	user.press("\\c plant\r", "Connected", "plant=> ")
	user.press("exit\r")
	if err := user.cmd.Wait(); err != nil {
		t.Fatal(err)
	}

	kept, _ := os.ReadFile(history)
	if info, err := os.Stat(history); err != nil || info.Mode().Perm() != 0o600 || !strings.Contains(string(kept), "\nset db_password = ********\n") {
		t.Errorf("the history is %v, %v:\n%s", info, err, kept)
	}
	user = openShell(t, askingPassword(t, s.PG, "open sesame"), history)
	user.press("", "Password for admin: ")
	user.press("open sesame\n", "postgres=> ")
	user.press("select 6\x1b[A\r", " 42\r\n(1 row)")
}

// askingPassword stands before a node, and lets in one client at a time that has the password.
func askingPassword(t *testing.T, address, password string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(conn net.Conn) {
		defer conn.Close()
		backend := pgproto3.NewBackend(conn, conn)
		startup, err := backend.ReceiveStartupMessage()
		if err != nil {
			return
		}
		greeting, _ := startup.Encode(nil)
		backend.Send(&pgproto3.AuthenticationCleartextPassword{})
		_ = backend.Flush()
		answer, _ := backend.Receive()
		if given, ok := answer.(*pgproto3.PasswordMessage); !ok || given.Password != password {
			backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01", Message: "wrong password"})
			_ = backend.Flush()
		} else if server, err := net.Dial("tcp", address); err == nil {
			defer server.Close()
			go func() { _, _ = io.Copy(conn, server) }()
			_, _ = io.Copy(server, io.MultiReader(bytes.NewReader(greeting), conn))
		}
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
		}
	}()
	return listener.Addr().String()
}
