// Package storetest is the one suite that every store passes.
package storetest

import (
	"fmt"
	"slices"
	"testing"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

var inUTC = types.Context{Zone: datetime.UTC}

// Run tests the stores of a location, in databases that it creates there.
func Run(t *testing.T, location store.Location) {
	t.Run("location", func(t *testing.T) { testLocation(t, location) })
	s := Open(t, location, "suite")
	for _, test := range []struct {
		name string
		run  func(fixture)
	}{
		{"values", testValues}, {"comparisons", testComparisons}, {"expressions", testExpressions}, {"casts", testCasts},
		{"shapes", testShapes}, {"aggregates", testAggregates}, {"large", testLargeExpressions},
		{"rows", testRows}, {"rollback", testRollback}, {"columns", testColumns}, {"names", testNames},
		{"isolation", testIsolation}, {"streams", testStreams}, {"interruption", testInterruption}, {"sizes", testSizes},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(fixture{t, s}) })
	}
}

// Open opens a database until the test ends.
func Open(t testing.TB, location store.Location, name string) store.Store {
	t.Helper()
	s, err := location.Open(t.Context(), name)
	Must(t, err)
	t.Cleanup(func() { Must(t, s.Close()) })
	return s
}

// Must ends the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v %s", err, pgerr.From(err).Detail)
	}
}

// Refused ends the test unless err has the code.
func Refused(t testing.TB, err error, code pgerr.Code) *pgerr.Error {
	t.Helper()
	if !pgerr.Is(err, code) {
		t.Fatalf("got %v, want SQLSTATE %s", err, code)
	}
	return pgerr.From(err)
}

// Same ends the test unless the rows are identical.
func Same(t testing.TB, what string, got, want []rows.Row) {
	t.Helper()
	shape := func(a, b rows.Row) bool { return len(a) == len(b) }
	if !slices.EqualFunc(got, want, shape) {
		t.Fatalf("%s:\n got %.1000s\nwant %.1000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
	for i, row := range got {
		for j, v := range row {
			if v != want[i][j] {
				t.Fatalf("%s: row %d has %v in column %d, want %v", what, i+1, v, j+1, want[i][j])
			}
		}
	}
}

// Ints makes a row of integers.
func Ints(values ...int64) rows.Row {
	row := make(rows.Row, len(values))
	for i, n := range values {
		row[i] = types.NewInt(n)
	}
	return row
}

type fixture struct {
	*testing.T
	store store.Store
}

func (f fixture) write(change func(store.Writer) error) {
	f.Helper()
	Must(f, f.store.Write(f.Context(), change))
}

// create makes a table of rows, whose identities count from 1.
func (f fixture) create(name string, columns []store.Column, values []rows.Row) store.Table {
	f.Helper()
	t, whole := store.Table{Name: name, Columns: columns}, make([]rows.Row, len(values))
	for i, row := range values {
		whole[i] = append(slices.Clip(row), types.NewInt(int64(i+1)))
	}
	f.write(func(w store.Writer) error {
		Must(f, w.CreateTable(t))
		return w.Insert(t, whole)
	})
	return t
}

// numbers makes a table whose column n counts from 1.
func (f fixture) numbers(name string, count int) store.Table {
	f.Helper()
	values := make([]rows.Row, count)
	for i := range values {
		values[i] = Ints(int64(i + 1))
	}
	return f.create(name, []store.Column{{Name: "n", Type: types.Int8}}, values)
}

func (f fixture) snapshot() store.Snapshot {
	f.Helper()
	s, err := f.store.Snapshot(f.Context())
	Must(f, err)
	f.Cleanup(s.Close)
	return s
}

func (f fixture) query(q *tree.Rel) []rows.Row {
	f.Helper()
	s := f.snapshot()
	defer s.Close()
	result, err := store.Collect(s, q)
	Must(f, err)
	return result
}

// inOrder sorts a scan by its rows' identities.
func inOrder(scan *tree.Rel) *tree.Rel {
	return scan.Sorted([]tree.SortKey{{Expr: scan.Columns[len(scan.Columns)-1].Ref()}})
}

func (f fixture) contents(t store.Table) []rows.Row {
	f.Helper()
	return f.query(inOrder(t.Scan()))
}

func testLocation(t *testing.T, location store.Location) {
	const name = `../Odd "name"/é?`
	exists := func(want bool) {
		t.Helper()
		got, err := location.Exists(t.Context(), name)
		if Must(t, err); got != want {
			t.Fatalf("exists: %v, want %v", got, want)
		}
	}
	exists(false)
	f := fixture{t, Open(t, location, name)}
	table := f.numbers("kept", 2)
	Must(t, f.store.Close())
	exists(true)
	f.store = Open(t, location, name)
	Same(t, "after reopening", f.contents(table), []rows.Row{Ints(1, 1), Ints(2, 2)})
	Must(t, f.store.Close())
	Must(t, location.Remove(t.Context(), name))
	exists(false)
	Must(t, location.Remove(t.Context(), name))
}
