// Package driver is a thin layer over SQLite's C interface, as modernc.org/sqlite/lib has it in Go.
// It takes no lock and allocates nothing for a value, so a connection and its statements
// are for one goroutine at a time.
package driver

import (
	"sync"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// stepsBetweenPolls is how many of SQLite's instructions run between two looks at the interruption.
const stepsBetweenPolls = 2000

// Conn is a connection to a database file.
type Conn struct {
	tls  *libc.TLS
	db   uintptr
	done <-chan struct{}
	feed *feed // nil until it is needed
	// SQLite holds only the address of a callback, so these keep them alive.
	onProgress func(*libc.TLS, uintptr) int32
	onCommit   func(*libc.TLS, uintptr, uintptr, uintptr, int32) int32
}

var initialize = sync.OnceFunc(func() {
	tls := libc.NewTLS()
	defer tls.Close()
	lib.PatchIssue199()
	lib.Xsqlite3_initialize(tls) // if it fails, opening tries again and says why
})

// EmptyCaches frees the pages that no statement is using, of every connection in the process. It may be called at any time.
func EmptyCaches() {
	initialize()
	tls := libc.NewTLS()
	defer tls.Close()
	lib.Xsqlite3_release_memory(tls, -1)
	returnFreed()
}

// Open opens a file, and creates it if it is missing. A statement waits so long for another connection's lock.
func Open(path string, lockTimeout time.Duration) (*Conn, error) {
	initialize()
	name, err := libc.CString(path)
	if err != nil {
		return nil, errNoMemory
	}
	c := &Conn{tls: libc.NewTLS()}
	const flags = lib.SQLITE_OPEN_READWRITE | lib.SQLITE_OPEN_CREATE | lib.SQLITE_OPEN_NOMUTEX | lib.SQLITE_OPEN_EXRESCODE
	c.db, err = c.create(func(out uintptr) int32 { return lib.Xsqlite3_open_v2(c.tls, name, out, flags, 0) })
	libc.Xfree(c.tls, name)
	// A quoted name that is no column's must be an error, not a string.
	for _, option := range []int32{lib.SQLITE_DBCONFIG_DQS_DML, lib.SQLITE_DBCONFIG_DQS_DDL} {
		if err == nil {
			err = c.configure(option, false)
		}
	}
	if err == nil { // otherwise a plan may depend on a parameter, and is made again each time that one is bound
		err = c.configure(lib.SQLITE_DBCONFIG_ENABLE_QPSG, true)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	c.onProgress = func(*libc.TLS, uintptr) int32 { return libc.Bool32(c.interrupted()) }
	lib.Xsqlite3_progress_handler(c.tls, c.db, stepsBetweenPolls, callback(&c.onProgress), 0)
	lib.Xsqlite3_busy_timeout(c.tls, c.db, int32(lockTimeout.Milliseconds()))
	return c, nil
}

// create calls a function that stores a new object's address in out.
func (c *Conn) create(call func(out uintptr) int32) (uintptr, error) {
	const size = int(unsafe.Sizeof(uintptr(0)))
	out := c.tls.Alloc(size)
	defer c.tls.Free(size)
	*at[uintptr](out) = 0
	err := c.check(call(out))
	return *at[uintptr](out), err
}

func (c *Conn) configure(option int32, on bool) error {
	const size = 16
	arguments := c.tls.Alloc(size)
	defer c.tls.Free(size)
	return c.check(lib.Xsqlite3_db_config(c.tls, c.db, option, libc.VaList(arguments, libc.Bool32(on), uintptr(0))))
}

// DisableTriggers keeps the file's triggers from firing on this connection.
func (c *Conn) DisableTriggers() error { return c.configure(lib.SQLITE_DBCONFIG_ENABLE_TRIGGER, false) }

// OnCommit has each commit tell how many pages the log holds, in place of SQLite's own checkpoints.
func (c *Conn) OnCommit(tell func(pages int)) {
	c.onCommit = func(_ *libc.TLS, _, _, _ uintptr, pages int32) int32 {
		tell(int(pages))
		return lib.SQLITE_OK
	}
	lib.Xsqlite3_wal_hook(c.tls, c.db, callback(&c.onCommit), 0)
}

// SetInterrupt makes statements fail once done is closed. It may be nil.
func (c *Conn) SetInterrupt(done <-chan struct{}) { c.done = done }

func (c *Conn) interrupted() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// AutocommitEnabled reports whether no transaction is open.
func (c *Conn) AutocommitEnabled() bool { return lib.Xsqlite3_get_autocommit(c.tls, c.db) != 0 }

// LastInsertRowID is the rowid of the last row that an INSERT added.
func (c *Conn) LastInsertRowID() int64 { return lib.Xsqlite3_last_insert_rowid(c.tls, c.db) }

// Close fails if a statement has not been finalized.
func (c *Conn) Close() error {
	if err := c.check(lib.Xsqlite3_close(c.tls, c.db)); err != nil {
		return err
	}
	if c.feed != nil {
		c.feed.close(c.tls)
	}
	c.tls.Close()
	c.tls, c.db, c.feed = nil, 0, nil
	return nil
}

// at points into SQLite's memory, which lies outside Go's heap.
func at[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// callback is a Go function as the translated C code calls it.
func callback[F any](f *F) uintptr { return *(*uintptr)(unsafe.Pointer(f)) }
