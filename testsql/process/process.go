// Package process runs nodes as real processes on loopback, for tests that kill, freeze and restart them.
// Unless PROGRAM_UNDER_TEST names the program, a test binary builds it once; call Main from TestMain so that it is removed.
package process

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/internal/pgtest"
)

var programFolder string

// program builds tributary and gives its path.
var program = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv("PROGRAM_UNDER_TEST"); path != "" {
		// Looking at the file also makes go test's cached results depend on it.
		_, err = os.Stat(path)
		return path, err
	}
	if programFolder, err = os.MkdirTemp("", "tributary-program"); err != nil {
		return "", err
	}
	path = filepath.Join(programFolder, "tributary")
	// Debugging information takes half of the time to link.
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", path, "tributary/cmd/tributary").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Program gives the path of the built program.
func Program(t testing.TB) string {
	t.Helper()
	path, err := program()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Main runs the tests as pgtest.Main does, and then removes the program. It returns the exit code.
func Main(m *testing.M) int {
	defer func() { _ = os.RemoveAll(programFolder) }()
	return pgtest.Main(m)
}

// A node keeps its ports while it is down, so they lie below the range from which the system lends ports to others.
const firstPort, portCount = 20000, 12000

var (
	portOffset = rand.Int64N(portCount)
	portsTried atomic.Int64
)

// FreeAddress finds a loopback port that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprint("127.0.0.1:", firstPort+(portOffset+portsTried.Add(1))%portCount)
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	t.Fatal("found no free port")
	return ""
}
