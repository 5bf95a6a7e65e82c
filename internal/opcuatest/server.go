// Package opcuatest runs an OPC UA server for a test, on loopback. It is asyncua's, and shares no code with the node's client.
package opcuatest

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"
)

//go:embed server.py
var script string

// The server admits this user, and anonymous clients.
const User, Password = "operator", "open sesame"

// Server offers every mode and policy, gives five references a page, and has keys renewed several times a second.
// Its nodes are named by paths below the Objects folder.
type Server struct {
	URL string

	t   testing.TB
	mu  sync.Mutex
	in  io.Writer
	out *json.Decoder
}

// Value is what a variable holds.
type Value struct {
	// Type is OPC UA's name for it, such as Double, or empty for no value. A slice is an array, and a float may be given as text.
	Type  string
	Value any
	// Status is a code's name, and Good if it is empty.
	Status string
	// At is the source's time in RFC 3339. If it is empty that is now, unless the value is Untimed.
	At      string
	Untimed bool
}

// Double is a good value of this moment.
func Double(v float64) Value { return Value{Type: "Double", Value: v} }

// ID is the node id of a path, until Renumber.
func ID(path string) string { return "ns=2;s=" + path }

// Start runs a server until the test ends. That takes about a second, so let subtests share one.
func Start(t testing.TB) *Server {
	t.Helper()
	process := exec.Command(python(t), "-c", script)
	process.Stderr = t.Output()
	in, err := process.StdinPipe()
	out, err2 := process.StdoutPipe()
	if err := cmp.Or(err, err2, process.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait() // it dies of the signal
	})
	s := &Server{t: t, in: in, out: json.NewDecoder(out)}
	s.Up()
	return s
}

func python(t testing.TB) string {
	t.Helper()
	program := cmp.Or(os.Getenv("OPCUA_PYTHON"), "python3")
	if exec.Command(program, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('asyncua'))").Run() == nil {
		return program
	}
	const advice = "%s lacks asyncua: install asyncua 2.1 with pip or from conda-forge, and set OPCUA_PYTHON to its python"
	if os.Getenv("CI") == "true" {
		t.Fatalf(advice, program)
	}
	t.Skipf(advice, program)
	return ""
}

func ask[T any](s *Server, request ...any) (reply T) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := cmp.Or(json.NewEncoder(s.in).Encode(request), s.out.Decode(&reply)); err != nil {
		s.t.Fatalf("the OPC UA server fails at %v: %v", request, err)
	}
	return reply
}

// Add makes a variable, and the folders that it lacks.
func (s *Server) Add(path string, v Value) { s.AddNamed(path, "", v) }

// AddNamed makes a variable whose browse name is not the last part of its path.
func (s *Server) AddNamed(path, name string, v Value) { ask[any](s, "add", path, name, "variable", v) }

// AddProperty makes a property.
func (s *Server) AddProperty(path string, v Value) { ask[any](s, "add", path, "", "property", v) }

// Link gives a node one more parent.
func (s *Server) Link(parent, child string) { ask[any](s, "link", parent, child) }

// Set changes a variable. Subscribers hear of it if its value or its status is another.
func (s *Server) Set(path string, v Value) { ask[any](s, "set", path, v) }

// Down breaks every connection, and stops listening.
func (s *Server) Down() { ask[any](s, "down") }

// Up listens again, on the same port.
func (s *Server) Up() { s.URL = fmt.Sprint("opc.tcp://127.0.0.1:", ask[int](s, "up")) }

// Renumber moves the nodes' namespace to the next index.
func (s *Server) Renumber() { ask[any](s, "renumber") }

// Rekey gives the server another certificate, from the next Up. Its key is longer, which changes how frames are padded.
func (s *Server) Rekey() { ask[any](s, "rekey", 3072) }

// Offer limits the endpoints from the next Up, by asyncua's names such as NoSecurity. With none it offers all.
func (s *Server) Offer(policies ...string) { ask[any](s, "offer", policies) }

// Trust says whether clients' certificates are accepted, as they are at first.
func (s *Server) Trust(clients bool) { ask[any](s, "trust", clients) }

// Certificate is the server's, in DER.
func (s *Server) Certificate() []byte { return ask[[]byte](s, "certificate") }

// Subscriptions counts those that the server keeps.
func (s *Server) Subscriptions() int { return ask[int](s, "subscriptions") }
