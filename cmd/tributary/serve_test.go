package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"log"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/grpclog"
)

const anyPort = "127.0.0.1:0"

// serving is the arguments for a node on free ports. Later flags override them.
func serving(folder string, flags ...string) []string {
	return append([]string{"serve", "--name", "one", "--data", folder, "--pg", anyPort, "--http", anyPort, "--peer", anyPort}, flags...)
}

// logLine has the keys that the tests look at.
type logLine struct{ Time, Level, Msg, Node, PG, HTTP, Peer, Took, Error string }

func parseLine(t *testing.T, text string) (line logLine) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &line); err != nil || line.Time == "" || line.Level == "" || line.Msg == "" {
		t.Errorf("%q is no line of a JSON log: %v", text, err)
	}
	return line
}

func TestARefusedStartIsOneLineAndAJSONLogIsAllJSON(t *testing.T) {
	const password, secret = "the-admin-password", "the-secret-of-the-network"
	folder := t.TempDir()
	running := program(t, nil, serving(folder, "--log-format", "json", "--log-level", "debug", "--admin-password", password, "--secret", secret)...)
	stderr, err := running.StderrPipe()
	if err == nil {
		err = running.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var at logLine
	lines := bufio.NewScanner(stderr)
	for at.Msg != "serving" && lines.Scan() {
		at = parseLine(t, lines.Text())
	}

	// The running node stands in for a store, as it asks for a password in PostgreSQL's way.
	refusesToStart(t, at, folder)

	if err := running.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	var all string
	for lines.Scan() {
		if all, at = all+lines.Text()+"\n", parseLine(t, lines.Text()); at.Node != "one" {
			t.Errorf("%s does not name the node", lines.Text())
		}
	}
	if err := running.Wait(); err != nil || at.Msg != "stopped" || !strings.HasSuffix(at.Took, "s") {
		t.Errorf("the node ends with %v and %+v", err, at)
	}
	if !strings.Contains(all, "login failed") || strings.Contains(all, password) || strings.Contains(all, secret) || strings.Contains(all, "hunter2") {
		t.Errorf("the log lacks a line, or has a secret:\n%s", all)
	}
}

func refusesToStart(t *testing.T, running logLine, locked string) {
	udp, err := net.ListenPacket("udp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	folder := t.TempDir()
	for _, c := range []struct{ flag, value, want string }{
		{"--pg", running.PG, "is in use (TCP): stop the program that has it, or choose another address with --pg"},
		{"--http", running.HTTP, "another address with --http"},
		{"--peer", running.Peer, "another address with --peer"},
		{"--peer", udp.LocalAddr().String(), "another address with --peer"},
		{"--pg", "32432", "give HOST:PORT"},
		{"--data", locked, "stop that one, or choose another folder with --data"},
		{"--data", filepath.Join(os.Args[0], "data"), "not a directory): choose another folder with --data"},
		{"--store", "postgres://admin:hunter2@" + running.PG, "correct the user and the password in --store"},
		{"--store", "postgres://admin:hunter2@" + closedPort(t), "connection refused: start that server, or correct --store"},
		{"--role", "cook", "give --role any of"},
		{"--log-level", "loud", "debug, info, warn and error"},
		{"--log-format", "xml", `"text","json"`},
		{"--memory-limit", "lots", "such as 500MB"},
		{"--drain-timeout", "-1s", "must not be negative"},
	} {
		output, err := program(t, nil, serving(folder, c.flag+"="+c.value)...).CombinedOutput()
		if text := string(output); err == nil || strings.Count(text, "\n") != 1 || !strings.Contains(text, c.want) || strings.Contains(text, "hunter2") {
			t.Errorf("%s %s gives %v and %q, want one line with %q", c.flag, c.value, err, text, c.want)
		}
	}
	output, err := program(t, nil, serving(locked, "--log-format", "json")...).CombinedOutput()
	if line := parseLine(t, string(output)); err == nil || line.Level != "ERROR" || !strings.Contains(line.Error, "--data") {
		t.Errorf("with a JSON log, a locked folder gives %v and %s", err, output)
	}
}

func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestLibrariesWriteToTheLog(t *testing.T) {
	defer log.SetOutput(log.Writer())
	defer slog.SetDefault(slog.Default())
	var written strings.Builder
	captureLibraries(logging{LogFormat: "json"}.logger(&written))
	log.Print("first\nline")
	grpclog.Error("second")
	slog.Warn("failed", "error", errors.Join(errors.New("third"), errors.New("line")))
	lines := strings.Split(strings.TrimSpace(written.String()), "\n")
	if len(lines) != 3 || parseLine(t, lines[0]).Msg != "first\nline" || !strings.HasSuffix(parseLine(t, lines[1]).Error, "second") || parseLine(t, lines[2]).Error != "third\nline" {
		t.Errorf("the log is\n%s", &written)
	}
}

func TestAFolderThatIsNotTheUsersIsRefusedInOneLine(t *testing.T) {
	folder := t.TempDir()
	if err := os.Chmod(folder, 0o500); err != nil {
		t.Fatal(err)
	}
	cmd := program(t, nil, serving(folder)...)
	// Root may write anywhere. Another user cannot reach the test's binary by its path.
	if os.Geteuid() == 0 {
		const nobody = 65534
		cmd.Path, cmd.SysProcAttr = "/proc/self/exe", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := cmd.CombinedOutput()
	if text := string(output); err == nil || strings.Count(text, "\n") != 1 || !strings.Contains(text, "permission denied): give it and its files to user") {
		t.Errorf("got %v and %q", err, text)
	}
}
