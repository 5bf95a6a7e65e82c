// Package engine computes any tree, over streams of rows and Parquet files. A tree that needs
// only one row at a time is computed by package eval; the rest by an embedded DuckDB, which
// holds no data, reaches no file outside its two folders, and starts only when first needed.
// Between the two lies the short path: a plain chain of steps over few rows is grouped and sorted in Go.
//
// Runs may nest, one's result being another's input. That cannot deadlock: whoever reads a
// result also works on its query, so a query needs no thread but its reader's.
package engine

import (
	"cmp"
	"sync"

	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
	"tributary/internal/spool"
)

// Config is an engine's share of the machine.
type Config struct {
	// TempDir is where rows spill to; "" is the system's temporary folder.
	TempDir string
	// FileDir, unless it is empty, is the absolute path under which Parquet files may be read and written.
	FileDir string
	// MemoryLimit bounds, in bytes, what all of DuckDB's queries hold together; 0 is DefaultMemoryLimit.
	// The short path may hold a quarter as much besides.
	MemoryLimit int64
	// NoShortPath gives DuckDB even the few rows that Go would group and sort itself. It changes only speed.
	NoShortPath bool
}

// DefaultMemoryLimit leaves a node room to stay under 1 GB.
const DefaultMemoryLimit = 512 << 20

// Input is the rows of a tree's Input nodes that have one Ref.
type Input struct {
	// Open is called when the rows are first needed, if ever. Its Reader should end with the statement's context.
	Open rows.Source
	// Once says that Open may be called only once. The engine then keeps the rows if it needs them again.
	Once bool
	// Rows estimates how many there are; 0 is unknown.
	Rows int64
	// Files, in place of all the above, are what a Scan with this Ref reads.
	Files []string
}

// Engine runs queries, any number at once.
type Engine struct {
	config    Config
	allowance allowance

	mu       sync.Mutex
	database *database
	closed   bool
}

// Open makes an engine, which costs nothing until a query needs DuckDB.
func Open(config Config) (*Engine, error) {
	if config.MemoryLimit < 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the engine's memory limit must not be negative")
	}
	e := &Engine{config: config}
	e.allowance.left.Store(cmp.Or(config.MemoryLimit, DefaultMemoryLimit) / 4)
	return e, nil
}

// NewSpool makes a spool that overflows where the engine does.
func (e *Engine) NewSpool() *spool.Spool { return spool.New(e.config.TempDir) }

// Close frees the engine, once the results that are still open have been closed.
func (e *Engine) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.database != nil {
		e.database.close()
	}
	e.database, e.closed = nil, true
}

// Run computes q, whose Input nodes read inputs[Ref], as its result is read. The
// columns are q.Output(). Closing the result closes every input that it opened.
func (e *Engine) Run(env *function.Env, q *tree.Rel, inputs map[int]Input) (_ rows.Reader, err error) {
	defer pgerr.Recover(&err)
	sources := newSources(env, inputs, e.config.TempDir)
	var result rows.Reader
	if eval.Streams(q) {
		sources.expect(q, false)
		result, err = eval.Stream(q, env, sources.open)
	} else if c, ok := chainOf(q, env); ok && !e.config.NoShortPath {
		result = e.runShort(env, c, sources)
	} else {
		result, err = e.start(env, q, sources)
	}
	if err != nil {
		return nil, err
	}
	return rows.Func(func() (_ []rows.Row, err error) {
		defer pgerr.Recover(&err)
		return result.Next()
	}, func() {
		result.Close()
		sources.close()
	}), nil
}

func (e *Engine) connect() (*connection, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, pgerr.New(pgerr.AdminShutdown, "the node is shutting down")
	}
	if e.database == nil {
		var err error
		if e.database, err = openDatabase(e.config); err != nil {
			return nil, err
		}
	}
	return e.database.connect()
}
