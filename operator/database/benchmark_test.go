package database_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/database"
)

const benchmarkBatch = 5000

// sensors has ten columns, and the one index that its partitions bring.
func sensors() *schema.Table {
	def := table("sensors", column("ts", types.Timestamptz), column("device", types.Text))
	for i := range 8 {
		def.Columns = append(def.Columns, column(fmt.Sprint("m", i), types.Float8))
	}
	return def
}

// sensorRows gives the nth run of count readings, a tenth of a second apart.
func sensorRows(def *schema.Table, n, count int) database.Change {
	chunk := rows.NewChunk(count, len(def.Columns))
	for i, row := range chunk {
		at := n*count + i
		row[0], row[1] = types.NewInt(1786406400e6+int64(at)*1e5), types.NewStr("device-0123456789"[:8+at%10])
		for j := 2; j < len(row); j++ {
			row[j] = types.NewFloat(float64(at*j%1000) / 7)
		}
	}
	return database.Change{Table: def, Partitioning: daily, Added: source(chunk...)}
}

func benchmarkBoth(b *testing.B, run func(*testing.B, *fixture, *schema.Table)) {
	for _, kind := range kinds {
		b.Run(kind, func(b *testing.B) { run(b, newFixture(b, kind), sensors()) })
	}
}

func BenchmarkInsert(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, f *fixture, def *schema.Table) {
		for n := 0; b.Loop(); n++ {
			must(b, f.db.Commit(b.Context(), sensorRows(def, n, benchmarkBatch)))
		}
		b.ReportMetric(float64(b.N*benchmarkBatch)/b.Elapsed().Seconds(), "rows/s")
	})
}

func BenchmarkSharedCommits(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, f *fixture, def *schema.Table) {
		var n atomic.Int64
		b.SetParallelism(8)
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			for pb.Next() {
				if err := f.db.Commit(b.Context(), sensorRows(def, int(n.Add(1)), 1)); err != nil {
					b.Error(err)
				}
			}
		})
	})
}

func BenchmarkScan(b *testing.B) {
	const count = 100_000
	benchmarkBoth(b, func(b *testing.B, f *fixture, def *schema.Table) {
		must(b, f.db.Commit(b.Context(), sensorRows(def, 0, count)))
		s, scan := f.snapshot(), scanOf(def)
		scan.Columns, scan.Attrs = scan.Columns[:len(def.Columns)], scan.Attrs[:len(def.Columns)]
		for b.Loop() {
			stream, _, err := s.Run(s.Segments(def.Generation)[1], scan, datetime.UTC)
			must(b, err)
			must(b, rows.Each(stream, func([]rows.Row) error { return nil }))
		}
		b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "rows/s")
	})
}

func BenchmarkSnapshot(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, f *fixture, _ *schema.Table) {
		for b.Loop() {
			s, err := f.db.Snapshot(b.Context())
			must(b, err)
			s.Close()
		}
	})
}

func BenchmarkUpdate(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, f *fixture, def *schema.Table) {
		must(b, f.db.Commit(b.Context(), sensorRows(def, 0, benchmarkBatch)))
		var removed, added []rows.Row
		for _, row := range f.read(def) {
			width := len(def.Columns)
			removed, added = append(removed, removalOf(row)), append(added, append(row[:width:width], row[width+1]))
		}
		for b.Loop() {
			must(b, f.db.Commit(b.Context(), database.Change{Table: def, Partitioning: daily, Removed: source(removed...), Added: source(added...)}))
		}
		b.ReportMetric(float64(b.N*benchmarkBatch)/b.Elapsed().Seconds(), "rows/s")
	})
}
