package postgres_test

import (
	"fmt"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"tributary/dialect/builtin"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/internal/pgtest"
	"tributary/operator/store"
	"tributary/operator/store/postgres"
	"tributary/operator/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(pgtest.Suite{M: m}) }

func server(t *testing.T) postgres.Server {
	return postgres.Server{URL: pgtest.Shared(t).URL("postgres")}
}

func run(t *testing.T, database, sql string) {
	t.Helper()
	storetest.Must(t, pgtest.Connect(t, pgtest.Shared(t).URL(database)).Exec(t.Context(), sql).Close())
}

// The suite's database is one whose own settings would change answers.
func TestSuite(t *testing.T) {
	run(t, "postgres", "CREATE DATABASE suite TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'")
	run(t, "postgres", "ALTER DATABASE suite SET TimeZone = 'Asia/Tokyo'; ALTER DATABASE suite SET DateStyle = 'German'")
	storetest.Run(t, server(t))
}

func TestBesideAnotherProgram(t *testing.T) {
	run(t, "postgres", "CREATE DATABASE theirs")
	s, table := storetest.Open(t, server(t), "theirs"), store.Table{Name: "t", Columns: []store.Column{{Name: "v", Type: types.Int4}}}
	storetest.Must(t, s.Write(t.Context(), func(w store.Writer) error { return w.CreateTable(table) }))
	query := func(q *tree.Rel) ([]rows.Row, error) {
		snapshot, err := s.Snapshot(t.Context())
		storetest.Must(t, err)
		defer snapshot.Close()
		return store.Collect(snapshot, q)
	}
	run(t, "theirs", "INSERT INTO t VALUES (0)")
	scan := table.Scan()
	got, err := query(scan)
	storetest.Must(t, err)
	storetest.Same(t, "rows", got, []rows.Row{storetest.Ints(0, store.ForeignRows+1)})

	v := scan.Columns[0].Ref()
	_, err = query(scan.Projected([]tree.Item{{ID: 9, Expr: builtin.Call("/", v, v)}}))
	_ = storetest.Refused(t, err, pgerr.DivisionByZero)

	run(t, "theirs", "ALTER TABLE t ALTER v TYPE real")
	if _, err = query(scan); err == nil || !strings.Contains(err.Error(), `column "v" of table "t"`) {
		t.Fatalf("a column of another type: %v", err)
	}

	storetest.Must(t, s.Close())
	storetest.Must(t, server(t).Remove(t.Context(), "theirs"))
	run(t, "theirs", "SELECT FROM t")
}

func TestRefusals(t *testing.T) {
	run(t, "postgres", "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
	_, err := server(t).Open(t.Context(), "latin")
	_ = storetest.Refused(t, err, pgerr.FeatureNotSupported)

	_, err = server(t).Open(t.Context(), strings.Repeat("n", 64))
	_ = storetest.Refused(t, err, pgerr.NameTooLong)

	port, err := pgtest.FreePort()
	storetest.Must(t, err)
	_, err = postgres.Server{URL: fmt.Sprintf("postgres://u:secret@127.0.0.1:%d", port)}.Open(t.Context(), "d")
	if e := storetest.Refused(t, err, pgerr.ConnectionFailure); strings.Contains(e.Message, "secret") {
		t.Fatalf("the password is in %q", e.Message)
	}
}
