package sqlite

import (
	"context"
	"io"
	"strconv"
	"strings"
	"sync"

	"tributary/dialect/datetime"
	"tributary/dialect/pgerr"
	"tributary/dialect/render"
	"tributary/dialect/rows"
	dialect "tributary/dialect/sqlite"
	"tributary/dialect/tree"
	"tributary/operator/store"
	"tributary/operator/store/sqlite/driver"
)

const (
	// A stream's chunks grow from firstChunk rows, so that a small result allocates little.
	firstChunk = 8
	// chunkBytes ends a chunk of long values early.
	chunkBytes = 4 << 20
)

// session is one transaction on a connection. Its lock lets goroutines take turns at the connection.
type session struct {
	ctx  context.Context
	conn *connection

	mu      sync.Mutex
	streams map[*stream]bool // nil once it has ended
}

func newSession(ctx context.Context, c *connection) *session {
	c.SetInterrupt(ctx.Done())
	return &session{ctx: ctx, conn: c, streams: map[*stream]bool{}}
}

// do runs work with the connection to itself, and gives its error a SQLSTATE.
func (s *session) do(work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams == nil {
		return store.ErrClosed
	}
	err := work()
	if err != nil && s.ctx.Err() != nil {
		return pgerr.From(s.ctx.Err())
	}
	return s.conn.translate(err)
}

func (s *session) exec(sql string) error { return s.do(func() error { return s.conn.run(sql) }) }

// end closes the streams and then, beyond the reach of interruption, the transaction.
func (s *session) end(how string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conn.SetInterrupt(nil)
	for open := range s.streams {
		open.release()
	}
	s.streams = nil
	if how == "ROLLBACK" && s.conn.AutocommitEnabled() {
		return nil
	}
	return s.conn.translate(s.conn.run(how))
}

func (s *session) Query(q *tree.Rel, zone *datetime.Zone) (rows.Reader, string, error) {
	return s.query(q, zone, newDecoder)
}

func (s *session) query(q *tree.Rel, zone *datetime.Zone, decoding func(string, []store.Column) *decoder) (rows.Reader, string, error) {
	statement, err := render.Select(dialect.Dialect{}, q, zone)
	if err != nil {
		return nil, "", err
	}
	r := &stream{session: s, sql: statement.SQL, decoder: decoding(statement.Table, statement.Columns), size: firstChunk}
	err = s.do(func() (err error) {
		if r.stmt, err = s.conn.take(r.sql); err != nil {
			return err
		}
		s.streams[r] = true
		for i, p := range statement.Params[:r.stmt.BindParamCount()] { // the last ones may have been projected away
			newBinder(p.Type).bind(r.stmt, i+1, p.Value)
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	return rows.Func(r.next, r.close), r.sql, nil
}

type stream struct {
	*session
	sql     string
	stmt    *driver.Stmt // nil once closed
	decoder *decoder
	size    int
	err     error
}

func (r *stream) next() (chunk []rows.Row, err error) {
	if r.err != nil {
		return nil, r.err
	}
	var last bool
	if r.err = r.do(func() error { chunk, last, err = r.read(); return err }); r.err != nil {
		return nil, r.err
	}
	if last {
		r.close()
		r.err = io.EOF
	}
	return chunk, nil
}

func (r *stream) read() (chunk []rows.Row, last bool, err error) {
	if r.stmt == nil {
		return nil, false, store.ErrClosed
	}
	chunk, r.decoder.bytes = rows.NewChunk(r.size, len(r.decoder.columns)), 0
	r.size = min(r.size*4, rows.ChunkSize)
	for i, row := range chunk {
		if more, err := r.stmt.Step(); err != nil || !more {
			return chunk[:i], true, err
		}
		if err := r.decoder.read(r.stmt, row); err != nil || r.decoder.bytes > chunkBytes {
			return chunk[:i+1], false, err
		}
	}
	return chunk, false, nil
}

func (r *stream) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.release()
}

func (r *stream) release() {
	if r.stmt != nil {
		r.conn.release(r.sql, r.stmt)
		r.stmt = nil
		delete(r.streams, r)
	}
}

func (s *session) Find(t store.Table, positions []int, keys []rows.Row) ([]rows.Row, error) {
	columns := t.Whole()
	tests, binders := make([]string, len(positions)), make([]*binder, len(positions))
	for i, at := range positions {
		tests[i], binders[i] = keyTerm(render.Quote(columns[at].Name), columns[at].Type)+" = "+keyTerm("?"+strconv.Itoa(i+1), columns[at].Type), newBinder(columns[at].Type)
	}
	sql := "SELECT " + store.Names(columns) + " FROM " + render.Quote(t.Name) + " WHERE " + strings.Join(tests, " AND ")
	var found []rows.Row
	d := newDecoder(t.Name, columns)
	err := s.each(sql, keys, func(stmt *driver.Stmt, key rows.Row) error {
		for i, b := range binders {
			b.bind(stmt, i+1, key[i])
		}
		for {
			if more, err := stmt.Step(); err != nil {
				return err
			} else if !more {
				return stmt.Reset()
			}
			found = append(found, make(rows.Row, len(columns)))
			if err := d.read(stmt, found[len(found)-1]); err != nil {
				return err
			}
		}
	})
	return found, err
}

// each uses one statement for every row of a chunk.
func (s *session) each(sql string, chunk []rows.Row, use func(*driver.Stmt, rows.Row) error) error {
	return s.do(func() error {
		return s.conn.with(sql, func(stmt *driver.Stmt) error {
			for _, row := range chunk {
				if err := use(stmt, row); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
