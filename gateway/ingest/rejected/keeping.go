package rejected

import (
	"context"
	"database/sql"
	"errors"
)

// mostNamed is how many of a request's refusals the error log names.
const mostNamed = 10

// keeping is one call of Keep.
type keeping struct {
	ctx    context.Context
	tx     *sql.Tx
	insert *sql.Stmt
	config *Config
	from   Origin
	time   int64

	// number is that of the last row, and end the bytes up to its end. They were trimmedAt and trimmedEnd at the last trim.
	number, end           int64
	trimmedAt, trimmedEnd int64
	added, pushedOut      int64
	// oldest is the number of the first row that is left, once some have been pushed out.
	oldest int64
	named  []Row
}

func (k *keeping) start() error {
	err := k.tx.QueryRowContext(k.ctx, "SELECT number, offset + size FROM rejected ORDER BY number DESC LIMIT 1").Scan(&k.number, &k.end)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	k.trimmedAt, k.trimmedEnd = k.number, k.end
	k.insert, err = k.tx.PrepareContext(k.ctx, "INSERT INTO rejected VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(?, x'')) ON CONFLICT (fingerprint) DO NOTHING")
	return err
}

func (k *keeping) add(row Row) error {
	from, e := k.from, row.Err
	size := int64(len(row.Record) + len(e.Code) + len(e.Message) + len(e.Detail) + len(from.Door) + len(from.User.Name) + len(from.Database) + len(from.Table))
	result, err := k.insert.ExecContext(k.ctx, k.number+1, k.end, size, fingerprint(from, row),
		k.time, from.Door, from.User.Name, from.User.ID, from.Database, from.Table, row.Position, string(e.Code), e.Message, e.Detail, row.Record)
	if err != nil {
		return err
	}
	if added, err := result.RowsAffected(); err != nil || added == 0 {
		return err
	}
	k.number, k.end, k.added = k.number+1, k.end+size, k.added+1
	if len(k.named) < mostNamed {
		k.named = append(k.named, Row{Position: row.Position, Err: e})
	}
	// The file stays near its bound even within one long request.
	if k.number-k.trimmedAt > k.config.MostRows/8 || k.end-k.trimmedEnd > k.config.MostBytes/8 {
		return k.trim()
	}
	return nil
}

// trim pushes out the oldest rows that are beyond a bound.
func (k *keeping) trim() error {
	k.trimmedAt, k.trimmedEnd = k.number, k.end
	var fitting int64
	err := k.tx.QueryRowContext(k.ctx, "SELECT coalesce((SELECT number FROM rejected WHERE offset >= ? ORDER BY offset LIMIT 1), ?)",
		k.end-k.config.MostBytes, k.number).Scan(&fitting)
	if err != nil {
		return err
	}
	k.oldest = max(fitting, k.number-k.config.MostRows+1)
	result, err := k.tx.ExecContext(k.ctx, "DELETE FROM rejected WHERE number < ?", k.oldest)
	if err != nil {
		return err
	}
	removed, err := result.RowsAffected()
	k.pushedOut += removed
	return err
}

func (k *keeping) report() {
	log := k.config.Log.With("door", k.from.Door, "database", k.from.Database, "table", k.from.Table)
	for _, row := range k.named {
		log.Warn("a row was rejected", "position", row.Position, "code", row.Err.Code, "reason", row.Err.Message)
	}
	if more := k.added - int64(len(k.named)); more > 0 {
		log.Warn("more rows of the request were rejected: see tributary.rejected_rows", "count", more)
	}
	if k.pushedOut > 0 {
		k.config.Log.Warn("the oldest rejected rows were pushed out by new ones", "count", k.pushedOut, "total", k.oldest-1)
	}
}
