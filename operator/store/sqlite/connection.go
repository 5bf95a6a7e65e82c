package sqlite

import (
	"errors"
	"time"

	"zombiezen.com/go/sqlite"

	"tributary/dialect/pgerr"
)

const (
	// lockTimeout is how long to wait for another program's transaction.
	lockTimeout = 10 * time.Second
	// A connection keeps so many prepared statements, each of at most so many bytes.
	maxCached, maxCachedLength = 128, 32 << 10
)

// connection is used by one goroutine at a time.
type connection struct {
	*sqlite.Conn
	path string
	// cached holds the statements that are not in use, by their text.
	cached map[string]*sqlite.Stmt
}

func connect(path string, settings []string) (*connection, error) {
	c := &connection{path: path, cached: map[string]*sqlite.Stmt{}}
	var err error
	if c.Conn, err = sqlite.OpenConn(path, sqlite.OpenReadWrite, sqlite.OpenCreate); err != nil {
		return nil, c.translate(err)
	}
	c.SetBusyTimeout(lockTimeout)
	for _, setting := range settings {
		if err := c.run("PRAGMA " + setting); err != nil {
			return nil, errors.Join(c.translate(err), c.close())
		}
	}
	return c, nil
}

// take gives a statement for the caller's sole use, until release.
func (c *connection) take(sql string) (*sqlite.Stmt, error) {
	if stmt := c.cached[sql]; stmt != nil {
		delete(c.cached, sql)
		return stmt, nil
	}
	stmt, _, err := c.PrepareTransient(sql)
	return stmt, err
}

// release has no error to give, as Reset and Finalize only repeat that of the last step.
func (c *connection) release(sql string, stmt *sqlite.Stmt) {
	if stmt.Reset() != nil || stmt.ClearBindings() != nil || c.cached[sql] != nil || len(sql) > maxCachedLength {
		_ = stmt.Finalize()
		return
	}
	for victim, old := range c.cached {
		if len(c.cached) < maxCached {
			break
		}
		_ = old.Finalize()
		delete(c.cached, victim)
	}
	c.cached[sql] = stmt
}

// with lends a statement to use.
func (c *connection) with(sql string, use func(*sqlite.Stmt) error) error {
	stmt, err := c.take(sql)
	if err != nil {
		return err
	}
	defer c.release(sql, stmt)
	return use(stmt)
}

func (c *connection) run(sql string) error { return c.with(sql, runOnce) }

// runOnce runs a statement for its effect, and leaves it ready to be bound again.
func runOnce(stmt *sqlite.Stmt) error {
	if _, err := stmt.Step(); err != nil {
		return err
	}
	return stmt.Reset()
}

func (c *connection) close() error {
	for _, stmt := range c.cached {
		_ = stmt.Finalize()
	}
	return c.translate(c.Close())
}

var sqlstates = map[sqlite.ResultCode]pgerr.Code{
	sqlite.ResultConstraintUnique:     pgerr.UniqueViolation,
	sqlite.ResultConstraintPrimaryKey: pgerr.UniqueViolation,
	sqlite.ResultConstraintNotNull:    pgerr.NotNullViolation,
	sqlite.ResultConstraint:           pgerr.CheckViolation,
	sqlite.ResultBusy:                 pgerr.LockNotAvailable,
	sqlite.ResultLocked:               pgerr.LockNotAvailable,
	sqlite.ResultFull:                 pgerr.DiskFull,
	sqlite.ResultNoMem:                pgerr.OutOfMemory,
	sqlite.ResultTooBig:               pgerr.ProgramLimitExceeded,
	sqlite.ResultIOErr:                pgerr.IOError,
	sqlite.ResultCantOpen:             pgerr.IOError,
	sqlite.ResultReadOnly:             pgerr.IOError,
	sqlite.ResultPerm:                 pgerr.IOError,
	sqlite.ResultCorrupt:              pgerr.DataCorrupted,
	sqlite.ResultNotADB:               pgerr.DataCorrupted,
}

// translate gives SQLite's error a SQLSTATE.
func (c *connection) translate(err error) error {
	if _, ours := errors.AsType[*pgerr.Error](err); ours || err == nil {
		return err
	}
	result := sqlite.ErrCode(err)
	code, known := sqlstates[result]
	if !known {
		if code, known = sqlstates[result.ToPrimary()]; !known {
			code = pgerr.InternalError
		}
	}
	return pgerr.New(code, "in the store %s: %v", c.path, err)
}
