package sqlite_test

import (
	"cmp"
	"math/rand/v2"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/sqlite"
	"tributary/dialect/types"
)

func TestStoredSpellings(t *testing.T) {
	for _, test := range []struct {
		t            types.Type
		text, stored string
	}{
		{types.Timestamptz, "2026-08-11 23:05+02", "2026-08-11 21:05:00"},
		{types.Timestamp, "1969-12-31 23:59:59.5", "1969-12-31 23:59:59.500000"},
		{types.Timestamp, "-infinity", "-infinity"},
		{types.Date, "0001-12-31 BC", "0000-12-31"},
		{types.Date, "0044-03-15 BC", ".9957-03-15"},
		{types.Date, "12345-01-02", ">0012345-01-02"},
		{types.Time, "24:00", "24:00:00"},
	} {
		v, err := types.Parse(test.t, test.text, types.Context{Zone: datetime.UTC})
		if got := string(sqlite.TextWriter(test.t)(nil, v)); err != nil || got != test.stored {
			t.Errorf("%s is stored as %s (%v), want %s", test.text, got, err, test.stored)
		}
	}
}

func TestTimesReadBackAndSortAsText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, test := range []struct {
		t     types.Type
		least int64
		bits  int
	}{{types.Date, -2440588, 30}, {types.Timestamp, -2440588 * 86400e6, 62}, {types.Time, 0, 36}} {
		write, read := sqlite.TextWriter(test.t), sqlite.TextReader(test.t)
		for range 20_000 {
			a := test.least + random.Int64N(1<<(test.bits-random.IntN(10)))
			b := a + random.Int64N(1<<random.IntN(test.bits-2))
			first, second := string(write(nil, types.NewInt(a))), string(write(nil, types.NewInt(b)))
			if back, err := read(first); err != nil || back.Int() != a || cmp.Compare(first, second) != cmp.Compare(a, b) {
				t.Fatalf("%s: %d is %q and reads as %d (%v); %d is %q", test.t, a, first, back.Int(), err, b, second)
			}
		}
	}
}
