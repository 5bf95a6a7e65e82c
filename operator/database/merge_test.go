package database_test

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/partition"
)

func (f *fixture) exportFor(to *fixture) (parts [][]byte) {
	f.Helper()
	have, err := to.db.Seen(f.Context())
	must(f, err)
	_, err = f.db.Export(f.Context(), have, collectParts(&parts))
	must(f, err)
	return parts
}

func (f *fixture) mergeParts(parts [][]byte, tables ...*schema.Table) error {
	_, err := f.db.Merge(f.Context(), definitionsAmong(tables...), feedParts(parts), f.TempDir())
	return err
}

func (f *fixture) digests() database.Digests {
	f.Helper()
	d, err := f.db.Digests(f.Context())
	must(f, err)
	return d
}

func (f *fixture) expectDigestsOf(other *fixture) {
	f.Helper()
	if got, want := f.digests(), other.digests(); !reflect.DeepEqual(got, want) {
		f.Fatalf("got the digests %v, want %v", got, want)
	}
}

func TestDigestsAreEqualAcrossStoresAndSeeEveryValue(t *testing.T) {
	a, b := newFixture(t, "sqlite"), newFixture(t, "psql")
	def := table("t", column("id", types.Int4), column("f", types.Float8), column("r", types.Float4), column("n", types.Numeric), column("s", types.Text),
		column("j", types.JSONB), column("at", types.Timestamptz), column("i", types.Interval), column("b", types.Bytea), column("yes", types.Bool))
	must(t, a.insert(def, nil, `1|NaN|0.1|1.50|é|{"b": 1.0, "a": []}|infinity|1 mon -3 days|\x00ff|t`, `2|-0|-Infinity|-0.001| |null|2020-01-01 00:00:00.000001+02|0|\x|f`, "3"))
	must(t, b.mergeParts(a.exportFor(b), def))
	b.expectDigestsOf(a)

	before, row := a.digests().Of(def.Generation), a.read(def)[2]
	changed := append(a.parse(def, "3|1")[0], row[len(row)-1])
	must(t, a.db.Commit(t.Context(), database.Change{Table: def, Removed: source(removalOf(row)), Added: source(changed)}))
	if after := a.digests().Of(def.Generation); after.Rows != 3 || after.Hash == before.Hash {
		t.Errorf("an update took the digest from %v to %v", before, after)
	}
	must(t, b.mergeParts(a.exportFor(b), def))
	b.expectDigestsOf(a)
}

func TestASnapshotSendsOnlyWhatIsLacking(t *testing.T) {
	onBothStores(t, func(a *fixture) {
		b, def, empty := newFixture(a, "sqlite"), readings(), table("empty", column("id", types.Int4))
		lines := make([]string, 3*rows.ChunkSize)
		for i := range lines {
			lines[i] = fmt.Sprintf("%d|2020-0%d-05|%s", i, 1+i%2, rand.Text()+rand.Text())
		}
		receipt := batch.Receipt{Source: "door", Sequence: 4, Note: []byte{0xff}, Lasting: true}
		must(a, a.insert(def, monthly, lines...))
		must(a, a.db.Define(a.Context(), empty))
		taken, err := a.db.Ingest(a.Context(), database.Intake{Table: def, Rows: source(), Receipt: receipt})
		must(a, err)
		taken.Duplicates.Close()
		whole := a.exportFor(b)
		must(a, b.mergeParts(whole, def, empty))
		b.expectDigestsOf(a)
		b.expectSegments(def, "t", "par_t_2020_01_m01_ts", "par_t_2020_02_m01_ts")
		if got, err := b.snapshot().Receipt(def.Generation, "door"); err != nil || !reflect.DeepEqual(got, receipt) {
			a.Errorf("got the receipt %v and %v", got, err)
		}

		must(a, a.insert(def, monthly, "-1|2020-02-01|new"))
		rest := a.exportFor(b)
		applied, err := b.db.Merge(a.Context(), definitionsAmong(def, empty), feedParts(rest), "")
		if must(a, err); applied.Rows != 1 || applied.Batches != 1 {
			a.Errorf("applied %+v", applied)
		}
		b.expectDigestsOf(a)
		if one, all := len(slices.Concat(rest...)), len(slices.Concat(whole...)); one > all/5 {
			a.Errorf("one row took %d bytes, and all %d", one, all)
		}
	})
}

