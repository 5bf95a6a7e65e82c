package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"net/url"

	standard "modernc.org/sqlite"

	"tributary/dialect/pgerr"
	"tributary/operator/store"
)

// pagesAtOnce is how many pages are copied between looks at the context.
const pagesAtOnce = 1024

// image is a read transaction. SQLite's backup copies its pages, and does not start over for later commits.
type image struct {
	path string
	db   *sql.DB
	conn *sql.Conn
}

func uri(path, mode string) string {
	return (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=" + mode + "&_pragma=busy_timeout(10000)"}).String()
}

// Image holds the present state of any SQLite file, whose path must be absolute.
func (f File) Image(ctx context.Context) (_ store.Image, err error) {
	m := &image{path: f.Path}
	if m.db, err = sql.Open("sqlite", uri(f.Path, "rw")); err != nil {
		return nil, m.failed(err)
	}
	if m.conn, err = m.db.Conn(ctx); err == nil {
		_, err = m.conn.ExecContext(ctx, "BEGIN; SELECT count(*) FROM sqlite_schema")
	}
	if err != nil {
		m.Close()
		return nil, m.failed(err)
	}
	return m, nil
}

func (m *image) Save(ctx context.Context, path string) error {
	return m.failed(m.conn.Raw(func(conn any) error {
		backup, err := conn.(interface {
			NewBackup(string) (*standard.Backup, error)
		}).NewBackup(uri(path, "rwc"))
		if err != nil {
			return err
		}
		for more := true; more && err == nil; {
			if err = ctx.Err(); err == nil {
				more, err = backup.Step(pagesAtOnce)
			}
		}
		if finished := backup.Finish(); err == nil {
			return finished
		}
		return err
	}))
}

// Close has no error to give, as nothing was written.
func (m *image) Close() {
	if m.conn != nil {
		_ = m.conn.Close()
	}
	_ = m.db.Close()
}

func (m *image) failed(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return pgerr.New(pgerr.IOError, "could not copy %s: %v", m.path, err)
}
