package postgres

import (
	"context"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	dialect "tributary/dialect/postgres"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/dialect/types"
	"tributary/operator/store"
)

const commitTimeout, rollbackTimeout = time.Minute, 2 * time.Second

var (
	binaryFormat = []int16{1}
	inUTC        = types.Context{Zone: datetime.UTC}
)

// session is one transaction on a connection. Its lock lets goroutines take turns at the connection.
type session struct {
	ctx   context.Context
	lease *pgxpool.Conn
	conn  *pgconn.PgConn

	mu sync.Mutex
	// deferred statements go out with the next one, to spare them a round trip.
	deferred []string
	cursors  int
	// failed is why the transaction can do no more.
	failed error
}

func begin(ctx context.Context, pool *pgxpool.Pool, opening ...string) (*session, error) {
	lease, err := pool.Acquire(ctx)
	if err != nil {
		return nil, translate(ctx, err)
	}
	return &session{ctx: ctx, lease: lease, conn: lease.Conn().PgConn(), deferred: opening}, nil
}

// end rolls back what is not committed. If that fails, the pool discards the connection.
func (s *session) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed = store.ErrClosed
	if !s.conn.IsClosed() && s.conn.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), rollbackTimeout)
		defer cancel()
		_ = s.conn.Exec(ctx, "ROLLBACK").Close()
	}
	s.lease.Release()
}

// do runs work with the connection to itself, and gives its error a SQLSTATE.
func (s *session) do(work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed == nil {
		s.failed = translate(s.ctx, work())
	}
	return s.failed
}

// send runs the deferred statements and then sql, whose result goes to read unless that is nil.
func (s *session) send(sql string, read func(*pgconn.ResultReader) error) error {
	var batch pgconn.Batch
	before := len(s.deferred)
	for _, statement := range append(s.deferred, sql) {
		batch.ExecParams(statement, nil, nil, nil, binaryFormat)
	}
	s.deferred = nil
	var unreadable error
	results := s.conn.ExecBatch(s.ctx, &batch)
	for i := 0; results.NextResult(); i++ {
		if i == before && read != nil {
			unreadable = read(results.ResultReader())
		}
		_, _ = results.ResultReader().Close() // closing results gives the same error
	}
	if err := results.Close(); err != nil {
		return err
	}
	return unreadable
}

func (s *session) exec(sql string) error { return s.do(func() error { return s.send(sql, nil) }) }

// collect runs a statement whose result fits in memory, and makes room for size rows at first.
func (s *session) collect(sql, table string, columns []store.Column, size int) (found []rows.Row, err error) {
	err = s.send(sql, func(result *pgconn.ResultReader) (err error) {
		found, err = decode(result, table, columns, size)
		return err
	})
	return found, err
}

func decode(result *pgconn.ResultReader, table string, columns []store.Column, size int) (found []rows.Row, err error) {
	var spare []rows.Row
	for result.NextRow() {
		if found == nil {
			if err := checkTypes(result.FieldDescriptions(), table, columns); err != nil {
				return nil, err
			}
		}
		if len(spare) == 0 {
			spare = rows.NewChunk(max(size, len(found), 1), len(columns))
		}
		row := spare[0]
		for i, data := range result.Values()[:len(columns)] {
			if data == nil {
				continue
			}
			if row[i], err = types.DecodeBinary(columns[i].Type, data, inUTC); err != nil {
				return nil, store.Unreadable(table, columns[i], pgerr.From(err).Message)
			}
		}
		found, spare = append(found, row), spare[1:]
	}
	return found, nil
}

const retyped = "The column's type was changed in the store."

// checkTypes keeps one type's bytes from being read as another's.
func checkTypes(fields []pgconn.FieldDescription, table string, columns []store.Column) error {
	for i, c := range columns {
		if fields[i].DataTypeOID != c.Type.OID() {
			return store.Unreadable(table, c, retyped)
		}
	}
	return nil
}

func (s *session) Query(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	return s.query(dialect.Dialect{}, q, zone)
}

func (s *session) query(d render.Dialect, q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	statement, err := render.Select(d, q, zone)
	if err != nil {
		return nil, "", err
	}
	c := &cursor{session: s, statement: statement}
	// A result that is known to be short needs no cursor, and may then have a parallel plan.
	err = s.do(func() (err error) {
		if statement.MaxRows >= 0 && statement.MaxRows <= rows.ChunkSize {
			c.ready, err = s.collect(statement.SQL, statement.Table, statement.Columns, 1)
			return err
		}
		s.cursors++
		c.name = "c" + strconv.Itoa(s.cursors)
		s.deferred = append(s.deferred, "DECLARE "+c.name+" NO SCROLL CURSOR FOR "+statement.SQL)
		return c.fetch(1)
	})
	if err != nil {
		return nil, "", err
	}
	return rows.Func(c.next, c.close), statement.SQL, nil
}

type cursor struct {
	*session
	statement *render.Statement
	name      string // empty once the server has no more
	ready     []rows.Row
}

func (c *cursor) fetch(expected int) (err error) {
	sql := "FETCH " + strconv.Itoa(rows.ChunkSize) + " FROM " + c.name
	if c.ready, err = c.collect(sql, c.statement.Table, c.statement.Columns, expected); err == nil && len(c.ready) < rows.ChunkSize {
		c.release()
	}
	return err
}

func (c *cursor) next() ([]rows.Row, error) {
	if c.ready == nil {
		if c.name == "" {
			return nil, io.EOF
		}
		if err := c.do(func() error { return c.fetch(rows.ChunkSize) }); err != nil {
			return nil, err
		}
	}
	chunk := c.ready
	c.ready = nil
	return chunk, nil
}

func (c *cursor) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release()
}

func (c *cursor) release() {
	if c.name != "" {
		c.deferred, c.name = append(c.deferred, "CLOSE "+c.name), ""
	}
}

func (s *session) Find(t store.Table, positions []int, keys []rows.Row) ([]rows.Row, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	whole, key := t.Whole(), make([]store.Column, len(positions))
	for i, at := range positions {
		key[i] = whole[at]
	}
	sql := "SELECT " + store.Names(whole) + " FROM " + qualified(t.Name) + " WHERE (" + store.Names(key) + ") IN (VALUES " +
		store.List(keys, func(row rows.Row) string { return tuple(key, row) }) + ")"
	return s.returning(sql, t)
}

// returning runs a statement that gives whole rows of t.
func (s *session) returning(sql string, t store.Table) (found []rows.Row, err error) {
	err = s.do(func() (err error) {
		found, err = s.collect(sql, t.Name, t.Whole(), 1)
		return err
	})
	return found, err
}
