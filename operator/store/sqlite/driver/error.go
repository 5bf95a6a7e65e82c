package driver

import (
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// Error is a failure that SQLite reported.
type Error struct {
	// Code is an extended result code, whose low byte is the primary one.
	Code    int32
	Message string
}

func (e *Error) Error() string { return e.Message }

var (
	errNoMemory    = &Error{lib.SQLITE_NOMEM, "out of memory"}
	errInterrupted = &Error{lib.SQLITE_INTERRUPT, "interrupted"}
	errTooBig      = &Error{lib.SQLITE_TOOBIG, "string or blob too big"}
)

func (c *Conn) check(code int32) error {
	if code == lib.SQLITE_OK {
		return nil
	}
	message := lib.Xsqlite3_errstr(c.tls, code)
	if c.db != 0 && lib.Xsqlite3_extended_errcode(c.tls, c.db) == code {
		message = lib.Xsqlite3_errmsg(c.tls, c.db)
	}
	return &Error{code, libc.GoString(message)}
}
