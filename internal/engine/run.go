package engine

import (
	"context"
	"io"
	"runtime/cgo"
	"sync"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/eval"
	"tributary/dialect/function"
	"tributary/dialect/rows"
	"tributary/dialect/tree"
)

// run is one query in DuckDB, and the Reader of its result. Callbacks find it by its handle.
type run struct {
	env     *function.Env
	sources *sources
	query   *duckdb.Query
	sites   []site
	columns []duckdb.Physical
	handle  cgo.Handle

	conn      *connection
	statement duck.PreparedStatement
	result    *duck.Result
	unwatch   func()
	// end is what Next gives from now on: io.EOF if the query finished.
	end error

	// session is held while a site reads the session.
	session sync.Mutex
	mu      sync.Mutex
	raised  []error
}

func (e *Engine) start(env *function.Env, q *tree.Rel, sources *sources) (_ *run, err error) {
	r := &run{env: env, sources: sources, columns: physicalsOf(q.Output())}
	r.handle = cgo.NewHandle(r)
	started := false
	defer func() {
		if !started {
			r.Close()
		}
	}()
	if r.query, err = duckdb.Render(q, env, sources.files, int64(r.handle)); err != nil {
		return nil, err
	}
	r.sites = make([]site, len(r.query.Sites))
	for i, s := range r.query.Sites {
		r.sites[i].Site = s
	}
	for _, feed := range r.query.Feeds {
		sources.expect(feed.Rel, feed.Repeated)
	}
	if r.conn, err = e.connect(); err != nil {
		return nil, err
	}
	started = true
	return r, nil
}

// runOf finds the run that a callback's first argument belongs to, and the position of its site or feed.
func runOf(handle int64) (*run, int) {
	number, position := duckdb.SplitHandle(handle)
	return cgo.Handle(number).Value().(*run), position
}

func physicalsOf(columns []tree.Column) []duckdb.Physical {
	physicals := make([]duckdb.Physical, len(columns))
	for i, c := range columns {
		physicals[i] = duckdb.PhysicalOf(c.Type)
	}
	return physicals
}

// Next implements rows.Reader. The query is freed as soon as it ends.
func (r *run) Next() (chunk []rows.Row, _ error) {
	if r.end == nil {
		if chunk, r.end = r.fetch(); r.end != nil {
			r.Close()
		}
	}
	return chunk, r.end
}

func (r *run) fetch() ([]rows.Row, error) {
	if err := eval.Canceled(r.env); err != nil {
		return nil, err
	}
	if r.result == nil {
		if err := r.execute(); err != nil {
			return nil, err
		}
	}
	data := duck.FetchChunk(*r.result)
	if data.Ptr == nil {
		if message := duck.ResultError(r.result); message != "" {
			return nil, r.translate(message)
		}
		return nil, io.EOF
	}
	defer duck.DestroyDataChunk(&data)
	chunk := rows.NewChunk(int(duck.DataChunkGetSize(data)), len(r.columns))
	if err := readColumns(data, 0, r.columns, chunk); err != nil {
		return nil, err
	}
	return chunk, nil
}

func (r *run) execute() error {
	r.watch()
	if duck.Prepare(r.conn.handle, r.query.SQL, &r.statement) == duck.StateError {
		return r.translate(duck.PrepareError(r.statement))
	}
	r.result = new(duck.Result)
	if duck.ExecutePreparedStreaming(r.statement, r.result) == duck.StateError {
		return r.translate(duck.ResultError(r.result))
	}
	for i, want := range r.columns {
		if err := checkType(duck.ColumnLogicalType(r.result, duck.IdxT(i)), want); err != nil {
			return err
		}
	}
	return nil
}

// DuckDB forgets an interrupt that comes before its query has begun, so it is repeated.
const interruptEvery = 20 * time.Millisecond

// watch interrupts the query once the statement's context ends, until unwatch is called.
func (r *run) watch() {
	if r.env.Context == nil {
		return
	}
	conn, closing, stopped := r.conn.handle, make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(r.env.Context, func() {
		defer close(stopped)
		for {
			duck.Interrupt(conn)
			select {
			case <-closing:
				return
			case <-time.After(interruptEvery):
			}
		}
	})
	r.unwatch = func() {
		if close(closing); !stop() {
			<-stopped
		}
	}
}

// Close implements rows.Reader. When it returns, no callback is running and every scan is closed.
func (r *run) Close() {
	if r.handle == 0 {
		return
	}
	if r.unwatch != nil {
		r.unwatch()
	}
	if r.result != nil {
		duck.DestroyResult(r.result)
	}
	duck.DestroyPrepare(&r.statement)
	if r.conn != nil {
		r.conn.release(r.end == io.EOF || r.unwatch == nil && r.result == nil)
	}
	r.handle.Delete()
	if r.handle = 0; r.end == nil {
		r.end = errClosed
	}
}
