package driver

import (
	"math"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// slotSize is the room that a statement keeps for each parameter's string. A longer one is allocated.
const slotSize = 64

var free = lib.Xsqlite3_free

// Stmt is a prepared statement. Parameters count from 1, and columns from 0.
type Stmt struct {
	conn    *Conn
	tls     *libc.TLS
	handle  uintptr
	params  int
	slots   uintptr // 0 until a short string is bound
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
	return &Stmt{conn: c, tls: c.tls, handle: handle, params: int(lib.Xsqlite3_bind_parameter_count(c.tls, handle))}, nil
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
	free(s.tls, s.slots)
	s.handle, s.slots = 0, 0
}

// BindParamCount is the number of the last parameter.
func (s *Stmt) BindParamCount() int { return s.params }

func (s *Stmt) bound(code int32) {
	if code != lib.SQLITE_OK {
		s.err = s.conn.check(code)
	}
}

// BindNull binds NULL.
func (s *Stmt) BindNull(param int) { s.bound(lib.Xsqlite3_bind_null(s.tls, s.handle, int32(param))) }

// BindInt64 binds an INTEGER.
func (s *Stmt) BindInt64(param int, n int64) {
	s.bound(lib.Xsqlite3_bind_int64(s.tls, s.handle, int32(param), n))
}

// BindFloat binds a REAL.
func (s *Stmt) BindFloat(param int, f float64) {
	s.bound(lib.Xsqlite3_bind_double(s.tls, s.handle, int32(param), f))
}

// BindText binds a copy of text.
func (s *Stmt) BindText(param int, text string) {
	if address, release := s.place(param, text); address != 0 {
		s.bound(lib.Xsqlite3_bind_text(s.tls, s.handle, int32(param), address, int32(len(text)), release))
	}
}

// BindBlob binds a copy of data as a BLOB.
func (s *Stmt) BindBlob(param int, data string) {
	if address, release := s.place(param, data); address != 0 {
		s.bound(lib.Xsqlite3_bind_blob(s.tls, s.handle, int32(param), address, int32(len(data)), release))
	}
}

// place copies a parameter's value to where SQLite may keep it, and says how that is freed. A failure gives 0.
func (s *Stmt) place(param int, value string) (address, release uintptr) {
	switch {
	case len(value) > math.MaxInt32:
		s.err = errTooBig
		return 0, 0
	case len(value) > slotSize || param < 1 || param > s.params || s.running: // SQLite refuses all but the first
		address, release = lib.Xsqlite3_malloc64(s.tls, uint64(len(value)+1)), callback(&free)
	default:
		if s.slots == 0 {
			s.slots = lib.Xsqlite3_malloc64(s.tls, uint64(s.params*slotSize))
		}
		if s.slots != 0 {
			address, release = s.slots+uintptr(param-1)*slotSize, lib.SQLITE_STATIC
		}
	}
	if address == 0 {
		s.err = errNoMemory
		return 0, 0
	}
	copy(unsafe.Slice(at[byte](address), len(value)), value)
	return address, release
}
