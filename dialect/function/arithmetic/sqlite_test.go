package arithmetic_test

import (
	"database/sql"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"tributary/dialect/function/arithmetic"
	"tributary/dialect/function/functiontest"
)

// All of the family's SQLite forms are on integers.
func TestSQLiteForms(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	complaints, env := functiontest.Complaints{T: t}, functiontest.NewEnv(t, "UTC")
	for _, f := range arithmetic.Entries() {
		if f.SQLite == nil {
			continue
		}
		for _, one := range suite().Grids(t, f, env)[0] {
			form := f.SQLite(one.Exprs(func(int) bool { return true }), f.Result, env.Zone)
			if form == "" {
				continue
			}
			texts := one.Texts()
			call := strings.NewReplacer("$1", "("+texts[0]+")", "$2", "("+texts[len(texts)-1]+")").Replace(form)
			var result sql.NullString
			if err := db.QueryRow("select " + strings.ReplaceAll(call, functiontest.Null, "NULL")).Scan(&result); err != nil {
				t.Fatal(err)
			}
			if !result.Valid {
				result.String = functiontest.Null
			}
			if got, want := (functiontest.Outcome{Values: []string{result.String}}), one.Outcome(); !got.Agrees(want) {
				complaints.Add("%s = %s, but %s gives %s", one, want, form, got)
			}
		}
	}
}
