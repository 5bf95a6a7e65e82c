package clients

import (
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/testsql/network"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// side is an empty database on PostgreSQL or on a network.
type side struct {
	*network.Network
	database string
	url      *url.URL
}

func (s side) isOurs() bool { return len(s.Clusters) > 0 }

func newSide(t *testing.T, y network.Topology) side {
	n := y.Start(t)
	s := side{Network: n, database: n.NewDatabase(t)}
	var err error
	if s.url, err = url.Parse(n.URL(s.database)); err != nil {
		t.Fatal(err)
	}
	if !s.isOurs() {
		// Every database of a network has this schema.
		s.Connect(t, s.database).Must("create schema tributary")
	}
	return s
}

// newOurs is a query node with a cluster on each kind of store.
func newOurs(t *testing.T) side {
	return newSide(t, network.Topology{Stores: []network.Store{network.SQLite, network.Postgres}})
}

// compare fails unless a client gives the same account of both sides, but for the names of the database and the user.
func compare(t *testing.T, account func(side) string) {
	t.Helper()
	neutral := func(s side) []string {
		text := strings.ReplaceAll(account(s), s.database, "DATABASE")
		return strings.Split(strings.ReplaceAll(text, s.url.User.Username(), "USER"), "\n")
	}
	want, got := neutral(newSide(t, network.Reference)), neutral(newOurs(t))
	if len(want) < 2 {
		t.Fatalf("the client said only %q", want)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("- PostgreSQL, + Tributary:\n%s", difference)
	}
}

// output runs a client to its end, and gives all that it printed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}
