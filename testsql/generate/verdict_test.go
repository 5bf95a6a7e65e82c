package generate

import (
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/dialect/types"
	"tributary/testsql/client"
)

func TestJudge(t *testing.T) {
	rows := func(name string, of types.Type, cells ...string) client.Answer {
		a := client.Answer{Columns: []types.Field{{Name: name, Type: of}}}
		for _, cell := range cells {
			a.Rows = append(a.Rows, []string{cell})
		}
		return a
	}
	failure := func(code string) client.Answer { return client.Answer{Err: &pgconn.PgError{Code: code}} }
	right := rows("n", types.Numeric, "1", "2")
	for i, c := range []struct {
		got, want client.Answer
		ordered   bool
		verdict   Verdict
	}{
		{rows("n", types.Numeric, "2", "1"), right, false, Same},
		{rows("n", types.Numeric, "2", "1"), right, true, WrongRows},
		{rows("n", types.Numeric, "1.0", "2"), right, false, WrongRows},
		{rows("n", types.Numeric, "1", "2", "2"), right, false, WrongRows},
		{rows("m", types.Numeric, "1", "2"), right, false, WrongColumns},
		{rows("n", types.Decimal(5, 0), "1", "2"), right, false, WrongColumns},
		{failure("22012"), right, false, OnlyOurDataError},
		{right, failure("22012"), false, OnlyTheirDataError},
		{failure("22003"), failure("22012"), false, OtherDataError},
		{failure("22012"), failure("22012"), false, SameError},
		{failure("XX000"), failure("22012"), false, WrongError},
		{failure("0A000"), right, false, WrongError},
		{right, failure("42803"), false, MissingError},
	} {
		if verdict := judge(c.got, c.want, c.ordered); verdict != c.verdict {
			t.Errorf("case %d: %s, want %s", i, verdict, c.verdict)
		}
	}
}
