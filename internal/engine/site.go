package engine

import (
	"sync"

	duck "github.com/duckdb/duckdb-go-bindings"

	"tributary/dialect/duckdb"
	"tributary/dialect/eval"
	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
)

// site is a duckdb.Site and the workers that no thread is using.
type site struct {
	*duckdb.Site
	mu   sync.Mutex
	idle []*worker
}

// worker computes a site for one thread at a time.
type worker struct {
	scalar eval.Func
	sets   eval.Sets
	// scratch holds a chunk's parameters, and then its results in the first column.
	scratch []rows.Row
	writer  writer
}

func (s *site) take(args duck.DataChunk) (w *worker, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		w, s.idle = s.idle[last], s.idle[:last]
		return w, nil
	}
	for i, want := range s.Params {
		if err := checkType(duck.VectorGetColumnType(duck.DataChunkGetVector(args, duck.IdxT(i+1))), want); err != nil {
			return nil, err
		}
	}
	w = new(worker)
	if s.Scalar != nil {
		w.scalar, err = s.Scalar()
	} else if s.Sets != nil {
		w.sets, err = s.Sets()
	}
	return w, err
}

func (s *site) put(w *worker) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, w)
}

// call computes a site for a chunk of arguments, the first of which is its handle.
func (r *run) call(s *site, args duck.DataChunk, out duck.Vector) error {
	if err := eval.Canceled(r.env); err != nil {
		return err
	}
	if s.Local {
		r.session.Lock()
		defer r.session.Unlock()
	}
	w, err := s.take(args)
	if err != nil {
		return err
	}
	defer s.put(w)
	count := int(duck.DataChunkGetSize(args))
	if len(w.scratch) < count {
		w.scratch = rows.NewChunk(count, max(len(s.Params), 1))
	}
	chunk := w.scratch[:count]
	if s.Fold != nil {
		err = fold(s.Fold, duck.DataChunkGetVector(args, 1), chunk)
	} else {
		err = readColumns(args, 1, s.Params, chunk)
	}
	if err != nil {
		return err
	}
	if w.sets != nil {
		return w.list(chunk, out)
	}
	if w.scalar != nil {
		for _, row := range chunk {
			if row[0], err = w.scalar(row); err != nil {
				return err
			}
		}
	}
	return w.writer.write(out, s.Result, chunk, 0)
}

// listEntry is where a list's elements lie in its vector's child.
type listEntry struct{ offset, length uint64 }

var packed = duckdb.Physical{Storage: duckdb.Packed}

func fold(result func([]types.Value) (types.Value, error), lists duck.Vector, chunk []rows.Row) error {
	entries, present := dataOf[listEntry](lists, len(chunk)), validityOf(lists, len(chunk))
	elements := dataOf[duckString](duck.ListVectorGetChild(lists), int(duck.ListVectorGetSize(lists)))
	var records []types.Value
	for i, row := range chunk {
		records = records[:0]
		var err error
		if present.has(i) {
			if records, err = appendUnpacked(records, elements[entries[i].offset:][:entries[i].length]); err != nil {
				return err
			}
		}
		if row[0], err = result(records); err != nil {
			return err
		}
	}
	return nil
}

// mostListedBytes bounds the sets of one chunk of rows, which DuckDB takes all at once and cannot spill.
const mostListedBytes = 256 << 20

func (w *worker) list(chunk []rows.Row, out duck.Vector) error {
	const overhead = 96 // a record's value, row and string header
	var records []rows.Row
	entries, size := dataOf[listEntry](out, len(chunk)), 0
	for i, row := range chunk {
		start := len(records)
		for values, err := range w.sets(row) {
			if err != nil {
				return err
			}
			record := types.NewRecord(values)
			if size += len(record.Str()) + overhead; size > mostListedBytes {
				return pgerr.New(pgerr.OutOfMemory, "out of memory").WithDetail("A set-returning function gave too many rows for the rows that it was applied to.")
			}
			records = append(records, rows.Row{record})
		}
		entries[i] = listEntry{uint64(start), uint64(len(records) - start)}
	}
	if err := resizeList(out, len(records)); err != nil {
		return err
	}
	return w.writer.write(duck.ListVectorGetChild(out), packed, records, 0)
}
