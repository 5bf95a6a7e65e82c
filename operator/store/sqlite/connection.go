package sqlite

import (
	"cmp"
	"errors"
	"time"

	lib "modernc.org/sqlite/lib"

	"tributary/dialect/pgerr"
	"tributary/operator/store/sqlite/driver"
)

const (
	// lockTimeout is how long to wait for another program's transaction.
	lockTimeout = 10 * time.Second
	// A connection keeps so many prepared statements, each of at most so many bytes.
	maxCached, maxCachedLength = 128, 32 << 10
)

// connection is used by one goroutine at a time.
type connection struct {
	*driver.Conn
	path string
	// spare says that it is a reader with a small cache.
	spare bool
	// cached holds the statements that are not in use, by their text.
	cached map[string]*driver.Stmt
}

func connect(path string, settings []string) (*connection, error) {
	c := &connection{path: path, cached: map[string]*driver.Stmt{}}
	var err error
	if c.Conn, err = driver.Open(path, lockTimeout); err != nil {
		return nil, c.translate(err)
	}
	for _, setting := range settings {
		if err := c.run("PRAGMA " + setting); err != nil {
			return nil, errors.Join(c.translate(err), c.close())
		}
	}
	return c, nil
}

// take gives a statement for the caller's sole use, until release.
func (c *connection) take(sql string) (*driver.Stmt, error) {
	if stmt := c.cached[sql]; stmt != nil {
		delete(c.cached, sql)
		return stmt, nil
	}
	return c.Prepare(sql)
}

// release has no error to give, as Reset only repeats that of the last step.
func (c *connection) release(sql string, stmt *driver.Stmt) {
	if stmt.Reset() != nil || c.cached[sql] != nil || len(sql) > maxCachedLength {
		stmt.Finalize()
		return
	}
	stmt.ClearBindings()
	for victim, old := range c.cached {
		if len(c.cached) < maxCached {
			break
		}
		old.Finalize()
		delete(c.cached, victim)
	}
	c.cached[sql] = stmt
}

// with lends a statement to use.
func (c *connection) with(sql string, use func(*driver.Stmt) error) error {
	stmt, err := c.take(sql)
	if err != nil {
		return err
	}
	defer c.release(sql, stmt)
	return use(stmt)
}

func (c *connection) run(sql string) error { return c.with(sql, runOnce) }

func (c *connection) pageSize() (size int64, err error) {
	err = c.with("PRAGMA page_size", func(stmt *driver.Stmt) error {
		more, err := stmt.Step()
		if more {
			size = stmt.ColumnInt64(0)
		}
		return err
	})
	return size, err
}

// runOnce runs a statement for its effect, and leaves it ready to be bound again.
func runOnce(stmt *driver.Stmt) error {
	if _, err := stmt.Step(); err != nil {
		return err
	}
	return stmt.Reset()
}

func (c *connection) close() error {
	for _, stmt := range c.cached {
		stmt.Finalize()
	}
	return c.translate(c.Close())
}

var sqlstates = map[int32]pgerr.Code{
	lib.SQLITE_CONSTRAINT_UNIQUE:     pgerr.UniqueViolation,
	lib.SQLITE_CONSTRAINT_PRIMARYKEY: pgerr.UniqueViolation,
	lib.SQLITE_CONSTRAINT_NOTNULL:    pgerr.NotNullViolation,
	lib.SQLITE_CONSTRAINT:            pgerr.CheckViolation,
	lib.SQLITE_BUSY:                  pgerr.LockNotAvailable,
	lib.SQLITE_LOCKED:                pgerr.LockNotAvailable,
	lib.SQLITE_FULL:                  pgerr.DiskFull,
	lib.SQLITE_NOMEM:                 pgerr.OutOfMemory,
	lib.SQLITE_TOOBIG:                pgerr.ProgramLimitExceeded,
	lib.SQLITE_IOERR:                 pgerr.IOError,
	lib.SQLITE_CANTOPEN:              pgerr.IOError,
	lib.SQLITE_READONLY:              pgerr.IOError,
	lib.SQLITE_PERM:                  pgerr.IOError,
	lib.SQLITE_CORRUPT:               pgerr.DataCorrupted,
	lib.SQLITE_NOTADB:                pgerr.DataCorrupted,
}

// translate gives SQLite's error a SQLSTATE.
func (c *connection) translate(err error) error {
	if _, ours := errors.AsType[*pgerr.Error](err); ours || err == nil {
		return err
	}
	code := pgerr.InternalError
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		code = cmp.Or(sqlstates[failure.Code], sqlstates[failure.Code&0xff], code)
	}
	if code == pgerr.LockNotAvailable {
		return pgerr.New(code, "another program has kept the store %s locked for %s", c.path, lockTimeout).
			WithHint("Nothing was written. Try again once that program has ended its transaction.")
	}
	return pgerr.New(code, "in the store %s: %v", c.path, err)
}
