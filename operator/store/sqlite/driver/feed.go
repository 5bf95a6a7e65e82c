package driver

import (
	"strconv"
	"strings"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

const (
	// feedTable is a virtual table. No table in the file can have a name that begins so.
	feedTable = "sqlite_feed"
	// feedWidth is the most columns that SQLite allows.
	feedWidth = lib.SQLITE_MAX_COLUMN
)

// SelectFed is the query that gives the rows of Feed.
func SelectFed(width int) string { return "SELECT " + feedColumns(width) + " FROM " + feedTable }

func feedColumns(width int) string {
	names := make([]string, width)
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return strings.Join(names, ",")
}

// feed is a connection's virtual table, which one statement reads at a time.
type feed struct {
	row, rows int
	value     func(row, column int) Datum
	slots     slots

	module uintptr
	// SQLite holds only the addresses of these.
	start  func(tls *libc.TLS, cursor uintptr, _ int32, _ uintptr, _ int32, _ uintptr) int32
	next   func(tls *libc.TLS, cursor uintptr) int32
	ended  func(tls *libc.TLS, cursor uintptr) int32
	column func(tls *libc.TLS, cursor, result uintptr, i int32) int32
}

// Feed calls run, during which SelectFed gives so many rows. It lets one INSERT take any number of them.
func (c *Conn) Feed(rows int, value func(row, column int) Datum, run func() error) error {
	if c.feed == nil {
		if err := c.addFeed(); err != nil {
			return err
		}
	}
	c.feed.rows, c.feed.value = rows, value
	defer func() { c.feed.rows, c.feed.value = 0, nil }()
	return run()
}

func (c *Conn) addFeed() error {
	f := &feed{slots: slots{count: feedWidth}, module: zeroed[lib.Tsqlite3_module](c.tls)}
	name, err := libc.CString(feedTable)
	defer libc.Xfree(c.tls, name)
	if f.module == 0 || err != nil {
		f.close(c.tls)
		return errNoMemory
	}
	f.start = func(*libc.TLS, uintptr, int32, uintptr, int32, uintptr) int32 { f.row = 0; return lib.SQLITE_OK }
	f.next = func(*libc.TLS, uintptr) int32 { f.row++; return lib.SQLITE_OK }
	f.ended = func(*libc.TLS, uintptr) int32 { return libc.Bool32(f.row >= f.rows) }
	f.column = f.give
	*at[lib.Tsqlite3_module](f.module) = lib.Tsqlite3_module{
		FxConnect: callback(&connectFeed), FxBestIndex: callback(&planFeed), FxDisconnect: callback(&freeObject),
		FxOpen: callback(&openFeed), FxClose: callback(&freeObject),
		FxFilter: callback(&f.start), FxNext: callback(&f.next), FxEof: callback(&f.ended), FxColumn: callback(&f.column),
	}
	if err := c.check(lib.Xsqlite3_create_module(c.tls, c.db, name, f.module, 0)); err != nil {
		f.close(c.tls)
		return err
	}
	c.feed = f
	return nil
}

func (f *feed) give(tls *libc.TLS, _, result uintptr, column int32) int32 {
	switch d := f.value(f.row, int(column)); d.Type {
	case TypeInteger:
		lib.Xsqlite3_result_int64(tls, result, d.Bits)
	case TypeFloat:
		lib.Xsqlite3_result_double(tls, result, d.float())
	case TypeText, TypeBlob:
		switch address, release, err := f.slots.place(tls, int(column), d.Bytes); {
		case err != nil:
			return err.Code
		case d.Type == TypeText:
			lib.Xsqlite3_result_text(tls, result, address, int32(len(d.Bytes)), release)
		default:
			lib.Xsqlite3_result_blob(tls, result, address, int32(len(d.Bytes)), release)
		}
	default:
		lib.Xsqlite3_result_null(tls, result)
	}
	return lib.SQLITE_OK
}

func (f *feed) close(tls *libc.TLS) {
	f.slots.close(tls)
	free(tls, f.module)
}

// The virtual table's methods that need no state.
var (
	connectFeed = func(tls *libc.TLS, db, _ uintptr, _ int32, _, table, _ uintptr) int32 {
		definition, err := libc.CString("CREATE TABLE x(" + feedColumns(feedWidth) + ")")
		if err != nil {
			return lib.SQLITE_NOMEM
		}
		defer libc.Xfree(tls, definition)
		if code := lib.Xsqlite3_declare_vtab(tls, db, definition); code != lib.SQLITE_OK {
			return code
		}
		return newObject[lib.Tsqlite3_vtab](tls, table)
	}
	planFeed   = func(*libc.TLS, uintptr, uintptr) int32 { return lib.SQLITE_OK }
	openFeed   = func(tls *libc.TLS, _, cursor uintptr) int32 { return newObject[lib.Tsqlite3_vtab_cursor](tls, cursor) }
	freeObject = func(tls *libc.TLS, object uintptr) int32 { free(tls, object); return lib.SQLITE_OK }
)

func newObject[T any](tls *libc.TLS, out uintptr) int32 {
	if *at[uintptr](out) = zeroed[T](tls); *at[uintptr](out) == 0 {
		return lib.SQLITE_NOMEM
	}
	return lib.SQLITE_OK
}

// zeroed allocates a T in SQLite's memory, or gives 0.
func zeroed[T any](tls *libc.TLS) uintptr {
	var zero T
	address := lib.Xsqlite3_malloc64(tls, uint64(unsafe.Sizeof(zero)))
	if address != 0 {
		*at[T](address) = zero
	}
	return address
}
