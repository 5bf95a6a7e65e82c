// Package commands tests the command language, and the doors that commands open, on running nodes.
package commands

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/internal/waittest"
	"tributary/ledger"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

// patience bounds every wait.
const patience = 30 * time.Second

// site is a node with an administrator's connection to its database postgres.
type site struct {
	*node.Node
	*client.Conn
	t      testing.TB
	config node.Config
}

func startSite(t testing.TB, config node.Config) *site {
	t.Helper()
	if config.Data == "" {
		config.Data = t.TempDir()
	}
	if config.Peer == "" {
		config.Peer = process.FreeAddress(t)
	}
	s := &site{t: t, config: config}
	s.start()
	return s
}

// start runs the node, and after stop does so again on the same folder and peer port.
func (s *site) start() {
	s.t.Helper()
	s.Node = nodetest.Start(s.t, s.config)
	s.Conn = s.connect(ledger.DefaultDatabase)
}

func (s *site) stop() {
	s.t.Helper()
	s.Close()
	if err := s.Stop(); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) restart() {
	s.t.Helper()
	s.stop()
	s.start()
}

func (s *site) connect(database string) *client.Conn {
	s.t.Helper()
	return client.Connect(s.t, nodetest.URL(s.Node, database))
}

// wants checks a reply's rows, in order, each with " | " between its cells.
func (s *site) wants(text string, lines ...string) {
	s.t.Helper()
	if got := s.Must(text).Lines(true); !slices.Equal(got, lines) {
		s.t.Errorf("%s\ngives %q\n want %q", text, got, lines)
	}
}

// eventually waits until a reply has those rows.
func (s *site) eventually(text string, lines ...string) {
	s.t.Helper()
	s.until(text, func(got []string) bool { return slices.Equal(got, lines) })
}

// eventuallyHolds waits until a row of a reply holds part.
func (s *site) eventuallyHolds(text, part string) {
	s.t.Helper()
	s.until(text, func(got []string) bool { return strings.Contains(strings.Join(got, "\n"), part) })
}

func (s *site) until(text string, holds func(lines []string) bool) {
	s.t.Helper()
	waittest.Succeeds(s.t, patience, text, func() error {
		switch answer := s.Simple(text); {
		case answer.Err != nil:
			return answer.Err
		case !holds(answer.Lines(true)):
			return fmt.Errorf("it gives %q", answer.Lines(true))
		}
		return nil
	})
}

// refuses checks an error's code, and that its message, detail and hint hold the parts between them.
func (s *site) refuses(text string, code pgerr.Code, parts ...string) {
	s.t.Helper()
	err := s.Simple(text).Err
	if err == nil {
		s.t.Errorf("%s\nsucceeds, want %s", text, code)
		return
	}
	said := err.Message + "\n" + err.Detail + "\n" + err.Hint + "\n" + err.Where
	if err.Code != string(code) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(said, part) }) {
		s.t.Errorf("%s\ngives %s %s\nwant %s with %q", text, err.Code, said, code, parts)
	}
}

// plant is a master, two operators in clusters plant_a and plant_b, and a query node.
type plant struct{ master, operator1, operator2, query *site }

func startPlant(t *testing.T) plant {
	t.Helper()
	return startPlantWith(t, node.Config{})
}

// startPlantWith gives operator1 the store of first.
func startPlantWith(t *testing.T, first node.Config) plant {
	t.Helper()
	master := startSite(t, node.Config{Name: "master", Roles: []ledger.Role{ledger.Master}})
	join, operator := []string{master.Peer}, []ledger.Role{ledger.Operator}
	return plant{
		master:    master,
		operator1: startSite(t, node.Config{Name: "operator1", Cluster: "plant_a", Roles: operator, Join: join, Store: first.Store, StorePrefix: first.StorePrefix}),
		operator2: startSite(t, node.Config{Name: "operator2", Cluster: "plant_b", Roles: operator, Join: join}),
		query:     startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}, Join: join}),
	}
}

// region is two operators, in the clusters east and west, and a query node.
type region struct{ east, west, query *site }

func startRegion(t testing.TB) region {
	t.Helper()
	query := startSite(t, node.Config{Name: "query", Roles: []ledger.Role{ledger.Query}})
	operator := func(name string) *site {
		return startSite(t, node.Config{Name: name, Cluster: name, Roles: []ledger.Role{ledger.Operator}, Join: []string{query.Peer}})
	}
	return region{operator("east"), operator("west"), query}
}
