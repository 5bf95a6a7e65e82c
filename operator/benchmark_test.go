package operator_test

import (
	"fmt"
	"testing"

	"tributary/dialect/rows"
	"tributary/operator/store/sqlite"
)

func BenchmarkCopy(b *testing.B) {
	const chunks = 100
	c := newSite(b, sqlite.Folder(b.TempDir())).connect()
	c.run("create table t (n int)")
	for b.Loop() {
		_, err := c.load("t", counting(chunks))
		must(b, err)
	}
	b.ReportMetric(float64(b.N*chunks*rows.ChunkSize)/b.Elapsed().Seconds(), "rows/s")
}

// The time of a round should not grow with the number of rounds.
func BenchmarkLoopInTransaction(b *testing.B) {
	c := newSite(b, sqlite.Folder(b.TempDir())).connect()
	c.run("create table t (id int primary key, n int)", "insert into t values (0, 0)", "begin")
	for id := 1; b.Loop(); id++ {
		c.run(fmt.Sprintf("insert into t values (%d, 0)", id), fmt.Sprintf("update t set n = n + 1 where id = %d", id/2), "update t set n = n + 1 where id = 0")
	}
	c.run("commit")
}
