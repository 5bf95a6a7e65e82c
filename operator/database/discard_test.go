package database_test

import (
	"maps"
	"slices"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/operator/database"
	"tributary/operator/partition"
)

func (f *fixture) batches() (count int64) {
	s := f.snapshot()
	defer s.Close()
	vector, err := s.Vector()
	must(f, err)
	for n := range maps.Values(vector) {
		count += n
	}
	return count
}

func TestDroppingPartitionsIsOneBatch(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(f *fixture) {
		def := readings()
		must(f, f.insert(def, daily, "1|2020-01-01|a", "2|2020-01-02|b", "3|2020-01-03|c", "4||d"))
		names := []string{"t", "par_t_2020_01_01_d01_ts", "par_t_2020_01_02_d01_ts", "par_t_2020_01_03_d01_ts"}
		segments, doomed := f.expectSegments(def, names...), f.read(def)[0]
		_, err := f.db.DropPartitions(f.Context(), def.Generation, []partition.Key{segments[1].Key, segments[3].Key})
		_ = refused(f, err, pgerr.ObjectInUse)
		f.expectSegments(def, names...)

		before := f.snapshot()
		for _, want := range [][]string{names[1:3], nil} {
			dropped, err := f.db.DropPartitions(f.Context(), def.Generation, []partition.Key{segments[1].Key, segments[2].Key, {}})
			if must(f, err); !slices.Equal(dropped, want) || f.batches() != 2 {
				f.Errorf("dropped %v, want %v; there are %d batches", dropped, want, f.batches())
			}
		}
		f.expectTaken(false, names[1:3]...)
		_ = refused(f, f.db.Commit(f.Context(), database.Change{Table: def, Removed: source(removalOf(doomed))}), pgerr.SerializationFailure)
		must(f, f.insert(def, daily, "5|2020-01-01|late"))

		// An older snapshot reads what was kept, and never takes the new partition of that name for the old.
		for _, i := range []int{3, 1} {
			stream, _, err := before.Run(segments[i], scanOf(def), datetime.UTC)
			if i == 1 && f.db.Kind() == "psql" {
				_ = refused(f, err, pgerr.SerializationFailure)
				continue
			}
			must(f, err)
			found, err := rows.Collect(stream)
			if must(f, err); len(found) != 1 || found[0][0].Int() != int64(i) {
				f.Errorf("%s had %v", names[i], found)
			}
		}
		before.Close()
		f.restart()
		f.expect(def, "3|2020-01-03|c", "4||d", "5|2020-01-01|late")
	})
}

func TestADiscardedTableKeepsItsCounters(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(f *fixture) {
		def := readings()
		must(f, f.insert(def, daily, "1|2020-01-01|a", "2||b"))
		_, err := f.db.Reserve(f.Context(), def.Generation, "id", 2)
		must(f, err)
		must(f, f.db.Discard(f.Context(), def.Generation))
		f.restart()
		f.expectTaken(false, "t", "par_t_2020_01_01_d01_ts")
		next, err := f.db.Reserve(f.Context(), def.Generation, "id", 1)
		if must(f, err); next != 3 || f.batches() != 2 {
			f.Errorf("the next number is %d, and there are %d batches", next, f.batches())
		}
		must(f, f.insert(def, daily, "3|2020-01-01|c"))
		f.expect(def, "3|2020-01-01|c")
	})
}
