// Package rejected keeps the records that a node was given and could not store, whole and with
// the reason, in a file of its own. The newest stay, within a bound on their number and their bytes.
package rejected

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/format"
)

// Origin is the request that a record came in. Source and Sequence are those of its receipt, if it has one.
type Origin struct {
	User                          access.User
	Door, Database, Table, Source string
	Sequence                      int64
}

// Row is a refused record, which may be any bytes.
type Row struct {
	Position int64
	Err      *pgerr.Error
	Record   []byte
}

// Config says where the rows are kept, and how many.
type Config struct {
	Path string
	Log  *slog.Logger
	// MostRows and MostBytes are 100,000 and 256 MiB if they are zero. The newest row stays whatever its size.
	MostRows, MostBytes int64
}

// Store is a node's rejected rows. It is safe for concurrent use.
type Store struct {
	config Config
	db     *sql.DB
}

// version is the file's user_version.
const version = 1

// A row's number counts all that were ever kept, and its offset the bytes of those before it, so the ends
// of the table tell how much it holds and how many have been pushed out.
const definition = `
CREATE TABLE rejected (
	number INTEGER PRIMARY KEY, offset INTEGER NOT NULL, size INTEGER NOT NULL, fingerprint BLOB UNIQUE,
	time INTEGER NOT NULL, door TEXT NOT NULL, user TEXT NOT NULL, user_id TEXT NOT NULL, database TEXT NOT NULL, table_name TEXT NOT NULL,
	position INTEGER NOT NULL, code TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL, record BLOB NOT NULL
);
CREATE INDEX rejected_offset ON rejected (offset);`

// Open makes a store, whose file is opened when it is first needed.
func Open(c Config) (*Store, error) {
	c.Log, c.MostRows, c.MostBytes = cmp.Or(c.Log, slog.Default()), cmp.Or(c.MostRows, 100_000), cmp.Or(c.MostBytes, 256<<20)
	path, err := filepath.Abs(c.Path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: filepath.ToSlash(path),
		RawQuery: "_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=journal_size_limit(4194304)"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	return &Store{config: c, db: db}, nil
}

// CheckFormat fails only if a later release wrote the file.
func CheckFormat(ctx context.Context, path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil
	}
	s, err := Open(Config{Path: path})
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	tx, err := s.begin(ctx)
	if err == nil {
		_ = tx.Rollback()
	}
	return format.OnlyNewer(err)
}

// begin starts a transaction. The file is made by the first, so a node that refuses nothing has none.
func (s *Store) begin(ctx context.Context) (*sql.Tx, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	var found int
	switch err = tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&found); {
	case err != nil:
	case found == 0:
		_, err = tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA user_version = %d", definition, version))
	default:
		err = format.Check(s.config.Path, found, version)
	}
	if err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) failure(err error) error {
	if _, ours := errors.AsType[*pgerr.Error](err); err == nil || ours || errors.Is(err, context.Canceled) {
		return err
	}
	return pgerr.New(pgerr.IOError, "cannot use the file of rejected rows %s: %v", s.config.Path, err)
}

// fingerprint is the same for a record of a repeated request, or nil if repeats cannot be told.
func fingerprint(from Origin, row Row) any {
	if from.Source == "" {
		return nil
	}
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %d %d ", from.Database, from.Table, from.Source, from.Sequence, row.Position)
	sum.Write(row.Record)
	return sum.Sum(nil)[:16]
}

// Keep makes durable, all or none, the rows that each adds, and names them in the error log. It leaves out those
// that it still has from the same receipt. The end of ctx does not stop it, since their fellows may be stored already.
func (s *Store) Keep(ctx context.Context, from Origin, each func(add func(Row) error) error) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := s.begin(ctx)
	if err != nil {
		return s.failure(err)
	}
	defer func() { _ = tx.Rollback() }()
	k := &keeping{ctx: ctx, tx: tx, config: &s.config, from: from, time: time.Now().UnixMicro()}
	if err := k.start(); err != nil {
		return s.failure(err)
	}
	if err := each(func(row Row) error { return s.failure(k.add(row)) }); err != nil {
		return err
	}
	if err = k.trim(); err == nil {
		err = tx.Commit()
	}
	if err == nil {
		k.report()
	}
	return s.failure(err)
}
