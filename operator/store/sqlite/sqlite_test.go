package sqlite_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	driver "zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
	"tributary/operator/store/sqlite"
	"tributary/operator/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// Rest may come at any moment, so it comes all the time.
func TestSuite(t *testing.T) {
	var resting sync.WaitGroup
	t.Cleanup(resting.Wait)
	resting.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			sqlite.Rest()
		}
	})
	storetest.Run(t, sqlite.Folder(t.TempDir()))
}

func TestNamesStayInTheFolder(t *testing.T) {
	folder := sqlite.Folder(t.TempDir())
	for _, name := range []string{"..", "../x", "/etc/x", "a/../../b", `..\x`, "", "a\x00b"} {
		if path := folder.Path(name); filepath.Dir(path) != string(folder) || strings.ContainsRune(path, 0) {
			t.Errorf("%q is kept in %q", name, path)
		}
	}
}

func TestAnotherKindOfFileIsRefused(t *testing.T) {
	folder := sqlite.Folder(t.TempDir())
	storetest.Must(t, os.WriteFile(folder.Path("d"), []byte(strings.Repeat("not a database\n", 100)), 0o600))
	_, err := folder.Open(t.Context(), "d")
	_ = storetest.Refused(t, err, pgerr.DataCorrupted)
}

// beside makes a table t with a column v, and gives another program's connection to it.
func beside(t *testing.T, column types.Type) (store.Store, store.Table, *driver.Conn) {
	folder, table := sqlite.Folder(t.TempDir()), store.Table{Name: "t", Columns: []store.Column{{Name: "v", Type: column}}}
	s := storetest.Open(t, folder, "d")
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateTable(table) }))
	conn, err := driver.OpenConn(folder.Path("d"))
	storetest.Must(t, err)
	t.Cleanup(func() { storetest.Must(t, conn.Close()) })
	return s, table, conn
}

func snapshot(t *testing.T, s store.Store) store.Snapshot {
	snapshot, err := s.Snapshot(t.Context())
	storetest.Must(t, err)
	t.Cleanup(snapshot.Close)
	return snapshot
}

func TestAnotherProgramsRow(t *testing.T) {
	s, table, conn := beside(t, types.Timestamp)
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.Insert(table, []rows.Row{storetest.Ints(1e6, 1)}) }))
	storetest.Must(t, sqlitex.ExecuteTransient(conn, "INSERT INTO t (v) SELECT strftime('%Y-%m-%dT%H:%M:%f', v, '+1 second') FROM t", nil))
	got, err := store.Collect(snapshot(t, s), table.Scan())
	storetest.Must(t, err)
	storetest.Same(t, "rows", got, []rows.Row{storetest.Ints(1e6, 1), storetest.Ints(2e6, store.ForeignRows+1)})
}

func TestUnreadableValues(t *testing.T) {
	for literal, column := range map[string]types.Type{
		"'seven'": types.Int4, "1.5": types.Int8, "70000": types.Int2, "2": types.Bool, "'x'": types.Float8, "1e300": types.Float4,
		"'now'": types.Timestamp, "'2026-02-30 00:00:00'": types.Timestamptz, "'2026-13-01'": types.Date, "x'00'": types.Text,
		"CAST(x'ff' AS TEXT)": types.Text, "'text'": types.Bytea, "'{'": types.JSONB, "'>9999999-01-01'": types.Date,
		"'.0001-01-01 00:00:00'": types.Timestamp,
	} {
		s, table, conn := beside(t, column)
		storetest.Must(t, sqlitex.ExecuteTransient(conn, "INSERT INTO t (v) VALUES ("+literal+")", nil))
		_, err := store.Collect(snapshot(t, s), table.Scan())
		if err == nil || !strings.Contains(err.Error(), `column "v" of table "t"`) {
			t.Errorf("%s as %s: %v", literal, column, err)
		}
	}
}

func TestQueriesUseIndexes(t *testing.T) {
	for _, column := range []types.Type{types.Timestamptz, types.Int4, types.Float8, types.Varchar, types.Bpchar} {
		s, table, conn := beside(t, column)
		index := store.Index{Name: "x", Columns: []store.IndexColumn{{Name: "v"}}}
		storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateIndex("t", index) }))
		storetest.Must(t, sqlitex.ExecuteTransient(conn, "SELECT * FROM t", nil))
		scan := table.Scan()
		v := scan.Columns[0].Ref()
		if wider, ok := map[types.Kind]types.Type{types.KindInt4: types.Int8, types.KindVarchar: types.Text}[column.Kind]; ok {
			v = tree.Cast(v, wider)
		}
		q := scan.Filtered(tree.Test(tree.OpGe, v, tree.Const(v.Type, types.NewInt(0)))).
			Sorted([]tree.SortKey{{Expr: v, Descending: true, NullsFirst: true}}).Limited(tree.Int8(10), nil)
		_, sql, err := snapshot(t, s).Query(q, datetime.UTC)
		storetest.Must(t, err)
		var plan string
		storetest.Must(t, sqlitex.ExecuteTransient(conn, "EXPLAIN QUERY PLAN "+sql, &sqlitex.ExecOptions{
			Args:       []any{nil},
			ResultFunc: func(stmt *driver.Stmt) error { plan += stmt.GetText("detail"); return nil },
		}))
		if !strings.HasPrefix(plan, "SEARCH") || strings.Contains(plan, "TEMP B-TREE") {
			t.Errorf("%s: %s", sql, plan)
		}
	}
}

func TestAFileInUTF16(t *testing.T) {
	folder, table := sqlite.Folder(t.TempDir()), store.Table{Name: "t", Columns: []store.Column{{Name: "v", Type: types.Text}}}
	conn, err := driver.OpenConn(folder.Path("d"), driver.OpenReadWrite, driver.OpenCreate)
	storetest.Must(t, err)
	storetest.Must(t, sqlitex.ExecuteTransient(conn, "PRAGMA encoding = 'UTF-16'", nil))
	storetest.Must(t, sqlitex.ExecuteTransient(conn, "CREATE TABLE other (v)", nil))
	storetest.Must(t, conn.Close())
	s, want := storetest.Open(t, folder, "d"), numbered(1, 1, 100)
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateTable(table) }))
	storetest.Must(t, insert(t, s, table, want))
	got, err := store.Collect(snapshot(t, s), table.Scan())
	storetest.Must(t, err)
	storetest.Same(t, "rows", got, want)
}
