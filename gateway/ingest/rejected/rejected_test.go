package rejected_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/ingest/rejected"
)

type fixture struct {
	*rejected.Store
	t      *testing.T
	config rejected.Config
	log    bytes.Buffer
}

func newFixture(t *testing.T, mostRows, mostBytes int64) *fixture {
	t.Parallel()
	f := &fixture{t: t}
	f.config = rejected.Config{Path: filepath.Join(t.TempDir(), "rejected.db"), Log: slog.New(slog.NewTextHandler(&f.log, nil)), MostRows: mostRows, MostBytes: mostBytes}
	f.open()
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) open() {
	s, err := rejected.Open(f.config)
	f.must(err)
	f.t.Cleanup(func() { f.must(s.Close()) })
	f.Store = s
}

var reason = pgerr.New(pgerr.CheckViolation, "no good")

func (f *fixture) keep(from rejected.Origin, records ...string) {
	f.t.Helper()
	f.must(f.Keep(f.t.Context(), from, func(add func(rejected.Row) error) (err error) {
		for i, record := range records {
			err = errors.Join(err, add(rejected.Row{Position: int64(i + 1), Err: reason, Record: []byte(record)}))
		}
		return err
	}))
}

func (f *fixture) expect(column string, want ...string) {
	f.t.Helper()
	all, err := rows.Collect(f.Rows(f.t.Context(), func(access.User) bool { return true }))
	f.must(err)
	at := slices.IndexFunc(rejected.Columns, func(c types.Field) bool { return c.Name == column })
	got := make([]string, len(all))
	for i, row := range all {
		if got[i] = "NULL"; !row[at].IsNull() {
			got[i] = types.Format(rejected.Columns[at].Type, row[at], types.Context{})
		}
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("%s is %.40q, want %.40q", column, got, want)
	}
}

func (f *fixture) expectLogged(text string, times int) {
	f.t.Helper()
	if got := strings.Count(f.log.String(), text); got != times {
		f.t.Fatalf("%q is logged %d times, not %d:\n%s", text, got, times, &f.log)
	}
}

func TestARecordOfAnyBytesOutlastsARestart(t *testing.T) {
	f := newFixture(t, 0, 0)
	f.expect("record")
	f.keep(rejected.Origin{Door: "rest", Table: "t\xff"}, `{"a": 'b`, "a\xff\x00", "")
	f.must(f.Keep(t.Context(), rejected.Origin{}, oneRow))
	f.must(f.Close())
	f.open()
	f.expect("record", `{"a": 'b`, "a\uFFFD\uFFFD", "", "")
	f.expect("record_bytes", "NULL", `\x61ff00`, "NULL", "NULL")
	f.expect("table_name", "t\uFFFD", "t\uFFFD", "t\uFFFD", "NULL")
	f.expect("position", "1", "2", "3", "0")
	f.expect("error_code", "23514", "23514", "23514", "23514")
}

func TestOnlyARepeatIsLeftOut(t *testing.T) {
	f := newFixture(t, 0, 0)
	first := rejected.Origin{Source: "s", Sequence: 1}
	f.keep(first, "a", "a")
	f.keep(first, "a", "a")
	f.expectLogged("a row was rejected", 2)
	f.keep(first, "b")
	f.keep(rejected.Origin{Source: "s", Sequence: 2}, "a")
	f.keep(rejected.Origin{}, "c")
	f.keep(rejected.Origin{}, "c")
	f.expect("record", "a", "a", "b", "a", "c", "c")
	f.expect("id", "1", "2", "3", "4", "5", "6")
}

func TestTheNewestStayAndTheOthersAreCounted(t *testing.T) {
	f := newFixture(t, 1100, 0)
	var records []string
	for i := range 1500 {
		records = append(records, fmt.Sprint(i))
	}
	f.keep(rejected.Origin{}, records...)
	f.expect("record", records[400:]...)
	f.expectLogged("a row was rejected", 10)
	f.expectLogged("count=1490", 1)
	f.expectLogged("count=400 total=400", 1)
	f.keep(rejected.Origin{}, "one more")
	f.expectLogged("count=1 total=401", 1)
}

func TestBytesAreBoundedButForTheNewestRecord(t *testing.T) {
	f := newFixture(t, 0, 1000)
	f.keep(rejected.Origin{}, strings.Repeat("a", 400), strings.Repeat("b", 400), strings.Repeat("c", 400))
	f.expect("id", "2", "3")
	f.keep(rejected.Origin{}, strings.Repeat("d", 5000))
	f.expect("record", strings.Repeat("d", 5000))
}

func TestAFailureKeepsNothingAndIsReported(t *testing.T) {
	f := newFixture(t, 0, 0)
	cause := errors.New("the body broke off")
	err := f.Keep(t.Context(), rejected.Origin{}, func(add func(rejected.Row) error) error {
		return errors.Join(add(rejected.Row{Err: reason}), cause)
	})
	if !errors.Is(err, cause) {
		t.Fatalf("got %v", err)
	}
	f.expect("record")

	f.must(f.Close())
	f.must(os.WriteFile(f.config.Path, bytes.Repeat([]byte("no database"), 100), 0o600))
	f.open()
	if err := f.Keep(t.Context(), rejected.Origin{}, oneRow); !pgerr.Is(err, pgerr.IOError) || !strings.Contains(err.Error(), f.config.Path) {
		t.Fatalf("a damaged file gives %v", err)
	}
}

func oneRow(add func(rejected.Row) error) error { return add(rejected.Row{Err: reason}) }
