// Package rows is how rows move: in chunks, pulled from a Reader. Stores, the
// engine, peers and clients all meet through it, so nothing holds a whole result.
package rows

import (
	"errors"
	"io"

	"tributary/dialect/types"
)

// Row is one value for each column. Whoever receives a row may keep it, and nobody changes it.
type Row = []types.Value

// ChunkSize is how many rows a producer should aim to put in a chunk.
const ChunkSize = 1024

// Reader is a stream of rows, used by one goroutine at a time.
type Reader interface {
	// Next returns at least one row, or an error: io.EOF at the end.
	Next() ([]Row, error)
	// Close frees the stream, at its end or before. It may be called twice.
	Close()
}

// Source opens a stream at its first row, as often as it is called.
type Source func() (Reader, error)

// NewChunk makes count rows of NULLs in one allocation.
func NewChunk(count, width int) []Row {
	values, chunk := make([]types.Value, count*width), make([]Row, count)
	for i := range chunk {
		chunk[i] = values[i*width : (i+1)*width : (i+1)*width]
	}
	return chunk
}

// Func makes a Reader of its two halves. It skips empty chunks; release may be nil.
func Func(next func() ([]Row, error), release func()) Reader {
	return &funcReader{next: next, release: release}
}

type funcReader struct {
	next    func() ([]Row, error)
	release func()
}

func (r *funcReader) Next() ([]Row, error) {
	for {
		if chunk, err := r.next(); err != nil || len(chunk) > 0 {
			return chunk, err
		}
	}
}

func (r *funcReader) Close() {
	if release := r.release; release != nil {
		r.release = nil
		release()
	}
}

// Of streams rows that are in memory.
func Of(all ...Row) Reader {
	return Func(func() ([]Row, error) {
		if len(all) == 0 {
			return nil, io.EOF
		}
		n := min(len(all), ChunkSize)
		chunk := all[:n:n]
		all = all[n:]
		return chunk, nil
	}, nil)
}

// Map streams what change makes of each chunk of r, and closes r with itself.
func Map(r Reader, change func([]Row) ([]Row, error)) Reader {
	return Func(func() ([]Row, error) {
		chunk, err := r.Next()
		if err != nil {
			return nil, err
		}
		return change(chunk)
	}, r.Close)
}

// Concat streams each source in turn, opening one only when it is reached.
func Concat(sources ...Source) Reader {
	var current Reader
	release := func() {
		if current != nil {
			current.Close()
			current = nil
		}
	}
	return Func(func() ([]Row, error) {
		if current == nil {
			if len(sources) == 0 {
				return nil, io.EOF
			}
			opened, err := sources[0]()
			if err != nil {
				return nil, err
			}
			current, sources = opened, sources[1:]
		}
		chunk, err := current.Next()
		if errors.Is(err, io.EOF) {
			release()
			return nil, nil
		}
		return chunk, err
	}, release)
}

// Each passes every chunk of r to visit, and closes r.
func Each(r Reader, visit func([]Row) error) error {
	defer r.Close()
	for {
		chunk, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(chunk)
		}
		if err != nil {
			return err
		}
	}
}

// Collect reads all of r into memory, and closes it.
func Collect(r Reader) ([]Row, error) {
	var all []Row
	err := Each(r, func(chunk []Row) error {
		all = append(all, chunk...)
		return nil
	})
	return all, err
}
