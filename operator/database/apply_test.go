package database_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/partition"
)

// logged is two replicas of different stores, each in turn as a, that share a ledger.
type logged struct {
	*testing.T
	a, b    *fixture
	defined map[tree.Generation]*schema.Table
}

func onTwoLogs(t *testing.T, cases map[string]func(*logged, *schema.Table)) {
	for i, kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			a, b := keeping(t, kind), keeping(t, kinds[1-i])
			defined := map[tree.Generation]*schema.Table{}
			for n, name := range slices.Sorted(maps.Keys(cases)) {
				t.Run(name, func(t *testing.T) {
					p := &logged{T: t, a: &fixture{TB: t, location: a.location, db: a.db}, b: &fixture{TB: t, location: b.location, db: b.db}, defined: defined}
					def := readings()
					def.Generation, def.Name = tree.Generation(name), fmt.Sprint("t", n)
					defined[def.Generation] = def
					cases[name](p, def)
					p.level()
				})
			}
		})
	}
}

func keeping(t testing.TB, kind string) *fixture {
	f := newFixture(t, kind)
	f.db.KeepRows(true)
	return f
}

func (f *fixture) partsAfter(have batch.Vector) (parts [][]byte, _ error) {
	_, err := f.db.Missing(f.Context(), have, func(part []byte) error {
		parts = append(parts, part)
		return nil
	})
	return parts, err
}

func (p *logged) apply(to *fixture, parts ...[]byte) (database.Applied, error) {
	return to.db.Apply(p.Context(), func(g tree.Generation) (*schema.Table, error) { return p.defined[g], nil }, inMemory(parts))
}

func (p *logged) lacking(to, from *fixture) [][]byte {
	p.Helper()
	parts, err := from.partsAfter(to.db.Vector())
	must(p, err)
	return parts
}

func (p *logged) pull(to, from *fixture) database.Applied {
	p.Helper()
	applied, err := p.apply(to, p.lacking(to, from)...)
	must(p, err)
	return applied
}

func (p *logged) level() {
	p.Helper()
	p.pull(p.b, p.a)
	p.pull(p.a, p.b)
	if p.pull(p.b, p.a); !maps.Equal(p.a.db.Vector(), p.b.db.Vector()) {
		p.Fatalf("the vectors are %v and %v", p.a.db.Vector(), p.b.db.Vector())
	}
}

func (p *logged) expect(def *schema.Table, lines ...string) {
	p.Helper()
	p.level()
	p.a.expect(def, lines...)
	p.b.expect(def, lines...)
}

// rewrite gives the row with that id the values of a line, or without one deletes it.
func (f *fixture) rewrite(def *schema.Table, id int64, line ...string) {
	f.Helper()
	all := f.read(def)
	old := all[slices.IndexFunc(all, func(row rows.Row) bool { return row[0].Int() == id })]
	change := database.Change{Table: def, Partitioning: daily, Removed: source(removalOf(old))}
	if line != nil {
		change.Added = source(append(f.parse(def, line...)[0], old[len(old)-1]))
	}
	must(f, f.db.Commit(f.Context(), change))
}

func (f *fixture) expectVersions(want int) {
	f.Helper()
	if got := len(f.physical("_tributary_versions")); got != want {
		f.Fatalf("%d rows have a version, want %d", got, want)
	}
}

func (f *fixture) ingestOnce(def *schema.Table, sequence int64, lines ...string) database.Taken {
	f.Helper()
	given := f.parse(def, lines...)
	for i := range given {
		given[i] = append(slices.Clip(given[i]), types.NewInt(int64(i)))
	}
	taken, err := f.db.Ingest(f.Context(), database.Intake{Table: def, Rows: source(given...), Receipt: batch.Receipt{Source: "s", Sequence: sequence, Lasting: true}})
	must(f, err)
	taken.Duplicates.Close()
	return taken
}

// forged is the first batch of an origin that no database here has.
func forged(t testing.TB, steps ...batch.Step) (parts [][]byte) {
	e := batch.NewEncoder(batch.Mark{Origin: batch.NewOrigin(), Sequence: 1}, func(_ batch.Head, part []byte) error {
		parts = append(parts, part)
		return nil
	})
	for _, s := range steps {
		must(t, e.Write(s))
	}
	return parts
}

func targetOf(def *schema.Table) batch.Step {
	target := &batch.Target{Generation: def.Generation}
	for _, c := range def.Columns {
		target.Columns = append(target.Columns, batch.Column{ID: c.ID, Type: c.Type})
	}
	return batch.Step{Kind: batch.Targeted, Target: target}
}

func (f *fixture) rangeOf(row rows.Row) []batch.Range {
	_, n := batch.SplitRowID(row[len(row)-1].Int())
	return []batch.Range{{Origin: f.db.Written().Origin, First: n, Last: n}}
}

