// Package namespace tests the unified namespace on running nodes.
package namespace

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/ledger"
	"tributary/testsql/client"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// site is a node with an administrator's connection to its database postgres.
type site struct {
	*node.Node
	*client.Conn
	t      testing.TB
	config node.Config
}

func startSite(t testing.TB, config node.Config) *site {
	t.Helper()
	config.Data = t.TempDir()
	s := &site{t: t, config: config}
	s.start()
	return s
}

// plant is two operators, in the clusters east and west, and a query node.
type plant struct{ east, west, query *site }

func startPlant(t testing.TB) plant {
	t.Helper()
	query := startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}})
	operator := func(name string) *site {
		return startSite(t, node.Config{Name: name, Cluster: name, Roles: []ledger.Role{ledger.Operator}, Join: []string{query.Peer}})
	}
	return plant{operator("east"), operator("west"), query}
}

// start runs the node, on the folder and the peer port that it had if it was stopped.
func (s *site) start() {
	s.t.Helper()
	s.Node = nodetest.Start(s.t, s.config)
	s.Conn = client.Connect(s.t, nodetest.URL(s.Node, ledger.DefaultDatabase))
	s.config.Peer = s.Peer
}

func (s *site) stop() {
	s.t.Helper()
	s.Close()
	if err := s.Stop(); err != nil {
		s.t.Fatalf("stopping %s: %v", s.config.Name, err)
	}
}

// wants checks a reply's rows, in order, each with " | " between its cells.
func (s *site) wants(text string, lines ...string) {
	s.t.Helper()
	if got := s.Must(text).Lines(true); !slices.Equal(got, lines) {
		s.t.Errorf("%s\ngives\n\t%s\nwant\n\t%s", text, strings.Join(got, "\n\t"), strings.Join(lines, "\n\t"))
	}
}

// eventually waits until a reply has those rows.
func (s *site) eventually(text string, lines ...string) {
	s.t.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for answer := s.Simple(text); answer.Err != nil || !slices.Equal(answer.Lines(true), lines); answer = s.Simple(text) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s\nstill gives %q, %v\nwant %q", text, answer.Lines(true), answer.Err, lines)
		}
		time.Sleep(10 * time.Millisecond)
	}
}
