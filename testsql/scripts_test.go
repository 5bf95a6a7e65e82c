package testsql_test

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/node/nodetest"
	"tributary/internal/pgtest"
	"tributary/testsql/network"
	"tributary/testsql/runner"
	"tributary/testsql/script"
)

var rewrite = flag.Bool("rewrite", false, "take the scripts' expected results from PostgreSQL")

func TestMain(m *testing.M) { nodetest.Main(pgtest.Suite{M: m}) }

func TestScripts(t *testing.T) {
	if *rewrite {
		eachScript(t, func(t *testing.T, s *script.Script) { runner.Rewrite(t, s) })
		return
	}
	for _, topology := range network.Topologies {
		t.Run(topology.Name, func(t *testing.T) {
			n := topology.Start(t)
			if len(topology.Stores) > 0 && !topology.Binary {
				t.Run("readings", func(t *testing.T) { checkReadings(t, n) })
			}
			eachScript(t, func(t *testing.T, s *script.Script) {
				t.Parallel()
				runner.Check(t, n, s)
			})
		})
	}
}

func eachScript(t *testing.T, test func(*testing.T, *script.Script)) {
	paths, err := filepath.Glob("testdata/*.test")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".test"), func(t *testing.T) {
			s, err := script.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, s)
		})
	}
}