func TestReplicasConverge(t *testing.T) {
	onTwoLogs(t, map[string]func(*logged, *schema.Table){
		"the later update wins and a delete beats both": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, daily, "1|2020-01-01|x", "2|2020-01-01|x", "3||x"))
			p.level()
			p.a.rewrite(def, 1, "1|2020-01-02|early")
			p.b.rewrite(def, 1, "1|2020-01-03|late")
			p.b.rewrite(def, 2)
			p.a.rewrite(def, 2, "2|2020-01-01|after the delete")
			p.expect(def, "1|2020-01-03|late", "3||x")
			p.b.expectVersions(1)
			must(p, p.a.db.Empty(p.Context(), def.Generation))
			p.expect(def)
			p.a.expectVersions(0)
			p.b.expectVersions(0)
			p.b.expectSegments(def, def.Name)
		},
		"a drop takes only what the dropper had seen": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, daily, "1|2020-01-01|", "2|2020-01-02|", "3|2020-01-02|", "4|2020-01-03|"))
			p.level()
			must(p, p.b.insert(def, daily, "5|2020-01-02|unseen"))
			p.b.rewrite(def, 3, "3|2020-01-03|moved")
			segments := p.a.snapshot().Segments(def.Generation)
			_, err := p.a.db.DropPartitions(p.Context(), def.Generation, []partition.Key{segments[1].Key, segments[2].Key})
			must(p, err)
			p.expect(def, "4|2020-01-03|", "5|2020-01-02|unseen")
			p.b.expectSegments(def, def.Name, segments[2].Name, segments[3].Name)
		},
		"a table is discarded where that empties it": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, daily, "1|2020-01-01|"))
			p.level()
			must(p, p.b.insert(def, nil, "2||unseen"))
			must(p, p.a.db.Discard(p.Context(), def.Generation))
			for _, applied := range []database.Applied{p.pull(p.b, p.a), p.pull(p.a, p.b)} {
				if !slices.Equal(applied.Tables, []tree.Generation{def.Generation}) {
					p.Fatalf("got %+v", applied)
				}
			}
			p.expect(def, "2||unseen")
			must(p, p.a.db.Discard(p.Context(), def.Generation))
			if applied := p.pull(p.b, p.a); applied.Tables != nil || len(applied.Discarded) != 1 {
				p.Fatalf("got %+v", applied)
			}
			p.b.expectSegments(def)
		},
		"a dropped table's rows are skipped": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, nil, "1||"))
			p.a.rewrite(def, 1, "1||y")
			p.a.rewrite(def, 1)
			delete(p.defined, def.Generation)
			p.level()
			p.b.expectSegments(def)
		},
		"older columns are filled in and newer ones wait": func(p *logged, def *schema.Table) {
			wider := def.Clone()
			wider.Columns[0].Type = types.Int8
			wider.Columns = append(wider.Columns, schema.Column{ID: "n", Name: "n", Type: types.Int4, Missing: types.NewInt(7)})
			must(p, p.a.insert(wider, nil, "5000000000||new|1"))
			must(p, p.b.insert(def, nil, "1||old"))
			_, err := p.apply(p.b, p.lacking(p.b, p.a)...)
			_ = refused(p, err, pgerr.ObjectNotInPrerequisiteState)
			p.defined[def.Generation] = wider
			p.expect(wider, "1||old|7", "5000000000||new|1")
		},
		"a request that both stored counts once": func(p *logged, def *schema.Table) {
			p.a.ingestOnce(def, 1, "1||", "2||")
			p.b.ingestOnce(def, 1, "1||", "2||")
			p.expect(def, "1||", "2||")
			p.a.ingestOnce(def, 2, "3||")
			if p.level(); !p.b.ingestOnce(def, 2, "3||").Repeated {
				p.Fatal("the receipt did not travel")
			}
			p.a.ingestOnce(def, 3, "4||")
			p.b.ingestOnce(def, 3, "4||")
			p.a.ingestOnce(def, 4, "5||") // so only b can tell
			p.expect(def, "1||", "2||", "3||", "4||", "5||")
		},
		"only the rows that ingest stored travel": func(p *logged, def *schema.Table) {
			def.Indexes = []schema.Index{key("once", "id")}
			p.a.ingestOnce(def, 1, "1||first", "1||second", "2||")
			if applied := p.pull(p.b, p.a); applied.Rows != 2 || applied.Batches != 1 {
				p.Fatalf("got %+v", applied)
			}
			p.expect(def, "1||first", "2||")
		},
		"an update follows one from a clock that is years ahead": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, nil, "1||"))
			p.level()
			ahead := batch.Stamp(time.Now().AddDate(9, 0, 0).UnixMicro())
			_, err := p.apply(p.b, forged(p, targetOf(def),
				batch.Step{Kind: batch.Updated, Ranges: p.a.rangeOf(p.a.read(def)[0]), Rows: p.a.parse(def, "1||ahead"), Stamps: []batch.Stamp{ahead}},
				batch.Step{Kind: batch.Ended, Stamp: ahead})...)
			must(p, err)
			p.expect(def, "1||ahead")
			p.b.rewrite(def, 1, "1||after")
			p.expect(def, "1||after")
			history, err := p.b.snapshot().History()
			if must(p, err); history[len(history)-1].Stamp > batch.Stamp(time.Now().Add(time.Minute).UnixMicro()) {
				p.Fatal("the clock followed")
			}
			must(p, p.a.db.Empty(p.Context(), def.Generation))
		},
		"a batch applies whole, once and in order": func(p *logged, def *schema.Table) {
			must(p, p.a.insert(def, nil, "1||"))
			var many []rows.Row
			for i := range 3000 {
				many = append(many, rows.Row{types.NewInt(int64(i + 2)), types.Null, types.NewStr(fmt.Sprintf("%200d", i))})
			}
			must(p, p.a.db.Commit(p.Context(), database.Change{Table: def, Added: source(many...)}))
			parts, before := p.lacking(p.b, p.a), p.b.db.Vector()
			early := forged(p, targetOf(def), batch.Step{Kind: batch.Removed, Ranges: p.a.rangeOf(p.a.read(def)[0])}, batch.Step{Kind: batch.Ended})
			for _, bad := range []struct {
				parts [][]byte
				code  pgerr.Code
			}{
				{parts[1:], pgerr.ObjectNotInPrerequisiteState}, {early, pgerr.ObjectNotInPrerequisiteState},
				{parts[:len(parts)-1], pgerr.ProtocolViolation}, {[][]byte{parts[0], parts[2]}, pgerr.DataCorrupted}, {[][]byte{parts[0], parts[1][1:]}, pgerr.DataCorrupted},
			} {
				_, err := p.apply(p.b, bad.parts...)
				_ = refused(p, err, bad.code)
			}
			if p.b.expect(def); !maps.Equal(before, p.b.db.Vector()) {
				p.Fatal("the vector moved")
			}
			changed := p.b.db.Changed()
			for _, want := range []int64{3001, 0} {
				applied, err := p.apply(p.b, slices.Concat(parts, parts)...)
				if must(p, err); applied.Rows != want || len(p.b.read(def)) != 3001 {
					p.Fatalf("got %+v", applied)
				}
			}
			<-changed
			if relayed, err := p.b.partsAfter(before); err != nil || !slices.EqualFunc(relayed, parts, slices.Equal) {
				p.Fatalf("the relayed bytes differ: %v", err)
			}
		},
	})
}

