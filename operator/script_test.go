package operator_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/pgerr"
	"tributary/internal/pgtest"
)

func describe(a answer) string {
	return fmt.Sprintf("%d rows affected, %q", a.affected, slices.Sorted(slices.Values(a.lines)))
}

func describeError(code, message, detail, constraint, column string) string {
	return fmt.Sprintf("%s %q, detail %q, constraint %q, column %q", code, message, detail, constraint, column)
}

func askPostgres(t *testing.T, conn *pgconn.PgConn, sql string) string {
	result := conn.ExecParams(t.Context(), sql, nil, nil, nil, nil).Read()
	if e, ok := errors.AsType[*pgconn.PgError](result.Err); ok {
		return describeError(e.Code, e.Message, e.Detail, e.ConstraintName, e.ColumnName)
	}
	must(t, result.Err)
	var a answer
	if !result.CommandTag.Select() {
		a.affected = result.CommandTag.RowsAffected()
	}
	for _, row := range result.Rows {
		fields := make([]string, len(row))
		for i, field := range row {
			if fields[i] = string(field); field == nil {
				fields[i] = "NULL"
			}
		}
		a.lines = append(a.lines, strings.Join(fields, "|"))
	}
	return describe(a)
}

// Each line of a script must give what it gives on PostgreSQL: rows in any order, their count, or the error.
func TestScriptsAnswerAsPostgres(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.sql")
	if must(t, err); len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			must(t, err)
			script, conn := strings.Split(strings.TrimSpace(string(text)), "\n"), pgtest.Connect(t, pgtest.NewDatabase(t))
			var want []string
			for _, sql := range script {
				want = append(want, askPostgres(t, conn, sql))
			}
			onEachStore(t, func(t *testing.T, s *site) {
				c := s.connect()
				for i, sql := range script {
					a, err := c.try(sql)
					got := describe(a)
					if err != nil {
						e := pgerr.From(err)
						got = describeError(string(e.Code), e.Message, e.Detail, e.Constraint, e.Column)
					}
					if got != want[i] {
						t.Errorf("%s:%d: %s\n got %s\nwant %s", path, i+1, sql, got, want[i])
					}
				}
			})
		})
	}
}
