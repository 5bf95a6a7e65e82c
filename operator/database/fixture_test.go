package database_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"tributary/dialect/datetime"
	"tributary/dialect/rows"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/sqlite"
	"tributary/operator/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(pgtest.Suite{M: m}) }

var (
	must, refused = storetest.Must, storetest.Refused
	inUTC         = types.Context{Zone: datetime.UTC}
	daily         = &schema.Partitioning{Column: "ts", Count: 1, Unit: schema.Day}
	monthly       = &schema.Partitioning{Column: "ts", Count: 1, Unit: schema.Month}
	kinds         = []string{"sqlite", "psql"}
	prefixes      atomic.Int64
)

type fixture struct {
	testing.TB
	location store.Location
	db       *database.Database
}

func newFixture(t testing.TB, kind string) *fixture {
	f := &fixture{TB: t, location: sqlite.Folder(t.TempDir())}
	if kind == "psql" {
		f.location = postgres.Server{URL: pgtest.Shared(t).URL("postgres"), Prefix: fmt.Sprintf("t%d_", prefixes.Add(1))}
	}
	must(t, f.open("node"))
	return f
}

func onBothStores(t *testing.T, test func(*fixture)) {
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { test(newFixture(t, kind)) })
	}
}

func (f *fixture) open(owner string) error {
	s, err := f.location.Open(f.Context(), "d")
	must(f, err)
	db, err := database.Open(f.Context(), s, owner)
	if err == nil {
		f.db = db
		f.Cleanup(func() { must(f, db.Close()) })
	}
	return err
}

func (f *fixture) restart() {
	must(f, f.db.Close())
	must(f, f.open("node"))
}

// direct works on the store as another program would.
func (f *fixture) direct(work func(store.Writer) error) {
	f.Helper()
	must(f, storetest.Open(f, f.location, "d").Write(f.Context(), work))
}

// physical reads columns of a table by their physical names.
func (f *fixture) physical(table string, columns ...store.Column) (found []rows.Row) {
	f.Helper()
	f.direct(func(w store.Writer) (err error) {
		found, err = store.Collect(w, store.Table{Name: table, Columns: columns}.Scan())
		return err
	})
	return found
}

func (f *fixture) expectTaken(want bool, names ...string) {
	f.Helper()
	f.direct(func(w store.Writer) error {
		for _, name := range names {
			taken, err := w.Taken(name)
			if must(f, err); taken != want {
				f.Errorf("%s is in the store: %v", name, taken)
			}
		}
		return nil
	})
}

func column(name string, t types.Type) schema.Column {
	return schema.Column{ID: tree.AttrID(name), Name: name, Type: t}
}

func table(name string, columns ...schema.Column) *schema.Table {
	return &schema.Table{Database: "d", Name: name, Generation: tree.Generation("g-" + name), Columns: columns}
}

func readings(indexes ...schema.Index) *schema.Table {
	t := table("t", column("id", types.Int4), column("ts", types.Timestamp), column("v", types.Text))
	t.Indexes = indexes
	return t
}

func key(name string, ids ...tree.AttrID) schema.Index {
	x := schema.Index{Name: name, Unique: true}
	for _, id := range ids {
		x.Columns = append(x.Columns, schema.IndexColumn{ID: id})
	}
	return x
}

// parse reads lines of values between bars, in which an empty one is NULL.
func (f *fixture) parse(t *schema.Table, lines ...string) []rows.Row {
	f.Helper()
	parsed := rows.NewChunk(len(lines), len(t.Columns))
	for i, line := range lines {
		for j, text := range strings.Split(line, "|") {
			if text != "" {
				var err error
				parsed[i][j], err = types.Parse(t.Columns[j].Type, text, inUTC)
				must(f, err)
			}
		}
	}
	return parsed
}

func source(all ...rows.Row) rows.Source {
	return func() (rows.Reader, error) { return rows.Of(all...), nil }
}

func (f *fixture) insert(t *schema.Table, rule *schema.Partitioning, lines ...string) error {
	f.Helper()
	return f.db.Commit(f.Context(), database.Change{Table: t, Partitioning: rule, Added: source(f.parse(t, lines...)...)})
}

func (f *fixture) snapshot() *database.Snapshot {
	f.Helper()
	s, err := f.db.Snapshot(f.Context())
	must(f, err)
	f.Cleanup(s.Close)
	return s
}

// scanOf reads t's columns, and then AttrSegment and AttrRow.
func scanOf(t *schema.Table) *tree.Rel {
	scan := &tree.Rel{Op: tree.Scan, Table: t.Ref()}
	for i, c := range append(slices.Clip(t.Columns), column(string(tree.AttrSegment), types.Int8), column(string(tree.AttrRow), types.Int8)) {
		scan.Columns = append(scan.Columns, tree.Column{ID: tree.ColumnID(i + 1), Type: c.Type})
		scan.Attrs = append(scan.Attrs, tree.Attr{ID: c.ID, Missing: c.Missing})
	}
	return scan
}

func read(s *database.Snapshot, t *schema.Table) ([]rows.Row, error) {
	var sources []rows.Source
	for _, segment := range s.Segments(t.Generation) {
		sources = append(sources, func() (rows.Reader, error) {
			stream, _, err := s.Run(segment, scanOf(t), datetime.UTC)
			return stream, err
		})
	}
	return rows.Collect(rows.Concat(sources...))
}

func (f *fixture) read(t *schema.Table) []rows.Row {
	f.Helper()
	s := f.snapshot()
	defer s.Close()
	found, err := read(s, t)
	must(f, err)
	slices.SortStableFunc(found, func(a, b rows.Row) int { return types.Compare(t.Columns[0].Type, a[0], b[0]) })
	return found
}

// expect checks all of a table's rows, in the order of its first column.
func (f *fixture) expect(t *schema.Table, lines ...string) {
	f.Helper()
	found := f.read(t)
	for i := range found {
		found[i] = found[i][:len(t.Columns)]
	}
	storetest.Same(f, "rows of "+t.Name, found, f.parse(t, lines...))
}

func (f *fixture) expectSegments(t *schema.Table, want ...string) []database.Segment {
	f.Helper()
	s := f.snapshot()
	defer s.Close()
	segments := s.Segments(t.Generation)
	if !slices.EqualFunc(segments, want, func(s database.Segment, name string) bool { return s.Name == name }) {
		f.Fatalf("got the segments %v, want %v", segments, want)
	}
	return segments
}

func removalOf(row rows.Row) rows.Row {
	n := len(row) - 2
	return database.Removal(row[n], row[n+1], row[:n])
}

func inMemory(all [][]byte) batch.Parts {
	return func(yield func([]byte, error) bool) {
		for _, part := range all {
			if !yield(part, nil) {
				return
			}
		}
	}
}
