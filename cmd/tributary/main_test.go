package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// asProgram makes the test binary run as tributary.
const asProgram = "RUN_AS_TRIBUTARY"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		os.Exit(m.Run())
	}
	main()
}

func program(t *testing.T, environment []string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(environment, asProgram+"=1")
	return cmd
}

func TestServeTakesItsSettingsInOrderAndStopsOnASignal(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "node.env")
	lines := "TRIBUTARY_NAME=file\nTRIBUTARY_ROLE=master\nTRIBUTARY_DATA='" + folder + "'\n" +
		"TRIBUTARY_PG=127.0.0.1:0\nTRIBUTARY_HTTP=127.0.0.1:0\nTRIBUTARY_PEER=127.0.0.1:0\n"
	if err := os.WriteFile(file, []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := program(t, []string{"TRIBUTARY_NAME=environment", "TRIBUTARY_ROLE=publisher"}, "serve", "--env-file", file, "--role", "query,operator")
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	scanner := bufio.NewScanner(log)
	for scanner.Scan() && !strings.Contains(scanner.Text(), "msg=serving") {
		t.Log(scanner.Text())
	}
	if line := scanner.Text(); !strings.Contains(line, "node=environment") || !strings.Contains(line, "[query operator]") {
		t.Errorf("the node started with %q", line)
	}

	output, err := program(t, nil, "serve", "--env-file", file).CombinedOutput()
	if want := "tributary: error: the data folder " + folder + " is in use by another node: stop that one, or choose another folder with --data\n"; err == nil || string(output) != want {
		t.Errorf("a second node gave %q and %v", output, err)
	}

	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	rest, _ := io.ReadAll(log)
	if err := cmd.Wait(); err != nil {
		t.Errorf("the node stopped with %v:\n%s", err, rest)
	}
}
