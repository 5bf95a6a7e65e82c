package database_test

import (
	"fmt"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/database"
	"tributary/operator/store"
)

func TestATableFollowsItsDefinition(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		old := readings(key("t_pkey", "id", "ts"), schema.Index{Name: "by_v", Columns: []schema.IndexColumn{{ID: "v"}}})
		must(f, f.insert(old, daily, "1|2026-08-11|a", "2||b"))

		next := table("t", column("id", types.Float8), column("ts", types.Timestamp), column("new", types.Int4))
		next.Name, next.Dropped, next.Indexes = "u", []tree.AttrID{"v"}, old.Indexes[:1]
		next.Columns[0].Name, next.Columns[1].Name, next.Columns[2].Name = "ts", "id", "v"
		next.Columns[2].Missing = types.NewInt(7)
		f.expect(next, "1|2026-08-11|7", "2||7") // a reader may be ahead of the store
		for range 2 {
			must(f, f.db.Define(f.Context(), next))
			f.restart()
		}
		f.expect(next, "1|2026-08-11|7", "2||7")
		f.expectSegments(next, "u", "par_u_2026_08_11_d01_id")
		f.expectTaken(false, "t", "by_v", "par_t_2026_08_11_d01_ts")
		if got := f.physical("par_u_2026_08_11_d01_id", store.Column{Name: "ts", Type: types.Float8}); got[0][0].Float() != 1 {
			f.Fatalf("the renamed column holds %v", got)
		}

		must(f, f.insert(old, daily, "3|2026-08-11|dropped")) // and a writer behind it
		must(f, f.insert(next, daily, "3.5|2026-08-12|"))
		_ = refused(f, f.insert(next, daily, "1|2026-08-11|"), pgerr.UniqueViolation)
		_, err := read(f.snapshot(), old)
		_ = refused(f, err, pgerr.SerializationFailure)
	})
}

func TestAnOlderDefinitionLosesNoData(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		old, next := table("t", column("n", types.Int4)), table("t", column("n", types.Int8), column("s", types.Text))
		must(f, f.insert(old, nil, "1"))
		must(f, f.insert(next, nil, "5000000000|kept"))
		must(f, f.db.Define(f.Context(), old))
		_ = refused(f, f.db.Define(f.Context(), table("t", column("n", types.Date))), pgerr.DatatypeMismatch)
		f.expect(next, "1|", "5000000000|kept")
	})
}

func TestThePartitionColumnCanBeDropped(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		must(f, f.insert(readings(), daily, "1|2026-08-11|a"))
		next := table("t", column("id", types.Int4), column("v", types.Text))
		next.Dropped, next.Indexes = []tree.AttrID{"ts"}, []schema.Index{key("k", "id")}
		must(f, f.db.Define(f.Context(), next))
		must(f, f.insert(next, daily, "2|b"))
		_ = refused(f, f.insert(next, nil, "1|c"), pgerr.UniqueViolation)
		f.expect(next, "1|a", "2|b")
		if s := f.expectSegments(next, "t", "par_t_2026_08_11_d01_ts")[1]; s.Column != "" {
			f.Fatalf("%v is still bounded", s)
		}
	})
}

func TestCollidingNamesAreKeptApart(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		f.direct(func(w store.Writer) error { return w.CreateTable(store.Table{Name: "theirs"}) })
		long := strings.Repeat("é", 31)
		var defs []*schema.Table
		for i, name := range []string{"t", "T", "theirs", "par_t_2026_08_11_d01_ts", "_tributary_log", "sqlite_master", "sqlite", "SQLite", "pg_class", long, long + "x"} {
			def := table(name, column("a", types.Int4), column("A", types.Int4), column("_row", types.Int4), column("xmin", types.Int4), column("ts", types.Date))
			def.Indexes, defs = []schema.Index{key("t", "A", "ts")}, append(defs, def)
			must(f, f.insert(def, daily, fmt.Sprintf("1|2|3|%d|2026-08-11", i), "2|3|4|5|2026-08-12"))
		}
		f.restart()
		for i, def := range defs {
			f.expect(def, fmt.Sprintf("1|2|3|%d|2026-08-11", i), "2|3|4|5|2026-08-12")
		}
	})
}

func TestGenerationsShareNothing(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		old, next := readings(), readings()
		next.Generation = "next"
		must(f, f.insert(old, daily, "1|2026-08-11|", "2||"))
		must(f, f.insert(next, nil, "3||"))
		for range 2 {
			must(f, f.db.Drop(f.Context(), old.Generation))
		}
		f.restart()
		f.expectSegments(old)
		f.expectTaken(false, "par_t_2026_08_11_d01_ts", "t_2")
		if got := f.physical("t", store.Column{Name: "id", Type: types.Int4}); len(got) != 1 || got[0][0].Int() != 3 || len(f.db.Tables()) != 1 {
			f.Fatalf("the name t holds %v, of %d tables", got, len(f.db.Tables()))
		}
	})
}

func TestASnapshotKeepsItsStateOrSaysSo(t *testing.T) {
	onBothStores(t, func(f *fixture) {
		def, emptied := readings(), table("emptied", column("n", types.Int4))
		must(f, f.insert(def, daily, "1|2026-08-11|"))
		must(f, f.insert(emptied, nil, "1"))
		s, wider := f.snapshot(), def.Clone()
		wider.Columns = append(wider.Columns, column("new", types.Int4))
		must(f, f.insert(wider, daily, "2|2026-08-11||1", "3|2026-08-12||1"))
		must(f, f.db.Commit(f.Context(), database.Change{Table: emptied, Truncate: true}))
		found, err := read(s, wider)
		if must(f, err); len(found) != 1 || !found[0][3].IsNull() {
			f.Fatalf("the snapshot holds %v", found)
		}
		if found, err = read(s, emptied); f.db.Kind() == "psql" {
			_ = refused(f, err, pgerr.SerializationFailure)
		} else if len(found) != 1 {
			f.Fatalf("the snapshot holds %v (%v)", found, err)
		}
		f.expect(emptied)
	})
}
