package sqlite_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"zombiezen.com/go/sqlite/sqlitex"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/waittest"
	"tributary/operator/store"
	"tributary/operator/store/sqlite"
	"tributary/operator/store/storetest"
)

// numbered makes rows whose identities step from first. They hold NULLs, and strings of up to 200 bytes.
func numbered(first, step int64, count int) []rows.Row {
	chunk := rows.NewChunk(count, 2)
	for i, row := range chunk {
		id := first + step*int64(i)
		if row[1] = types.NewInt(id); id%7 != 0 {
			row[0] = types.NewStr(strings.Repeat(fmt.Sprint(id%10), int(id%200)))
		}
	}
	return chunk
}

func insert(t *testing.T, s store.Store, table store.Table, chunk []rows.Row) error {
	return s.Write(t.Context(), func(w store.Writer) error { return w.Insert(table, chunk) })
}

func TestInsertsKeepIdentities(t *testing.T) {
	for _, column := range []types.Type{types.Text, types.Bytea} {
		for _, count := range []int{3, 100, 3000} {
			s, table, conn := beside(t, column)
			index := store.Index{Name: "x", Columns: []store.IndexColumn{{Name: "v"}}}
			storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateIndex("t", index) }))
			early, gapped, late, latest := numbered(1, 1, count), numbered(10_000, 2, count), numbered(20_000, 1, count), numbered(30_000, 1, count)
			storetest.Must(t, insert(t, s, table, gapped))
			storetest.Must(t, insert(t, s, table, late))
			storetest.Must(t, insert(t, s, table, early))
			_ = storetest.Refused(t, insert(t, s, table, numbered(20_000+int64(count)-1, 1, count)), pgerr.UniqueViolation)
			storetest.Must(t, sqlitex.ExecuteTransient(conn, "INSERT INTO t (v) VALUES (NULL)", nil))
			storetest.Must(t, insert(t, s, table, latest))

			scan := table.Scan()
			got, err := store.Collect(snapshot(t, s), scan.Sorted([]tree.SortKey{{Expr: scan.Columns[1].Ref()}}))
			storetest.Must(t, err)
			foreign := []rows.Row{{types.Null, types.NewInt(store.ForeignRows + 1)}}
			storetest.Same(t, "rows", got, slices.Concat(early, gapped, late, latest, foreign))
		}
	}
}

func TestOurWritesFireNoTriggers(t *testing.T) {
	s, table, conn := beside(t, types.Text)
	storetest.Must(t, sqlitex.ExecuteTransient(conn, "CREATE TRIGGER g BEFORE INSERT ON t BEGIN SELECT RAISE(ABORT, 'fired'); END", nil))
	storetest.Must(t, insert(t, s, table, numbered(1, 1, 1)))
}

func TestTheLogIsCopiedToTheFile(t *testing.T) {
	folder, table := sqlite.Folder(t.TempDir()), store.Table{Name: "t", Columns: []store.Column{{Name: "v", Type: types.Text}}}
	s := storetest.Open(t, folder, "d")
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateTable(table) }))
	const size = 33 << 20
	storetest.Must(t, insert(t, s, table, []rows.Row{{types.NewStr(strings.Repeat("x", size)), types.NewInt(1)}}))
	waittest.Until(t, time.Minute, "the row is in the file", func() bool {
		info, err := os.Stat(folder.Path("d"))
		storetest.Must(t, err)
		return info.Size() > size
	})
}
