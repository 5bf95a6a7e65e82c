// Package mqtttest runs mosquitto for a test, on loopback, and publishes to it.
package mqtttest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tributary/internal/waittest"
)

const patience = 30 * time.Second

// Broker is a mosquitto that keeps its sessions across Stop and Start, and queues without limit.
type Broker struct {
	Port int

	t       testing.TB
	dir     string
	process *exec.Cmd
}

// Start runs a broker until the test ends. The settings are more lines of its configuration, after its listener.
func Start(t testing.TB, settings ...string) *Broker {
	t.Helper()
	me, err := user.Current()
	check(t, err)
	b := &Broker{t: t, dir: t.TempDir(), Port: freePort(t)}
	lines := append([]string{"user " + me.Username, "persistence true", "persistence_location " + b.dir + "/", "max_queued_messages 100000000",
		"log_type error", "log_timestamp false", "max_inflight_messages 1000", "set_tcp_nodelay true", fmt.Sprintf("listener %d 127.0.0.1", b.Port), "allow_anonymous true"}, settings...)
	check(t, os.WriteFile(filepath.Join(b.dir, "mosquitto.conf"), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	t.Cleanup(b.Stop)
	b.Start()
	return b
}

// Passwords gives the settings for a broker that admits only this user.
func Passwords(t testing.TB, name, password string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "passwords")
	check(t, exec.Command(program(t, "mosquitto_passwd"), "-b", "-c", path, name, password).Run())
	return "allow_anonymous false\npassword_file " + path
}

// Address is the broker's host and port.
func (b *Broker) Address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(b.Port)) }

// Start runs a stopped broker again, and returns once it listens.
func (b *Broker) Start() {
	b.t.Helper()
	process := exec.Command(program(b.t, "mosquitto"), "-c", filepath.Join(b.dir, "mosquitto.conf"))
	process.Stderr = b.t.Output()
	check(b.t, process.Start())
	b.process = process
	waittest.Succeeds(b.t, patience, "mosquitto listens", func() error {
		socket, err := net.Dial("tcp", b.Address())
		if err == nil {
			check(b.t, socket.Close())
		}
		return err
	})
}

// Stop lets the broker save its sessions and end.
func (b *Broker) Stop() {
	if b.process != nil {
		_ = b.process.Process.Signal(syscall.SIGTERM)
		_ = b.process.Wait() // one that is stopped as it starts dies of the signal
		b.process = nil
	}
}

// Forget removes what a stopped broker has saved.
func (b *Broker) Forget() { check(b.t, os.Remove(filepath.Join(b.dir, "mosquitto.db"))) }

func program(t testing.TB, name string) string {
	t.Helper()
	for _, place := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(place); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing: install the package mosquitto", name)
	}
	t.Skipf("%s is missing: install the package mosquitto", name)
	return ""
}

func freePort(t testing.TB) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
