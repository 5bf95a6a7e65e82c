package pgtest

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// LastResult runs sql and gives its last result, with spaces between rows and colons between columns.
func LastResult(ctx context.Context, conn *pgconn.PgConn, sql string) (string, error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
		}
		lines = append(lines, strings.Join(cells, ":"))
	}
	return strings.Join(lines, " "), nil
}
