package sqlite_test

import (
	"fmt"
	"strconv"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite"
	"tributary/operator/store/storetest"
)

const (
	hosts          = 100
	firstReading   = 1786406400e6
	readingSpacing = 10e6
)

// metrics is a table in which each host reports ten numbers, indexed by time and by host and time.
type metrics struct {
	store.Store
	table store.Table
	count int64
}

func newMetrics(b *testing.B) *metrics {
	m := &metrics{Store: storetest.Open(b, sqlite.Folder(b.TempDir()), "d")}
	m.table = store.Table{Name: "cpu", Columns: []store.Column{{Name: "time", Type: types.Timestamptz}, {Name: "host", Type: types.Text}}}
	for i := range 10 {
		m.table.Columns = append(m.table.Columns, store.Column{Name: fmt.Sprint("m", i), Type: types.Float8})
	}
	storetest.Must(b, m.Write(b.Context(), func(w store.Writer) error {
		storetest.Must(b, w.CreateTable(m.table))
		storetest.Must(b, w.CreateIndex("cpu", store.Index{Name: "x", Columns: []store.IndexColumn{{Name: "time"}}}))
		return w.CreateIndex("cpu", store.Index{Name: "y", Columns: []store.IndexColumn{{Name: "host"}, {Name: "time"}}})
	}))
	return m
}

func host(n int64) types.Value { return types.NewStr("host_" + strconv.FormatInt(n%hosts, 10)) }

func (m *metrics) add(b *testing.B, count int) {
	chunk := rows.NewChunk(count, len(m.table.Columns)+1)
	for _, row := range chunk {
		for j := range row {
			row[j] = types.NewFloat(float64(m.count*int64(j)%1000) / 7)
		}
		row[0], row[1], row[len(row)-1] = types.NewInt(firstReading+m.count/hosts*readingSpacing), host(m.count), types.NewInt(m.count+1)
		m.count++
	}
	storetest.Must(b, m.Write(b.Context(), func(w store.Writer) error { return w.Insert(m.table, chunk) }))
}

func (m *metrics) read(b *testing.B, q *tree.Rel) (count int) {
	s, err := m.Snapshot(b.Context())
	storetest.Must(b, err)
	defer s.Close()
	stream, _, err := s.Query(q, datetime.UTC)
	storetest.Must(b, err)
	storetest.Must(b, rows.Each(stream, func(chunk []rows.Row) error { count += len(chunk); return nil }))
	return count
}

func BenchmarkCommit(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			m := newMetrics(b)
			m.add(b, 50_000)
			for b.Loop() {
				m.add(b, size)
			}
			b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}

func BenchmarkRead(b *testing.B) {
	m := newMetrics(b)
	for range 40 {
		m.add(b, 10_000)
	}
	scan := m.table.Scan()
	b.Run("all", func(b *testing.B) {
		count := 0
		for b.Loop() {
			count += m.read(b, scan)
		}
		b.ReportMetric(float64(count)/b.Elapsed().Seconds(), "rows/s")
	})
	b.Run("one-host-one-hour", func(b *testing.B) {
		const readings = 360
		at := func(n int64) *tree.Expr {
			return tree.Const(types.Timestamptz, types.NewInt(firstReading+n*readingSpacing))
		}
		for n := int64(0); b.Loop(); n++ {
			from, time := n*1237%(m.count/hosts-readings), scan.Columns[0].Ref()
			q := scan.Filtered(tree.Test(tree.OpEq, scan.Columns[1].Ref(), tree.Const(types.Text, host(n))),
				tree.Test(tree.OpGe, time, at(from)), tree.Test(tree.OpLt, time, at(from+readings)))
			if count := m.read(b, q); count != readings {
				b.Fatalf("%d rows", count)
			}
		}
	})
}
