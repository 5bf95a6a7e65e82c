package backup_test

import (
	"database/sql"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tributary/internal/node"
	"tributary/internal/pgtest"
	"tributary/testsql/client"
)

// replaced raises a version in a text file.
func replaced(old, later string) func(*fixture, string) {
	return func(f *fixture, path string) {
		text, err := os.ReadFile(path)
		must(f.T, err)
		f.has(string(text), old)
		must(f.T, os.WriteFile(path, []byte(strings.Replace(string(text), old, later, 1)), 0o600))
	}
}

// executed raises one in a SQLite file.
func executed(statement string) func(*fixture, string) {
	return func(f *fixture, path string) {
		db, err := sql.Open("sqlite", path)
		must(f.T, err)
		_, err = db.ExecContext(f.Context(), statement)
		must(f.T, errors.Join(err, db.Close()))
	}
}

const raiseStore = "update _tributary_database set format = 99"

// refuses wants a node not to start, to say why, and to leave its folder as it was.
func (f *fixture) refuses(name, what string) {
	f.Helper()
	must(f.T, os.MkdirAll(f.path(name, "tmp"), 0o700))
	must(f.T, os.WriteFile(f.path(name, "tmp", "left"), nil, 0o600))
	before := f.files(name)
	n, err := node.Start(f.Context(), f.config(name))
	if err == nil {
		must(f.T, n.Stop())
		f.Fatal("the node starts")
	}
	if f.has(err.Error(), what+" has format 99, from a newer Tributary, and this one reads up to format 1: upgrade"); strings.Contains(err.Error(), "\n") {
		f.Errorf("the refusal has several lines: %v", err)
	}
	if !maps.Equal(f.files(name), before) {
		f.Error("the folder has changed")
	}
}

func TestANewerFormatIsRefusedBeforeAnythingChanges(t *testing.T) {
	t.Parallel()
	setup, pragma := replaced(`"format": 1`, `"format": 99`), executed("pragma user_version = 99")
	for _, c := range []struct {
		node, files string
		raise       func(*fixture, string)
	}{
		{edge, "databases.json", setup},
		{edge, "replicas.json", setup},
		{edge, "setup/*", setup},
		{edge, "ledger.db", pragma},
		{edge, "ledger.db", executed("update entries set entry = json_set(entry, '$.format', 99) where position = 3")},
		{edge, "rejected.db", pragma},
		{edge, "dbms/plant.db", executed(raiseStore)},
		{courier, "spool/*.request", replaced("tributary spool 1", "tributary spool 99")},
		{listener, "mqtt/*", replaced(`"format":1`, `"format":99`)},
	} {
		t.Run(c.files, func(t *testing.T) {
			f := unpacked(t, 1)
			f.redirect(c.node)
			paths, _ := filepath.Glob(f.path(c.node, c.files))
			if len(paths) == 0 {
				t.Fatal("the fixture has no such file")
			}
			for _, path := range paths {
				original, err := os.ReadFile(path)
				must(t, err)
				c.raise(f, path)
				f.refuses(c.node, path)
				must(t, os.WriteFile(path, original, 0o600))
			}
		})
	}
	t.Run("folder", func(t *testing.T) {
		f := unpacked(t, 1)
		replaced("1", "99")(f, f.path(courier, "format"))
		f.refuses(courier, f.path(courier))
	})
	t.Run("postgres", func(t *testing.T) {
		f := unpacked(t, 1)
		must(t, f.twinStore().Restore(t.Context(), "plant", f.path(twinDump)))
		store := client.Connect(t, pgtest.Shared(t).URL(f.prefix+"plant"))
		store.Must(raiseStore)
		const versions = "select xmin from _tributary_database union all select xmin from _tributary_origins union all select xmin from pg_class"
		before := one(store, versions)
		f.refuses(twin, f.prefix+"plant")
		expect(t, store, versions, before)
	})
}

func TestNewerColumnarCopiesAreMadeAgain(t *testing.T) {
	t.Parallel()
	f := unpacked(t, 1)
	executed(`update _tributary_ranges set note = json_set(note, '$.format', 99) where note <> ''`)(f, f.path(edge, "dbms", "plant.db"))
	f.redirect(edge)
	f.holdsWhatWasWritten(f.admin(f.start(edge)))
}
