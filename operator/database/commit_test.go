package database_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/store"
	"tributary/operator/store/storetest"
)

func TestRowsGoToTheirPartitions(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings()
		lines := []string{"1|2026-08-11 01:00|early", "2|2026-08-12|", "3|2026-08-11 23:59:59.999999|", "4||", "5|infinity|", "6|2026-08-11|"}
		must(f, f.insert(def, nil, lines[0]))
		must(f, f.insert(def, daily, lines[1:5]...))
		f.restart()
		must(f, f.insert(def, monthly, lines[5]))
		f.expect(def, lines...)
		segments := f.expectSegments(def, "t", "par_t_2026_08_m01_ts", "par_t_2026_08_11_d01_ts", "par_t_2026_08_12_d01_ts")
		ids := map[types.Value]bool{}
		for i, row := range f.read(def) {
			s := segments[[]int{0, 3, 2, 0, 0, 1}[i]]
			if ts := row[1].Int(); row[3].Int() != s.ID || s.Partition && (s.Column != "ts" || ts < s.From.Int() || ts >= s.To.Int()) || ids[row[4]] {
				f.Errorf("row %v does not belong in %v, or has another's identity", row, s)
			}
			ids[row[4]] = true
		}
		f.expectTaken(true, "t", "par_t_2026_08_11_d01_ts", "_t_ts_idx", "2026_08_11_d01__t_ts_idx")

		must(f, f.db.Commit(f.Context(), database.Change{Table: def, Truncate: true, Added: source(f.parse(def, lines[1])...)}))
		f.expect(def, lines[1])
		f.restart()
		f.expectSegments(def, "t")
		f.expectTaken(false, "par_t_2026_08_11_d01_ts")
	})
}

func TestUpdatesAndDeletes(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings(key("t_pkey", "id", "ts"))
		must(f, f.insert(def, daily, "1|2026-08-11|a", "2|2026-08-11|b", "3|2026-08-11|c"))
		old := f.read(def)
		update := func(row rows.Row, line string) error {
			added := append(f.parse(def, line)[0], row[4])
			return f.db.Commit(f.Context(), database.Change{Table: def, Partitioning: daily, Removed: source(removalOf(row)), Added: source(added)})
		}
		remove := func(removals ...rows.Row) error {
			return f.db.Commit(f.Context(), database.Change{Table: def, Removed: source(removals...)})
		}
		must(f, update(old[0], "1|2026-08-12|moved"))
		must(f, update(old[1], "2|2026-08-11|changed"))
		for i, row := range f.read(def) {
			if row[4] != old[i][4] {
				f.Errorf("row %v had the identity %v", row, old[i][4])
			}
		}
		_ = refused(f, update(old[0], "1|2026-08-11|gone"), pgerr.SerializationFailure)
		_ = refused(f, remove(removalOf(old[2]), removalOf(old[1])), pgerr.SerializationFailure)
		_ = refused(f, remove(removalOf(old[2]), removalOf(old[2])), pgerr.SerializationFailure)

		wider := def.Clone()
		wider.Columns = append(wider.Columns, column("unseen", types.Int4))
		must(f, f.db.Define(f.Context(), wider))
		_ = refused(f, update(old[2], "3|2026-08-11|blind"), pgerr.SerializationFailure)
		def = wider
		must(f, remove(removalOf(f.read(def)[2])))
		f.expect(def, "1|2026-08-12|moved", "2|2026-08-11|changed")
	})
}