func TestASnapshotCarriesTheDropOfAnEmptyPartition(t *testing.T) {
	onBothStores(t, func(b *fixture) {
		a, def := newFixture(b, "sqlite"), readings()
		names := []string{"t", "par_t_2020_01_01_d01_ts", "par_t_2020_01_02_d01_ts", "par_t_2020_01_03_d01_ts", "par_t_2020_01_04_d01_ts"}
		must(b, a.insert(def, daily, "1|2020-01-01|", "2|2020-01-02|", "3|2020-01-03|"))
		must(b, b.mergeParts(a.exportFor(b), def))
		a.rewrite(def, 1)
		a.rewrite(def, 2)
		must(b, b.mergeParts(a.exportFor(b), def))
		segments := b.expectSegments(def, names[:4]...)

		_, err := a.db.DropPartitions(b.Context(), def.Generation, []partition.Key{segments[2].Key})
		must(b, err)
		must(b, b.insert(def, daily, "4|2020-01-04|unseen"))
		must(b, b.mergeParts(a.exportFor(b), def))
		b.expectSegments(def, slices.Delete(names, 2, 3)...)
		b.expect(def, "3|2020-01-03|", "4|2020-01-04|unseen")
	})
}

func TestWritesGoOnAtBothEndsOfASnapshot(t *testing.T) {
	onBothStores(t, func(a *fixture) {
		b, def := newFixture(a, "sqlite"), readings()
		must(a, a.insert(def, daily, "1|2020-01-01"))
		var parts [][]byte
		_, err := a.db.Export(a.Context(), nil, func(part []byte) error {
			parts = append(parts, part)
			return a.insert(def, daily, "2|2020-01-01")
		})
		must(a, err)
		next, own := feedParts(parts[1:]), false
		_, err = b.db.Merge(a.Context(), definitionsAmong(def), func() ([]byte, error) {
			if own {
				return next()
			}
			own = true
			return parts[0], b.insert(def, daily, "3|2020-01-02")
		}, "")
		must(a, err)
		b.expect(def, "1|2020-01-01", "3|2020-01-02")
	})
}

func TestABrokenSnapshotChangesNothing(t *testing.T) {
	a, b, c, def := newFixture(t, "sqlite"), newFixture(t, "sqlite"), newFixture(t, "sqlite"), readings()
	must(t, a.insert(def, daily, "1|2020-01-01", "2|2020-01-02"))
	parts := a.exportFor(b)
	for i := range parts {
		_ = refused(t, b.mergeParts(parts[:i], def), pgerr.ConnectionFailure)
		_ = refused(t, b.mergeParts(slices.Concat(parts[:i], [][]byte{parts[i][1:]}, parts[i+1:]), def), pgerr.DataCorrupted)
		if i < len(parts)-1 {
			_ = refused(t, b.mergeParts(slices.Concat(parts[:i], parts[i+1:]), def), pgerr.DataCorrupted)
			_ = refused(t, b.mergeParts(slices.Concat(parts[:i+1], parts[i:]), def), pgerr.DataCorrupted)
		}
	}
	b.expectDigestsOf(c)
	must(t, b.mergeParts(parts, def))
	must(t, a.insert(def, daily, "3|2020-01-02"))
	_ = refused(t, c.mergeParts(a.exportFor(b), def), pgerr.ObjectNotInPrerequisiteState)
	c.expect(def)
}

func BenchmarkExportAndMerge(b *testing.B) {
	const count = 500_000
	from, def := newFixture(b, "sqlite"), readings()
	all := rows.NewChunk(count, len(def.Columns))
	for i, row := range all {
		row[0], row[1], row[2] = types.NewInt(int64(i)), types.NewInt(int64(i)*1_000_000), types.NewStr(fmt.Sprint("device", i%200))
	}
	must(b, from.db.Commit(b.Context(), database.Change{Table: def, Partitioning: daily, Added: source(all...)}))
	for b.Loop() {
		to := newFixture(b, "sqlite")
		must(b, to.mergeParts(from.exportFor(to), def))
	}
	b.ReportMetric(float64(b.N)*count/b.Elapsed().Seconds(), "rows/s")
}
