package engine

import (
	"errors"
	"io"
	"strconv"
	"sync"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
)

// describe tells DuckDB a feed's columns and size.
func (r *run) describe(feed *duckdb.Feed, info duck.BindInfo) {
	columns := physicalsOf(feed.Rel.Output())
	if len(columns) == 0 {
		columns = []duckdb.Physical{{Storage: duckdb.Boolean}}
	}
	for i, column := range columns {
		t := logicalType(column)
		duck.BindAddResultColumn(info, "f"+strconv.Itoa(i), t)
		duck.DestroyLogicalType(&t)
	}
	duck.BindSetCardinality(info, duck.IdxT(r.sources.estimate(feed.Rel)), false)
}

// scan is one reading of a feed.
//
// The rows are made by a goroutine of its own, a chunk for each request, because a callback is
// locked to whichever thread DuckDB used: a Reader built on iter.Pull would end the process there.
type scan struct {
	run     *run
	feed    *duckdb.Feed
	columns []duckdb.Physical
	// wanted lists the columns that DuckDB reads.
	wanted []duck.IdxT
	writer writer
	ready  []rows.Row
	ended  bool

	requests chan struct{}
	replies  chan reply
	stop     sync.Once
}

type reply struct {
	chunk []rows.Row
	err   error
}

func (r *run) newScan(feed *duckdb.Feed, info duck.InitInfo) *scan {
	s := &scan{run: r, feed: feed, columns: physicalsOf(feed.Rel.Output())}
	for i := range duck.InitGetColumnCount(info) {
		s.wanted = append(s.wanted, duck.InitGetColumnIndex(info, i))
	}
	return s
}

var vectorSize = int(duck.VectorSize())

// fill gives DuckDB the next rows, or none at the end.
func (s *scan) fill(out duck.DataChunk) error {
	for len(s.ready) == 0 && !s.ended {
		if err := s.pull(); errors.Is(err, io.EOF) {
			s.close()
		} else if err != nil {
			return err
		}
	}
	chunk := s.ready[:min(len(s.ready), vectorSize)]
	s.ready = s.ready[len(chunk):]
	for i, at := range s.wanted {
		if at >= duck.IdxT(len(s.columns)) { // DuckDB only counts these rows
			continue
		}
		if err := s.writer.write(duck.DataChunkGetVector(out, duck.IdxT(i)), s.columns[at], chunk, int(at)); err != nil {
			return err
		}
	}
	duck.DataChunkSetSize(out, duck.IdxT(len(chunk)))
	return nil
}

func (s *scan) pull() error {
	if err := eval.Canceled(s.run.env); err != nil {
		return err
	}
	if s.requests == nil {
		s.requests, s.replies = make(chan struct{}), make(chan reply)
		go s.produce()
	}
	s.requests <- struct{}{}
	got := <-s.replies
	s.ready = got.chunk
	return got.err
}

// produce answers requests until there are no more, and closes the replies once it has closed its reader.
func (s *scan) produce() {
	defer close(s.replies)
	defer pgerr.Recover(new(error))
	reader := rows.Concat(func() (rows.Reader, error) { return eval.Stream(s.feed.Rel, s.run.env, s.run.sources.open) })
	defer reader.Close()
	next := func() (got reply) {
		defer pgerr.Recover(&got.err)
		got.chunk, got.err = reader.Next()
		return got
	}
	for range s.requests {
		s.replies <- next()
	}
}

func (s *scan) close() {
	s.stop.Do(func() {
		if s.ended = true; s.requests != nil {
			close(s.requests)
			<-s.replies
		}
	})
}
