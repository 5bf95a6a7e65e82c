// Package browser drives a headless Chromium for tests, by the DevTools protocol over a pipe.
// It needs only a dozen of the protocol's calls, so it does without a library, and opens no debugging port.
package browser

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds each wait.
const patience = 30 * time.Second

// Browser is one process. One goroutine at a time may use it and its tabs.
type Browser struct {
	t        testing.TB
	commands io.Writer
	replies  chan message
	calls    int

	mu     sync.Mutex
	events map[string][]message
}

// message is a call's reply, or else an event.
type message struct {
	ID                    int
	Method, SessionID     string
	Params, Result, Error json.RawMessage
}

// object is a call's parameters.
type object = map[string]any

// Start runs a browser until the test ends. It resolves no name, so that it reaches only loopback.
func Start(t testing.TB) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		stop := t.Skip
		if os.Getenv("CI") == "true" {
			stop = t.Fatal
		}
		stop("chromium is missing: install the package chromium")
	}
	b := &Browser{t: t, replies: make(chan message, 1), events: map[string][]message{}}
	folder := t.TempDir()
	process := exec.Command(path, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--no-startup-window", "--remote-debugging-pipe", "--user-data-dir="+folder)
	if os.Geteuid() == 0 {
		process.Args = append(process.Args, "--no-sandbox")
	}
	theirInput, commands, err := os.Pipe()
	b.check(err)
	output, theirOutput, err := os.Pipe()
	b.check(err)
	var printed bytes.Buffer
	b.commands, process.ExtraFiles, process.Stderr = commands, []*os.File{theirInput, theirOutput}, &printed
	process.SysProcAttr, process.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, patience
	b.check(process.Start())
	_, _ = theirInput.Close(), theirOutput.Close()
	go b.read(output)
	t.Cleanup(func() {
		// It quits when its pipe is closed, and its helpers have all gone once its standard error is.
		_ = commands.Close()
		stuck := time.AfterFunc(patience, func() { _ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) })
		defer stuck.Stop()
		if err := process.Wait(); err != nil && t.Failed() {
			t.Logf("chromium ended with %v:\n%s", err, &printed)
		}
		_ = output.Close()
	})
	return b
}

// read lasts until the browser's output ends.
func (b *Browser) read(output io.Reader) {
	defer close(b.replies)
	for reader := bufio.NewReader(output); ; {
		var m message
		text, err := reader.ReadBytes(0)
		if err != nil || json.Unmarshal(text[:len(text)-1], &m) != nil {
			return
		}
		if m.ID != 0 {
			b.replies <- m
			continue
		}
		b.mu.Lock()
		b.events[m.SessionID] = append(b.events[m.SessionID], m)
		b.mu.Unlock()
	}
}

func (b *Browser) send(session, method string, params object) message {
	b.t.Helper()
	b.calls++
	text, err := json.Marshal(object{"id": b.calls, "sessionId": session, "method": method, "params": params})
	b.check(err)
	_, err = b.commands.Write(append(text, 0))
	b.check(err)
	select {
	case reply, ok := <-b.replies:
		if ok {
			return reply
		}
	case <-time.After(patience):
	}
	b.t.Fatalf("chromium does not answer %s", method)
	return message{}
}

// ids are all that is read of most results.
type ids struct{ BrowserContextID, TargetID, SessionID string }

func (b *Browser) call(session, method string, params object) (result ids) {
	b.t.Helper()
	reply := b.send(session, method, params)
	if reply.Error != nil {
		b.t.Fatalf("%s: %s", method, reply.Error)
	}
	b.check(json.Unmarshal(reply.Result, &result))
	return result
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}
