package engine

import (
	"cmp"
	"os"
	"strconv"
	"sync"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/pgerr"
)

const mostIdleConnections = 16

// database is the DuckDB instance and its connections, each of which runs one query at a time.
type database struct {
	handle  duck.Database
	tempDir string

	mu     sync.Mutex
	idle   []*connection
	busy   int
	closed bool
}

type connection struct {
	handle duck.Connection
	owner  *database
}

func openDatabase(c Config) (_ *database, err error) {
	d := &database{}
	if c.TempDir != "" {
		err = os.MkdirAll(c.TempDir, 0o700)
	}
	if err == nil { // two instances must not share a folder
		d.tempDir, err = os.MkdirTemp(c.TempDir, "engine")
	}
	if err != nil {
		return nil, pgerr.New(pgerr.IOError, "could not make the engine's temporary folder: %v", err)
	}
	if err = d.start(c); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *database) start(c Config) error {
	var config duck.Config
	defer duck.DestroyConfig(&config)
	if duck.CreateConfig(&config) == duck.StateError {
		return startError("no memory for its settings")
	}
	for _, setting := range [][2]string{
		// An Input is read by one thread, and any other would spin while it waits for a slow one.
		{"threads", "1"},
		{"memory_limit", strconv.FormatInt(cmp.Or(c.MemoryLimit, DefaultMemoryLimit), 10) + "B"},
		{"temp_directory", d.tempDir},
		{"autoinstall_known_extensions", "false"},
		{"autoload_known_extensions", "false"},
		{"allow_community_extensions", "false"},
		{"allow_persistent_secrets", "false"},
		{"disable_database_invalidation", "true"},
	} {
		if duck.SetConfig(config, setting[0], setting[1]) == duck.StateError {
			return startError("it refused the setting " + setting[0])
		}
	}
	var message string
	if duck.OpenExt("", &d.handle, config, &message) == duck.StateError {
		return startError(message)
	}
	conn, err := d.connect()
	if err != nil {
		return err
	}
	defer conn.release(true)
	if err := registerCallbacks(conn.handle); err != nil {
		return err
	}
	var result duck.Result
	defer duck.DestroyResult(&result)
	setup := "CREATE MACRO " + duckdb.FailFunction + "(code, message) AS error('" + raisedPrefix + "' || code || message);" +
		// The first two would scan an input twice, or take two scans for one. The third loses an outer
		// column of a subquery that is tied to another one twice. The last picks wrong rows, and makes 0 of -0.
		"SET GLOBAL disabled_optimizers = 'window_self_join,common_subplan,deliminator,top_n_window_elimination';" +
		// The system caches files already, and outside our memory.
		"SET GLOBAL parquet_metadata_cache = true; SET GLOBAL enable_external_file_cache = false;" +
		duckdb.Confinement(c.FileDir) +
		"SET GLOBAL allowed_configs = ['streaming_buffer_size']; SET GLOBAL lock_configuration = true"
	if duck.Query(conn.handle, setup, &result) == duck.StateError {
		return startError(duck.ResultError(&result))
	}
	return nil
}

func startError(cause string) error {
	return pgerr.New(pgerr.InternalError, "could not start DuckDB: %s", cause)
}

func (d *database) connect() (*connection, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	conn := &connection{owner: d}
	if last := len(d.idle) - 1; last >= 0 {
		conn, d.idle = d.idle[last], d.idle[:last]
	} else if err := conn.open(); err != nil {
		return nil, err
	}
	d.busy++
	return conn, nil
}

func (c *connection) open() error {
	if duck.Connect(c.owner.handle, &c.handle) == duck.StateError {
		return startError("it refused a connection")
	}
	var result duck.Result
	defer duck.DestroyResult(&result)
	// The rows that wait for a slow reader lie outside the memory limit, and this measure of them leaves out their strings.
	if duck.Query(c.handle, "SET streaming_buffer_size = '32KB'", &result) == duck.StateError {
		defer duck.Disconnect(&c.handle)
		return startError(duck.ResultError(&result))
	}
	return nil
}

// release gives a connection back. One whose query did not finish is closed, which is what stops the query.
func (c *connection) release(finished bool) {
	if !finished {
		duck.Interrupt(c.handle)
		duck.Disconnect(&c.handle)
	}
	d := c.owner
	d.mu.Lock()
	defer d.mu.Unlock()
	d.busy--
	if finished {
		d.idle = append(d.idle, c)
	}
	d.trim()
}

func (d *database) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	d.trim()
}

// trim frees what is no longer needed.
func (d *database) trim() {
	if d.keepIdle(mostIdleConnections); d.closed {
		d.keepIdle(0)
	}
	if d.closed && d.busy == 0 {
		duck.Close(&d.handle)
		_ = os.RemoveAll(d.tempDir) // a leftover costs only space
	}
}

// DuckDBVersion is that of the library that is linked in. Asking does not start it.
func DuckDBVersion() string { return duck.LibraryVersion() }

func (d *database) keepIdle(most int) {
	for len(d.idle) > most {
		duck.Disconnect(&d.idle[0].handle)
		d.idle = d.idle[1:]
	}
}
