package process

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"tributary/internal/waittest"
)

// patience bounds every wait for a node.
const patience = time.Minute

// Secret is what New gives each node, so that nodes talk as those of a real network do.
const Secret = "the secret of a test network"

// Node is a node's folder and ports, and its process while it runs. One goroutine uses it.
type Node struct {
	Name, Data     string
	PG, HTTP, Peer string
	// Flags go to tributary serve at each start, after those above.
	Flags []string
	// Secret is given in the environment. It is the same for all nodes unless a test changes it.
	Secret string

	t       testing.TB
	command *exec.Cmd
	// exited is closed once the process has been waited for.
	exited chan struct{}
}

// New describes a node without starting it. It is killed when the test ends.
func New(t testing.TB, name string, flags ...string) *Node {
	t.Helper()
	n := &Node{Name: name, Data: t.TempDir(), PG: FreeAddress(t), HTTP: FreeAddress(t), Peer: FreeAddress(t), Flags: flags, Secret: Secret, t: t}
	t.Cleanup(n.Kill)
	return n
}

// URL is how a client reaches a database through the node.
func (n *Node) URL(database string) string {
	return "postgres://admin@" + n.PG + "/" + database + "?sslmode=disable"
}

// Start returns once /healthz says that the node serves.
func (n *Node) Start() {
	n.t.Helper()
	args := []string{"serve", "--name", n.Name, "--data", n.Data, "--pg", n.PG, "--http", n.HTTP, "--peer", n.Peer, "--log-level", "warn"}
	command, exited := exec.Command(Program(n.t), append(args, n.Flags...)...), make(chan struct{})
	command.Env = append(os.Environ(), "TRIBUTARY_SECRET="+n.Secret)
	command.Stderr = n.t.Output()
	if err := command.Start(); err != nil {
		n.t.Fatal(err)
	}
	n.command, n.exited = command, exited
	go func() {
		defer close(exited)
		_ = command.Wait() // ProcessState says how it ended.
	}()
	Await(n.t, n.Name+" to serve", func() bool {
		select {
		case <-exited:
			n.t.Fatalf("%s ended as it started: %s", n.Name, command.ProcessState)
		default:
		}
		return n.Healthy()
	})
}

// Healthy reports whether /healthz succeeds.
func (n *Node) Healthy() bool {
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+n.HTTP+"/healthz", nil)
	if err != nil {
		n.t.Fatal(err)
	}
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
}

// Stop asks the node to end, and fails the test unless it does so cleanly.
func (n *Node) Stop() {
	n.t.Helper()
	n.Terminate()
	n.AwaitStop()
}

// Terminate asks the node to end, and does not wait.
func (n *Node) Terminate() { n.signal(syscall.SIGTERM) }

// AwaitStop fails the test unless the node ends cleanly.
func (n *Node) AwaitStop() {
	n.t.Helper()
	select {
	case <-n.exited:
	case <-time.After(patience):
		n.t.Fatalf("%s does not stop", n.Name)
	}
	if !n.command.ProcessState.Success() {
		n.t.Errorf("%s stopped with %s", n.Name, n.command.ProcessState)
	}
}

// Kill ends the process at once, as a crash would. It does nothing if there is none.
func (n *Node) Kill() {
	if n.command != nil {
		_ = n.command.Process.Kill() // It may have ended already.
		<-n.exited
	}
}

// PID identifies the process that Start last started.
func (n *Node) PID() int { return n.command.Process.Pid }

// Freeze suspends the process: its connections stay open, and nothing answers on them.
func (n *Node) Freeze() { n.signal(syscall.SIGSTOP) }

// Thaw undoes Freeze.
func (n *Node) Thaw() { n.signal(syscall.SIGCONT) }

func (n *Node) signal(signal syscall.Signal) {
	n.t.Helper()
	switch err := n.command.Process.Signal(signal); {
	case errors.Is(err, os.ErrProcessDone):
		<-n.exited
		n.t.Fatalf("%s has ended: %s", n.Name, n.command.ProcessState)
	case err != nil:
		n.t.Fatalf("%s: %v", n.Name, err)
	}
}

// Await fails the test unless the condition comes to hold.
func Await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	waittest.Until(t, patience, what, holds)
}
