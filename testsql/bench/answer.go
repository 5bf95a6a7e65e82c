package bench

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// answer is a result as text, with a tab after each cell and a newline after each row. One buffer costs the
// client less than a slice for each cell would, and the client's work is part of every time.
type answer []byte

// ask uses the simple protocol and reads every row.
func ask(ctx context.Context, conn *pgconn.PgConn, sql string) (a answer, err error) {
	results := conn.Exec(ctx, sql)
	for results.NextResult() {
		for rows := results.ResultReader(); rows.NextRow(); a = append(a, '\n') {
			for _, value := range rows.Values() {
				if value == nil {
					a = append(a, `\N`...)
				}
				a = append(append(a, value...), '\t')
			}
		}
	}
	if err := results.Close(); err != nil {
		return nil, fmt.Errorf("%.300s: %w", sql, err)
	}
	return a, nil
}

// differs names the first difference from another answer, if there is one.
func (a answer) differs(other answer) error {
	got, want := slices.Collect(strings.Lines(string(a))), slices.Collect(strings.Lines(string(other)))
	if len(got) != len(want) {
		return fmt.Errorf("%d rows against %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] && !slices.EqualFunc(strings.Split(got[i], "\t"), strings.Split(want[i], "\t"), alike) {
			return fmt.Errorf("row %d is %q against %q", i+1, got[i], want[i])
		}
	}
	return nil
}

// alike allows for floats that were added in another order. Whole numbers must be equal.
func alike(a, b string) bool {
	if a == b {
		return true
	}
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errX == nil && errY == nil && strings.Contains(a+b, ".") && math.Abs(x-y) <= 1e-9*min(math.Abs(x), math.Abs(y))
}

func (r *run) must(conn *pgconn.PgConn, sql string) answer {
	r.t.Helper()
	a, err := ask(r.ctx, conn, sql)
	r.check(err)
	return a
}

// number runs a query that gives one integer.
func (r *run) number(conn *pgconn.PgConn, sql string) int64 {
	r.t.Helper()
	n, err := strconv.ParseInt(strings.TrimSpace(string(r.must(conn, sql))), 10, 64)
	r.check(err)
	return n
}
