package columnar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"tributary/internal/node"
	"tributary/internal/node/nodetest"
	"tributary/operator/columnar"
	"tributary/testsql/client"
)

func TestMain(m *testing.M) { nodetest.Main(m) }

// site is one node, and a connection to it.
type site struct {
	*testing.T
	*client.Conn
	config node.Config
	node   *node.Node
}

// newSite uses a folder whose name DuckDB might take for a column's value, or for the end of a string.
func newSite(t *testing.T, mode columnar.Mode, statements ...string) *site {
	t.Parallel()
	s := &site{T: t, config: node.Config{Name: "site", Data: filepath.Join(t.TempDir(), "it's", "f1=7"), Copies: mode}}
	s.start()
	for _, sql := range statements {
		s.Must(sql)
	}
	return s
}

func (s *site) start() {
	s.node = nodetest.Start(s.T, s.config)
	s.Conn = s.connect()
}

func (s *site) connect() *client.Conn { return client.Connect(s.T, nodetest.URL(s.node, "postgres")) }

func (s *site) stop() {
	s.Close()
	if err := s.node.Stop(); err != nil {
		s.Fatal(err)
	}
}

func (s *site) answer(sql string) string {
	s.Helper()
	return strings.Join(s.Must(sql).Lines(true), "\n")
}

func (s *site) files() []string {
	entries, _ := os.ReadDir(s.folder())
	var paths []string
	for _, e := range entries {
		paths = append(paths, filepath.Join(s.folder(), e.Name()))
	}
	return paths
}

func (s *site) folder() string { return filepath.Join(s.config.Data, "copies", "db-postgres") }

// use is what EXPLAIN ANALYZE says of a read.
type use struct{ files, copied, skipped, stored, pruned int }

var (
	copiesLine = regexp.MustCompile(`Columnar copies: (\d+) files? of (\d+) rows?; (\d+) skipped`)
	readLine   = regexp.MustCompile(`Read \w+: (\d+) rows? from sqlite; (\d+) partitions? pruned`)
)

func (s *site) use(sql string) (u use) {
	s.Helper()
	plan := s.answer("explain analyze " + sql)
	for pattern, into := range map[*regexp.Regexp][]*int{copiesLine: {&u.files, &u.copied, &u.skipped}, readLine: {&u.stored, &u.pruned}} {
		for i, match := 0, pattern.FindStringSubmatch(plan); match != nil && i < len(into); i++ {
			*into[i], _ = strconv.Atoi(match[i+1])
		}
	}
	return u
}

// direct runs SQL on the database's file, as another program would, and gives its rows.
func (s *site) direct(statements ...string) string {
	s.Helper()
	conn, err := sqlite.OpenConn(filepath.Join(s.config.Data, "dbms", "postgres.db"), sqlite.OpenReadWrite)
	if err != nil {
		s.Fatal(err)
	}
	defer conn.Close()
	var lines []string
	for _, sql := range statements {
		err := sqlitex.ExecuteTransient(conn, sql, &sqlitex.ExecOptions{ResultFunc: func(stmt *sqlite.Stmt) error {
			cells := make([]string, stmt.ColumnCount())
			for i := range cells {
				cells[i] = stmt.ColumnText(i)
			}
			lines = append(lines, strings.Join(cells, " | "))
			return nil
		}})
		if err != nil {
			s.Fatal(fmt.Errorf("%s: %w", sql, err))
		}
	}
	return strings.Join(lines, "\n")
}
