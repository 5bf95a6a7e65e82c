package operator_test

import (
	"fmt"
	"testing"

	"tributary/dialect/rows"
	"tributary/operator/batch"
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

// With a key, every round but the first is all duplicates.
func BenchmarkIngest(b *testing.B) {
	for name, column := range map[string]string{"plain": "n int", "duplicates": "n int primary key"} {
		for _, chunks := range []int{25, 100} {
			b.Run(fmt.Sprint(name, "/", chunks*rows.ChunkSize), func(b *testing.B) {
				c := newSite(b, sqlite.Folder(b.TempDir())).connect()
				c.run("create table t (" + column + ")")
				records := make([]string, chunks*rows.ChunkSize)
				for i := range records {
					records[i] = fmt.Sprint(i)
				}
				in := c.ingestion(c.table("t"), batch.Receipt{Source: "s"}, records...)
				send := func() {
					in.Receipt.Sequence++
					result, err := c.network().Ingest(b.Context(), in)
					must(b, err)
					result.Refusals.Close()
				}
				for send(); b.Loop(); {
					send()
				}
				b.ReportMetric(float64(b.N*len(records))/b.Elapsed().Seconds(), "rows/s")
			})
		}
	}
}
