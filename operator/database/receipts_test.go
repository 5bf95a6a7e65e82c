package database

import (
	"fmt"
	"testing"
	"time"

	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
	"tributary/operator/batch"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
)

func TestReceiptsGoByAgeByCountAndWithTheirTable(t *testing.T) {
	t.Parallel()
	for name, at := range map[string]store.Location{"sqlite": sqlite.Folder(t.TempDir()), "psql": postgres.Server{URL: pgtest.Shared(t).URL("postgres"), Prefix: "receipts_"}} {
		t.Run(name, func(t *testing.T) { testReceiptsGo(t, at) })
	}
}

func testReceiptsGo(t *testing.T, at store.Location) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var db *Database
	open := func() {
		s, err := at.Open(ctx, "d")
		must(err)
		db, err = Open(ctx, s, "owner")
		must(err)
	}
	open()
	defer func() { must(db.Close()) }()
	def := &schema.Table{Database: "d", Name: "t", Generation: "g", Columns: []schema.Column{{ID: "a", Name: "a", Type: types.Int8}}}
	send := func(r batch.Receipt) Taken {
		t.Helper()
		one := rows.Row{types.NewInt(7), types.NewInt(1)}
		taken, err := db.Ingest(ctx, Intake{Table: def, Receipt: r, Rows: func() (rows.Reader, error) { return rows.Of(one, one), nil }})
		must(err)
		taken.Duplicates.Close()
		return taken
	}
	// pass lets time go by and receipts come, up to one after which old ones are looked for.
	pass := func(age time.Duration, count int64) {
		must(db.alone(ctx, func(tx *transaction) error {
			tx.receipts.reading += age
			tx.receipts.newest = (tx.receipts.newest + count) | (receiptStride - 1)
			return nil
		}))
		send(batch.Receipt{Source: fmt.Sprint(age, count), Sequence: 1})
	}
	expect := func(g tree.Generation, source string, want bool) {
		t.Helper()
		s, err := db.Snapshot(ctx)
		must(err)
		defer s.Close()
		r, err := s.Receipt(g, source)
		if must(err); (r.Source != "") != want {
			t.Fatalf("the receipt of %q is %+v", source, r)
		}
	}

	send(batch.Receipt{Source: "lasting", Sequence: 1, Lasting: true})
	first, repeat := send(batch.Receipt{Source: "old", Sequence: 1}), send(batch.Receipt{Source: "old", Sequence: 1})
	if !repeat.Repeated || repeat.Origin == "" || repeat.Origin != first.Origin || repeat.FirstRow != batch.RowID(1, 3) || repeat.LastRow != batch.RowID(1, 4) {
		t.Errorf("a repeat is told %+v", repeat)
	}
	pass(receiptLife-time.Hour, 0)
	expect("g", "old", true)
	send(batch.Receipt{Source: "young", Sequence: 1})
	must(db.Close())
	open()
	pass(2*time.Hour, 0)
	expect("g", "old", false)
	expect("g", "young", true)
	pass(0, receiptsKept)
	expect("g", "young", false)
	expect("g", "lasting", true)

	def = &schema.Table{Database: "d", Name: "u", Generation: "h", Columns: def.Columns}
	if send(batch.Receipt{Source: "lasting", Sequence: 1, Lasting: true}).Repeated {
		t.Error("another table's receipt counted")
	}
	must(db.Drop(ctx, "g"))
	expect("g", "lasting", false)
	expect("h", "lasting", true)
}