func TestTheLogIsTrimmed(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def := readings()
		var vectors []batch.Vector
		for i := range 5 {
			must(f, f.insert(def, nil, fmt.Sprint(i, "||"), "9||"))
			if vectors = append(vectors, f.db.Vector()); i == 0 && f.db.LogBytes() != 0 {
				f.Fatal("a sole operator kept rows")
			}
			f.db.KeepRows(true)
		}
		servesFrom := func(oldest int) {
			f.Helper()
			for i, have := range slices.Concat([]batch.Vector{nil}, vectors) {
				parts, err := f.partsAfter(have)
				lag, lagErr := f.db.Behind(f.Context(), have)
				kept := int64(5 - max(i, oldest))
				if must(f, lagErr); lag.Batches != int64(5-i) || lag.Rows != 2*kept || lag.NeedsSnapshot != (i < oldest) || (lag.Age > 0) != (kept > 0) {
					f.Fatalf("after %d batches: %+v", i, lag)
				}
				if errors.Is(err, database.ErrSnapshotNeeded) != (i < oldest) || i >= oldest && len(parts) != 5-i {
					f.Fatalf("after %d batches: %d parts, %v", i, len(parts), err)
				}
			}
		}
		servesFrom(1)
		must(f, f.db.Trim(f.Context(), vectors[1], 1<<20))
		size := f.db.LogBytes()
		if f.restart(); f.db.LogBytes() != size {
			f.Fatalf("%d bytes became %d", size, f.db.LogBytes())
		}
		servesFrom(2)
		must(f, f.db.Trim(f.Context(), nil, size-1))
		servesFrom(3)
		must(f, f.db.Trim(f.Context(), vectors[4], size))
		if servesFrom(5); f.db.LogBytes() != 0 || len(f.physical("_tributary_log_parts")) != 0 {
			f.Fatal("the log is not empty")
		}
	})
}

func BenchmarkReplicate(b *testing.B) {
	benchmarkBoth(b, func(b *testing.B, f *fixture, def *schema.Table) {
		from, definitions := keeping(b, "sqlite"), func(tree.Generation) (*schema.Table, error) { return def, nil }
		f.db.KeepRows(true)
		for n := 0; b.Loop(); n++ {
			must(b, from.db.Commit(b.Context(), sensorRows(def, n, benchmarkBatch)))
			parts, err := from.partsAfter(f.db.Vector())
			must(b, err)
			_, err = f.db.Apply(b.Context(), definitions, inMemory(parts))
			must(b, err)
		}
		b.ReportMetric(float64(b.N*benchmarkBatch)/b.Elapsed().Seconds(), "rows/s")
		b.ReportMetric(float64(f.db.LogBytes())/float64(b.N*benchmarkBatch), "log-B/row")
	})
}
