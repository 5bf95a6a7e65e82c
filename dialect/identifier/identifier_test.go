package identifier_test

import (
	"os"
	"testing"

	"tributary/dialect/identifier"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestQuotesAsPostgres(t *testing.T) {
	result := pgtest.Connect(t, pgtest.NewDatabase(t)).ExecParams(t.Context(), `
		select word, quote_ident(word), quote_literal(word) from (
			select word from pg_get_keywords()
			union all select unnest(array['', 'a', 'A', '_a1', '1a', 'a$', 'a b', 'a"b', 'é', 'it''s', 'a\''b'])
		) words`, nil, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) < 400 {
		t.Fatalf("%d rows, %v", len(result.Rows), result.Err)
	}
	for _, row := range result.Rows {
		if got := identifier.Quote(string(row[0])); got != string(row[1]) {
			t.Errorf("Quote(%q) = %s, want %s", row[0], got, row[1])
		}
		if got := identifier.QuoteLiteral(string(row[0])); got != string(row[2]) {
			t.Errorf("QuoteLiteral(%q) = %s, want %s", row[0], got, row[2])
		}
	}
}
