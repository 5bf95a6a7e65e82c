package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"tributary/internal/secret"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

func administer(t *testing.T, n *process.Node) *client.Conn {
	t.Helper()
	return client.Connect(t, n.URL("postgres"))
}

func TestTheSecretChangesUnderLoadAndShutsOutWhoeverLacksIt(t *testing.T) {
	t.Parallel()
	old, next, folder := secret.New(), secret.New(), t.TempDir()
	write := func(n *process.Node, secrets ...string) (fingerprints []string) {
		lines := strings.Join(secrets, "\n")
		if err := os.WriteFile(filepath.Join(folder, n.Name), []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
		ring, err := secret.NewRing(lines, secret.SafeLength)
		if err != nil {
			t.Fatal(err)
		}
		return ring.Fingerprints()
	}
	s := newSites(t)
	members := []*process.Node{s.query, s.north, s.south}
	for _, n := range members {
		write(n, old)
		n.Secret, n.Flags = "", append(n.Flags, "--secret-file", filepath.Join(folder, n.Name))
	}
	left := process.New(t, "left", "--role", "query", "--join", s.query.Peer)
	left.Secret = old
	start(append(members, left)...)
	c, atLeft := s.fill(t), connect(t, left)
	expect(t, atLeft, perCluster, "north | 1, south | 2")
	// A transaction lives on one connection between two nodes, so it shows that none is broken.
	open := connect(t, s.query)
	open.Must("set tributary.cluster = south; begin; insert into t values ('2026-01-02', 1)")

	var (
		load    sync.WaitGroup
		done    atomic.Bool
		written atomic.Int64
	)
	finish := func() { done.Store(true); load.Wait() }
	defer finish()
	for n, cluster := range map[*process.Node]string{s.query: "north", s.north: "south", s.south: "north"} {
		writer := connect(t, n)
		writer.Must("set tributary.cluster = " + cluster)
		load.Go(func() {
			for ; !done.Load(); written.Add(1) {
				for _, sql := range []string{"insert into t values ('2026-01-03', 0)", perCluster} {
					if a := writer.Simple(sql); a.Err != nil {
						t.Errorf("%s at %s: %v", sql, n.Name, a.Err)
						return
					}
				}
			}
		})
	}
	for _, secrets := range [][]string{{old, next}, {next, old}, {next}} {
		for _, n := range members {
			held, before := write(n, secrets...), written.Load()
			want := fmt.Sprintf("%s | + | %s | %s |", n.Name, held[0], strings.Join(held, ","))
			process.Await(t, want, func() bool {
				return t.Failed() || strings.Contains(text(c.Must("get fingerprints")), want) && written.Load() > before
			})
		}
	}
	finish()
	open.Must("commit")
	expect(t, c, perCluster, "north | 1, south | 3")
	expect(t, c, "select count(*) from t where n = 0", fmt.Sprint(written.Load()))

	for _, sql := range []string{perCluster, "insert into t values ('2026-01-04', 9)"} {
		if a := atLeft.Simple(sql); a.Err == nil {
			t.Errorf("with the old secret, %s gives %q", sql, text(a))
		}
	}
	atLeft.Must(`blockchain insert where policy = {"memo": {"from": "left"}}`)
	expect(t, c, "select count(*) from tributary.policies where type = 'memo'", "0")
	for shown, at := range map[string]*client.Conn{"get fingerprints": c, "get processes": atLeft, "get error log": atLeft} {
		process.Await(t, shown+" to name the fault", func() bool { return strings.Contains(text(at.Must(shown)), "it has another secret") })
		if all := text(at.Must(shown)); strings.Contains(all, old) || strings.Contains(all, next) {
			t.Errorf("%s shows a secret: %s", shown, all)
		}
	}

	left.Stop()
	left.Secret = next
	left.Start()
	expectOnceBack(t, connect(t, left), perCluster, "north | 1, south | 3")
}
