package storetest

import (
	"errors"
	"math"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/operator/store"
)

func testRows(f fixture) {
	table := f.numbers("rows", 3)
	unique := store.Index{Name: "rows_key", Columns: []store.IndexColumn{{Name: "n", Descending: true}}, Unique: true}
	f.write(func(w store.Writer) error {
		Must(f, w.Put(table, Ints(3, 1)))
		deleted, err := w.Delete(table, []int64{2, 2, 99})
		Same(f, "deleted", deleted, []rows.Row{Ints(2, 2)})
		return err
	})
	Same(f, "left", f.contents(table), []rows.Row{Ints(3, 1), Ints(3, 3)})
	_ = Refused(f, f.store.Write(f.Context(), func(w store.Writer) error { return w.CreateIndex(table.Name, unique) }), pgerr.UniqueViolation)
	f.write(func(w store.Writer) error {
		Must(f, w.Put(table, Ints(1, 1)))
		Must(f, w.CreateIndex(table.Name, unique))
		return w.Insert(table, []rows.Row{{types.Null, types.NewInt(4)}, {types.Null, types.NewInt(5)}})
	})
	again := func(w store.Writer) error { return w.Insert(table, []rows.Row{Ints(7, 7), Ints(3, 8)}) }
	_ = Refused(f, f.store.Write(f.Context(), again), pgerr.UniqueViolation)
	f.write(func(w store.Writer) error { return errors.Join(w.DropIndex(unique.Name), again(w)) })
	found, err := f.snapshot().Find(table, []int{1, 0}, []rows.Row{Ints(8, 3), Ints(7, 3), Ints(1, 1)})
	Must(f, err)
	Same(f, "found by two columns", byIdentity(found), []rows.Row{Ints(1, 1), Ints(3, 8)})
}

func testRollback(f fixture) {
	table, failure := f.numbers("rollback", 1), errors.New("given up")
	err := f.store.Write(f.Context(), func(w store.Writer) error {
		Must(f, w.Insert(table, []rows.Row{Ints(2, 2)}))
		own, err := store.Collect(w, inOrder(table.Scan()))
		Must(f, err)
		Same(f, "a transaction's own writes", own, []rows.Row{Ints(1, 1), Ints(2, 2)})
		Must(f, w.DropTable(table.Name))
		return failure
	})
	if !errors.Is(err, failure) {
		f.Fatalf("got %v", err)
	}
	Same(f, "after a rollback", f.contents(table), []rows.Row{Ints(1, 1)})
}

func testColumns(f fixture) {
	const count = rows.ChunkSize + 1
	table, negativeZero := f.numbers("columns", count), types.NewFloat(math.Copysign(0, -1))
	added := store.Column{Name: "added", Type: types.Float8}
	f.write(func(w store.Writer) error {
		return errors.Join(
			w.Put(table, rows.Row{types.Null, types.NewInt(1)}),
			w.AddColumn(table.Name, added, negativeZero),
			w.AddColumn(table.Name, store.Column{Name: "gone", Type: types.Text}, types.Null),
			w.RetypeColumn(table.Name, table.Columns[0], types.Float8),
			w.RenameColumn(table.Name, "n", "x"),
			w.DropColumn(table.Name, "gone"),
			w.RenameTable(table.Name, "renamed"))
	})
	table = store.Table{Name: "renamed", Columns: []store.Column{{Name: "x", Type: types.Float8}, added}}
	want := []rows.Row{{types.Null, negativeZero, types.NewInt(1)}}
	for n := int64(2); n <= count; n++ {
		want = append(want, rows.Row{types.NewFloat(float64(n)), negativeZero, types.NewInt(n)})
	}
	want = append(want, rows.Row{negativeZero, types.NewFloat(1), types.NewInt(count + 1)})
	f.write(func(w store.Writer) error { return w.Insert(table, want[count:]) })
	Same(f, "altered", f.contents(table), want)
}

func testNames(f fixture) {
	const odd = `a"; DROP TABLE 'x' -- ?1 $1 \`
	table := f.create(odd, []store.Column{{Name: odd, Type: types.Int8}, {Name: "rowid", Type: types.Int8}}, []rows.Row{Ints(5, 6)})
	Same(f, "oddly named", f.contents(table), []rows.Row{Ints(5, 6, 1)})
	Same(f, "no columns", f.contents(f.create("text", nil, []rows.Row{{}})), []rows.Row{Ints(1)})
	f.write(func(w store.Writer) error {
		Must(f, w.CreateIndex(odd, store.Index{Name: "an index", Columns: []store.IndexColumn{{Name: odd}}}))
		for name, want := range map[string]bool{odd: true, "an index": true, "free": false} {
			taken, err := w.Taken(name)
			if Must(f, err); taken != want {
				f.Errorf("%q taken: %v", name, taken)
			}
		}
		return nil
	})
}
