package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tributary/internal/pgtest"
	"tributary/testsql/client"
	"tributary/testsql/process"
)

// limitFiles fails every write of the process beyond that offset of any file.
func limitFiles(t *testing.T, n *process.Node, bytes uint64) {
	t.Helper()
	if err := unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil); err != nil {
		t.Fatal(err)
	}
}

// blames fails the test unless an error is of a class that points at a node, and not at the statement or a bug.
func blames(t *testing.T, a client.Answer, what string) {
	t.Helper()
	if a.Err == nil || !slices.Contains([]string{"08", "53", "57", "58"}, a.Err.Code[:2]) {
		t.Errorf("%s gives %v", what, a.Err)
	}
}

// eventually allows a statement to fail for a while, or to give an earlier state.
func eventually(t *testing.T, c *client.Conn, sql, want string) {
	t.Helper()
	process.Await(t, fmt.Sprintf("%s to give %q", sql, want), func() bool {
		a := c.Simple(sql)
		return a.Err == nil && text(a) == want
	})
}

func startWithTable(t *testing.T, nodes ...*process.Node) *client.Conn {
	start(nodes...)
	client.Connect(t, nodes[0].URL("postgres")).Must("create database plant")
	c := connect(t, nodes[0])
	c.Must("create table t (id serial, n int)")
	c.Must("insert into t (n) values (1)")
	return c
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	n := process.New(t, "edge")
	c := startWithTable(t, n)
	limitFiles(t, n, 1)
	for _, sql := range []string{"insert into t (n) values (2)", "insert into t (n) select generate_series(1, 20000)",
		"delete from t", "create table other (n int)", "set site = oslo"} {
		blames(t, c.Simple(sql), sql)
		expect(t, c, "select n from t", "1")
	}
	limitFiles(t, n, unix.RLIM_INFINITY)
	c.Must("insert into t (n) values (3); create table other (n int)")
	expect(t, c, "select n from t", "1, 3")
	n.Kill()
	n.Start()
	expect(t, connect(t, n), "select n from t", "1, 3")
}

func ownServer(t *testing.T) *pgtest.Server {
	pgtest.Shared(t) // skips the test if there is no PostgreSQL
	server, err := pgtest.Start("fsync=off")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// writeAcrossRestart inserts numbers from 2 on while a server restarts, until one is acknowledged after that.
func writeAcrossRestart(t *testing.T, c *client.Conn, server *pgtest.Server) (acknowledged []int) {
	restarted := make(chan error, 1)
	go func() { restarted <- server.Restart() }()
	number := 1
	process.Await(t, "a write after the restart", func() bool {
		number++
		back, a := len(restarted) > 0, c.Simple(fmt.Sprintf("insert into t (n) values (%d)", number))
		if a.Err != nil {
			blames(t, a, "a write during the restart")
			return false
		}
		acknowledged = append(acknowledged, number)
		return back
	})
	if err := <-restarted; err != nil {
		t.Fatal(err)
	}
	return acknowledged
}

func holdsOnce(t *testing.T, c *client.Conn, numbers []int) {
	t.Helper()
	list := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(numbers), "[]")), ",")
	eventually(t, c, "select count(*) from t where n in ("+list+")", fmt.Sprint(len(numbers)))
	expect(t, c, "select count(*) = count(distinct n) and count(*) = count(distinct id) from t", "t")
}

func TestARestartingStore(t *testing.T) {
	t.Parallel()
	server := ownServer(t)
	c := startWithTable(t, process.New(t, "edge", "--store", server.URL("postgres")))
	holdsOnce(t, c, writeAcrossRestart(t, c, server))
}

func TestADamagedCopy(t *testing.T) {
	t.Parallel()
	n := process.New(t, "edge", "--copies", "always")
	c := startWithTable(t, n)
	c.Must("insert into t (n) select generate_series(2, 100)")
	damageCopies(t, n, c)
}

func damageCopies(t *testing.T, n *process.Node, c *client.Conn) {
	for _, damage := range []func([]byte) []byte{
		func(file []byte) []byte { return file[:len(file)/2] },
		func(file []byte) []byte { clear(file[len(file)/4 : len(file)/2]); return file },
	} {
		eventually(t, c, "select sum(n) from t", "5050")
		files, _ := filepath.Glob(filepath.Join(n.Data, "copies", "*", "*.parquet"))
		if len(files) == 0 {
			t.Fatal("there is no copy")
		}
		for _, path := range files {
			if file, err := os.ReadFile(path); err == nil {
				if err := os.WriteFile(path, damage(file), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		}
		expect(t, c, "select sum(n) from t", "5050")
		process.Await(t, "a new copy", func() bool {
			expect(t, c, "select sum(n) from t", "5050")
			now, _ := filepath.Glob(filepath.Join(n.Data, "copies", "*", "*.parquet"))
			return slices.ContainsFunc(now, func(path string) bool { return !slices.Contains(files, path) })
		})
	}
}
