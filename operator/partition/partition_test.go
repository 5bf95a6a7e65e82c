package partition_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/partition"
)

func TestNamesAndRanges(t *testing.T) {
	at := types.NewInt(time.Date(2026, 8, 11, 21, 5, 0, 0, time.UTC).UnixMicro())
	for _, test := range []struct {
		count          int
		unit           schema.Unit
		name, from, to string
	}{
		{12, schema.Hour, "par_t_2026_08_11_01_h12_ts", "2026-08-11 12", "2026-08-12 00"},
		{5, schema.Hour, "par_t_2026_08_11_04_h05_ts", "2026-08-11 20", "2026-08-12 00"},
		{1, schema.Day, "par_t_2026_08_11_d01_ts", "2026-08-11 00", "2026-08-12 00"},
		{14, schema.Day, "par_t_2026_08_00_d14_ts", "2026-08-01 00", "2026-08-15 00"},
		{45, schema.Day, "par_t_2026_08_00_d45_ts", "2026-08-01 00", "2026-09-01 00"},
		{1, schema.Week, "par_t_2026_08_01_d07_ts", "2026-08-08 00", "2026-08-15 00"},
		{1, schema.Month, "par_t_2026_08_m01_ts", "2026-08-01 00", "2026-09-01 00"},
		{7, schema.Month, "par_t_2026_01_m07_ts", "2026-08-01 00", "2027-01-01 00"},
		{1, schema.Year, "par_t_2026_y01_ts", "2026-01-01 00", "2027-01-01 00"},
		{10, schema.Year, "par_t_2020_y10_ts", "2020-01-01 00", "2030-01-01 00"},
	} {
		r, _ := partition.Of(schema.Partitioning{Count: test.count, Unit: test.unit}, types.Timestamp, at)
		from, to := time.UnixMicro(r.From).UTC().Format("2006-01-02 15"), time.UnixMicro(r.To).UTC().Format("2006-01-02 15")
		if name := r.Name("t", "ts"); name != test.name || from != test.from || to != test.to {
			t.Errorf("got %s from %s to %s, want %v", name, from, to, test)
		}
	}
}

func TestRangesTileTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	units := []schema.Unit{schema.Hour, schema.Day, schema.Week, schema.Month, schema.Year}
	for range 20_000 {
		rule := schema.Partitioning{Count: 1 + random.IntN(40), Unit: units[random.IntN(len(units))]}
		column, n := types.Timestamptz, random.Int64N(1e17)-5e16
		if random.IntN(2) == 0 {
			column, n = types.Date, random.Int64N(1e6)-5e5
		}
		of := func(n int64) partition.Range {
			r, _ := partition.Of(rule, column, types.NewInt(n))
			return r
		}
		r := of(n)
		from, to := r.Bounds(column)
		if n < from || n >= to || of(from) != r || of(to-1) != r || of(to).Overlaps(r) || of(to).Label == r.Label {
			t.Fatalf("%v puts the %s %d in %v, before %v", rule, column, n, r, of(to))
		}
	}
}

func TestValuesWithoutAPartition(t *testing.T) {
	for _, column := range []types.Type{types.Date, types.Timestamp} {
		for _, v := range []types.Value{types.Null, types.NewInt(math.MinInt64), types.NewInt(math.MaxInt64), types.NewInt(-7e16), types.NewInt(3e17)} {
			if r, ok := partition.Of(schema.Partitioning{Count: 1, Unit: schema.Day}, column, v); ok {
				t.Errorf("the %s %v is in %v", column, v, r)
			}
		}
	}
}

func TestBadRules(t *testing.T) {
	for _, rule := range []schema.Partitioning{{Count: 0, Unit: schema.Day}, {Count: math.MaxInt, Unit: schema.Week}, {Count: 1, Unit: "eon"}} {
		if err := partition.Check(rule); !pgerr.Is(err, pgerr.InvalidParameterValue) {
			t.Errorf("%v: %v", rule, err)
		}
	}
}
