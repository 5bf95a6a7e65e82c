package computed

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/ledger"
)

var oneText = []types.Field{{Name: "v", Type: types.Text}}

type shelf struct {
	*testing.T
	*Results
}

func newShelf(t *testing.T, most int, bytes int64) shelf {
	s := shelf{t, &Results{registry: new(Registry), dir: t.TempDir(), most: most, bytes: bytes}}
	t.Cleanup(s.Close)
	return s
}

func (s shelf) keep(name, value string) {
	s.Helper()
	if err := s.Keep(Asker{}, name, oneText, rows.Of(rows.Row{types.NewStr(value)})); err != nil {
		s.Fatal(err)
	}
}

func (s shelf) table(name string) *Table {
	return s.registry.In(ledger.ResultDatabase).Find(LocalSchema, name)
}

func (s shelf) reader(name string) rows.Reader {
	s.Helper()
	reader, err := s.table(name).Read(s.Context(), Request{}, oneText)
	if err != nil {
		s.Fatal(err)
	}
	return reader
}

func (s shelf) expectValue(reader rows.Reader, want string) {
	s.Helper()
	if got, err := rows.Collect(reader); err != nil || len(got) != 1 || got[0][0].Str() != want {
		s.Errorf("read %v, %v; want %q", got, err, want)
	}
}

func (s shelf) expectNames(want ...string) {
	s.Helper()
	var got []string
	for _, t := range s.registry.In(ledger.ResultDatabase).Tables() {
		got = append(got, t.Name)
	}
	if !slices.Equal(got, want) {
		s.Errorf("kept %v, want %v", got, want)
	}
}

func TestTheOldestResultsMakeRoom(t *testing.T) {
	s := newShelf(t, 3, 1000)
	for _, name := range []string{"a", "b", "c", "a", "d"} {
		s.keep(name, name)
	}
	s.expectNames("c", "a", "d")
	s.keep("large", strings.Repeat("x", 600))
	s.keep("large", strings.Repeat("y", 600))
	s.expectNames("a", "d", "large")
	s.keep("larger", strings.Repeat("x", 700))
	s.expectNames("larger")
}

func TestAFailureKeepsTheOldResult(t *testing.T) {
	s := newShelf(t, 3, 1000)
	s.keep("a", "old")
	broken := rows.Func(func() ([]rows.Row, error) { return nil, errors.New("broken") }, nil)
	for code, err := range map[pgerr.Code]error{
		pgerr.ProgramLimitExceeded: s.Keep(Asker{}, "a", oneText, rows.Of(rows.Row{types.NewStr(strings.Repeat("x", 1001))})),
		pgerr.DuplicateColumn:      s.Keep(Asker{}, "a", slices.Repeat(oneText, 2), rows.Of()),
		pgerr.InvalidName:          s.Keep(Asker{}, strings.Repeat("a", 64), oneText, rows.Of()),
		pgerr.InternalError:        s.Keep(Asker{}, "a", oneText, broken),
	} {
		if err == nil || pgerr.From(err).Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
	s.expectNames("a")
	s.expectValue(s.reader("a"), "old")
}

func TestAReaderOutlastsItsResult(t *testing.T) {
	s := newShelf(t, 3, 1000)
	s.keep("a", "old")
	old, reader := s.table("a"), s.reader("a")
	s.keep("a", "new")
	s.expectValue(reader, "old")
	s.expectValue(s.reader("a"), "new")
	if _, err := old.Read(t.Context(), Request{}, oneText); !pgerr.Is(err, pgerr.SerializationFailure) {
		t.Errorf("a result that is gone was read with error %v", err)
	}
}

func TestEachDatabaseHasTheViewsAndOnlyItsOwnTables(t *testing.T) {
	s := newShelf(t, 3, 1000)
	s.keep("a", "a")
	s.registry.Add(&Table{Name: "a"})
	others := s.registry.In("plant")
	s.keep("b", "b")
	if s.registry.In("plant") != others {
		t.Error("keeping a result changed another database's tables")
	}
	for _, database := range append([]string{"plant"}, ledger.LocalDatabases...) {
		set := s.registry.In(database)
		if set.Find(ViewSchema, "a") == nil || (set.Find(LocalSchema, "a") != nil) != (database == ledger.ResultDatabase) {
			t.Errorf("%s has the wrong tables", database)
		}
	}
}
