package driver

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Stmt is a prepared statement. Parameters count from 1, and columns from 0.
type Stmt struct {
	conn    *Conn
	tls     *libc.TLS
	handle  uintptr
	params  slots
	running bool
	err     error // of binding, for Step to give
}

// Prepare compiles one statement.
func (c *Conn) Prepare(sql string) (*Stmt, error) {
	text, err := libc.CString(sql)
	if err != nil {
		return nil, errNoMemory
	}
	defer libc.Xfree(c.tls, text)
	handle, err := c.create(func(out uintptr) int32 {
		return lib.Xsqlite3_prepare_v3(c.tls, c.db, text, -1, 0, out, 0)
	})
	if err != nil {
		return nil, err
	}
	return &Stmt{conn: c, tls: c.tls, handle: handle, params: slots{count: int(lib.Xsqlite3_bind_parameter_count(c.tls, handle))}}, nil
}

// Step reports whether there is another row.
func (s *Stmt) Step() (bool, error) {
	if s.err != nil {
		return false, s.err
	}
	if !s.running && s.conn.interrupted() {
		return false, errInterrupted
	}
	code := lib.Xsqlite3_step(s.tls, s.handle)
	if s.running = code == lib.SQLITE_ROW; s.running || code == lib.SQLITE_DONE {
		return s.running, nil
	}
	return false, s.conn.check(code)
}

// Reset readies the statement to run again, with the same bindings. It repeats the last step's error.
func (s *Stmt) Reset() error {
	s.running, s.err = false, nil
	return s.conn.check(lib.Xsqlite3_reset(s.tls, s.handle))
}

// ClearBindings makes every parameter NULL.
func (s *Stmt) ClearBindings() { lib.Xsqlite3_clear_bindings(s.tls, s.handle) }

// Finalize frees the statement.
func (s *Stmt) Finalize() {
	lib.Xsqlite3_finalize(s.tls, s.handle) // it only repeats the last step's error
	s.params.close(s.tls)
	s.handle = 0
}

// BindParamCount is the number of the last parameter.
func (s *Stmt) BindParamCount() int { return s.params.count }

// Bind gives a parameter its value. A failure is left for Step to report.
func (s *Stmt) Bind(param int, d Datum) {
	var code int32
	switch i := int32(param); d.Type {
	case TypeInteger:
		code = lib.Xsqlite3_bind_int64(s.tls, s.handle, i, d.Bits)
	case TypeFloat:
		code = lib.Xsqlite3_bind_double(s.tls, s.handle, i, d.float())
	case TypeText, TypeBlob:
		switch address, release, err := s.params.place(s.tls, param-1, d.Bytes); {
		case err != nil:
			s.err = err
		case d.Type == TypeText:
			code = lib.Xsqlite3_bind_text(s.tls, s.handle, i, address, int32(len(d.Bytes)), release)
		default:
			code = lib.Xsqlite3_bind_blob(s.tls, s.handle, i, address, int32(len(d.Bytes)), release)
		}
	default:
		code = lib.Xsqlite3_bind_null(s.tls, s.handle, i)
	}
	if code != lib.SQLITE_OK {
		s.err = s.conn.check(code)
	}
}

// BindInt64 binds an INTEGER.
func (s *Stmt) BindInt64(param int, n int64) { s.Bind(param, Datum{Type: TypeInteger, Bits: n}) }

// BindText binds a TEXT.
func (s *Stmt) BindText(param int, text string) { s.Bind(param, Datum{Type: TypeText, Bytes: text}) }
