package rejected

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
)

// Columns are those of Rows. A record that is no valid text has U+FFFD for the bad bytes, and is also given as bytes.
var Columns = []types.Field{
	{Name: "id", Type: types.Int8}, {Name: "time", Type: types.Timestamptz}, {Name: "door", Type: types.Text},
	{Name: "user_name", Type: types.Text}, {Name: "database", Type: types.Text}, {Name: "table_name", Type: types.Text},
	{Name: "position", Type: types.Int8}, {Name: "error_code", Type: types.Text}, {Name: "error", Type: types.Text},
	{Name: "detail", Type: types.Text}, {Name: "record", Type: types.Text}, {Name: "record_bytes", Type: types.Bytea},
}

// chunkBytes ends a chunk of large records early.
const chunkBytes = 1 << 20

// Rows streams the rows of the users that sees accepts, oldest first. It holds up no writer between chunks.
func (s *Store) Rows(ctx context.Context, sees func(access.User) bool) rows.Reader {
	if _, err := os.Stat(s.config.Path); errors.Is(err, fs.ErrNotExist) {
		return rows.Of()
	}
	var after, until int64
	return rows.Func(func() ([]rows.Row, error) {
		tx, err := s.begin(ctx)
		if err != nil {
			return nil, s.failure(err)
		}
		defer func() { _ = tx.Rollback() }()
		if until == 0 {
			if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(number), 0) FROM rejected").Scan(&until); err != nil {
				return nil, s.failure(err)
			}
		}
		chunk, last, err := readChunk(ctx, tx, after, until, sees)
		if err != nil {
			return nil, s.failure(err)
		}
		if last == after {
			return nil, io.EOF
		}
		after = last
		return chunk, nil
	}, nil)
}

// readChunk also gives the number of the last row that it has passed, whether or not that is seen.
func readChunk(ctx context.Context, tx *sql.Tx, after, until int64, sees func(access.User) bool) (chunk []rows.Row, number int64, _ error) {
	found, err := tx.QueryContext(ctx, `SELECT number, time, door, user, user_id, database, table_name, position, code, reason, detail, record
		FROM rejected WHERE number > ? AND number <= ? ORDER BY number LIMIT ?`, after, until, rows.ChunkSize)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = found.Close() }()
	number = after
	for size := 0; size < chunkBytes && found.Next(); {
		var time, position int64
		var user access.User
		var door, database, table, code, reason, detail, record string
		if err := found.Scan(&number, &time, &door, &user.Name, &user.ID, &database, &table, &position, &code, &reason, &detail, &record); err != nil {
			return nil, 0, err
		}
		if !sees(user) {
			continue
		}
		shown, exact := types.NewStr(readable(record)), types.Null
		if shown.Str() != record {
			exact = types.NewStr(record)
		}
		chunk = append(chunk, rows.Row{types.NewInt(number), types.NewInt(time), text(door), text(user.Name), text(database), text(table),
			types.NewInt(position), text(code), text(reason), text(detail), shown, exact})
		size += len(record) + len(reason) + len(detail)
	}
	return chunk, number, found.Err()
}

func readable(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "\uFFFD"), "\uFFFD")
}

// text makes NULL of an empty string.
func text(s string) types.Value {
	if s == "" {
		return types.Null
	}
	return types.NewStr(readable(s))
}
