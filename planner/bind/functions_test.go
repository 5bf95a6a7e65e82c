package bind

import (
	"os"
	"strings"
	"testing"

	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestListOfFunctionsIsPostgres(t *testing.T) {
	conn := pgtest.Connect(t, pgtest.NewDatabase(t))
	results, err := conn.Exec(t.Context(), "select proname from pg_proc union select oprname from pg_operator order by 1").ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	want := []string{""}
	for _, row := range results[0].Rows {
		want = append(want, string(row[0]))
	}
	if postgresFunctions != strings.Join(want, "\n")+"\n" {
		t.Errorf("postgres_functions.txt has %d lines and is not PostgreSQL's list, which has %d names", strings.Count(postgresFunctions, "\n"), len(want)-1)
	}
}