func TestAFailedCommitLeavesNothing(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def, other := readings(), table("other", column("n", types.Int4))
		many := slices.Repeat(f.parse(def, "1|2026-08-11|"), 10_000)
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		for _, test := range []struct {
			code pgerr.Code
			end  rows.Source
		}{
			{pgerr.BadCopyFileFormat, func() (rows.Reader, error) { return nil, pgerr.New(pgerr.BadCopyFileFormat, "a bad line") }},
			{pgerr.InternalError, source(storetest.Ints(1))},
			{pgerr.QueryCanceled, func() (rows.Reader, error) { cancel(); return rows.Of(many...), nil }},
		} {
			added := func() (rows.Reader, error) { return rows.Concat(source(many...), test.end), nil }
			err := f.db.Commit(ctx, database.Change{Table: other, Added: source(storetest.Ints(1))}, database.Change{Table: def, Partitioning: daily, Added: added})
			_ = refused(f, err, test.code)
			f.expectSegments(def)
			f.expectSegments(other)
		}
		must(f, f.insert(def, daily, "1|2026-08-11|"))
		f.expect(def, "1|2026-08-11|")
	})
}

func TestConcurrentCommitsFailAlone(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		const keys, rivals = 30, 3
		def := readings(key("t_pkey", "id"))
		must(f, f.db.Define(f.Context(), def))
		errs := make([]error, keys*rivals)
		var wg sync.WaitGroup
		for i := range errs {
			change := database.Change{Table: def, Added: source(f.parse(def, fmt.Sprintf("%d||%d", i/rivals, i))...)}
			wg.Go(func() { errs[i] = f.db.Commit(f.Context(), change) })
		}
		wg.Wait()
		var acknowledged []string
		for i, err := range errs {
			if err == nil {
				acknowledged = append(acknowledged, fmt.Sprintf("%d||%d", i/rivals, i))
			} else if e := refused(f, err, pgerr.UniqueViolation); e.Row != 1 {
				f.Errorf("refused row %d", e.Row)
			}
		}
		f.restart()
		f.expect(def, acknowledged...)
		must(f, f.insert(def, nil, "-1||"))
		vector, err := f.snapshot().Vector()
		must(f, err)
		if got := slices.Sorted(maps.Values(vector)); len(acknowledged) != keys || !slices.Equal(got, []int64{1, keys}) {
			f.Fatalf("%d commits succeeded, and the vector is %v", len(acknowledged), vector)
		}
	})
}

func TestTheLogIsBounded(t *testing.T) {
	f := newFixture(t, "sqlite")
	const writers, each = 100, 60
	def, errs := readings(), make([]error, writers)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			for range each {
				errs[i] = errors.Join(errs[i], f.db.Commit(f.Context(), database.Change{Table: def}))
			}
		})
	}
	wg.Wait()
	must(t, errors.Join(errs...))
	log := f.physical("_tributary_log", store.Column{Name: "sequence", Type: types.Int8})
	if first, last := log[0][0].Int(), log[len(log)-1][0].Int(); len(log) > 4500 || last != writers*each || last-first+1 != int64(len(log)) {
		t.Fatalf("the log has %d records, from %d to %d", len(log), first, last)
	}
}

func TestOnlyItsOwnerOpensADatabase(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		_ = refused(f, f.open("intruder"), pgerr.ObjectInUse)
		must(f, f.db.Close())
		_ = refused(f, f.insert(readings(), nil), store.ErrClosed.Code)
		head := store.Table{Name: "_tributary_database", Columns: []store.Column{{Name: "format", Type: types.Int8}}}
		f.direct(func(w store.Writer) error { return w.Put(head, storetest.Ints(2, 1)) })
		_ = refused(f, f.open("node"), pgerr.FeatureNotSupported)
	})
}

func TestCounters(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		reserve := func(count int64) int64 {
			first, err := f.db.Reserve(f.Context(), "g", "id", count)
			must(f, err)
			return first
		}
		got := []int64{reserve(1), reserve(5000), reserve(1)}
		f.restart()
		got = append(got, reserve(1))
		must(f, f.open("node")) // as after a crash: the first was not closed
		if after := reserve(1); after <= got[3] {
			f.Errorf("%d was handed out after %d", after, got[3])
		}
		must(f, f.db.RestartCounters(f.Context(), "g"))
		if got = append(got, reserve(1)); !slices.Equal(got, []int64{1, 2, 5002, 5003, 1}) {
			f.Errorf("got %v", got)
		}
	})
}
