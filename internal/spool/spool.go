// Package spool keeps rows that must be read again: the first few megabytes in
// memory, the rest in a temporary file that has no name, so that a crash leaves
// nothing behind. The file only grows, so a reader goes on seeing the rows that
// were there when it was opened, whatever is appended later.
package spool

import (
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/internal/memory"
)

const memoryBudget = 8 << 20

var errClosed = pgerr.New(pgerr.InternalError, "the spool of rows is closed")

// Spool is a sequence of rows. It is safe for concurrent use.
type Spool struct {
	dir string

	mu     sync.Mutex
	blocks []block
	count  int64
	budget int
	file   *os.File
	end    int64
	packed []byte
	closed bool
}

// block is the rows in held, or else the chunk that is packed at offset.
type block struct {
	held   []rows.Row
	offset int64
	size   int
}

// New makes an empty spool that overflows into dir, or into the system's temporary folder if dir is "".
func New(dir string) *Spool { return &Spool{dir: dir, budget: memoryBudget} }

// OnDisk is New for rows that are kept long: it holds none in memory.
func OnDisk(dir string) *Spool { return &Spool{dir: dir} }

// FileSize is the bytes that the spool has written to its file.
func (s *Spool) FileSize() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.end
}

// Append adds rows at the end. The caller may reuse the chunk, but not the rows in it.
func (s *Spool) Append(chunk []rows.Row) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	for part := range slices.Chunk(chunk, rows.ChunkSize) {
		var b block
		if s.budget > 0 && !memory.Tight() {
			s.budget -= footprint(part)
			b.held = slices.Clone(part)
		} else if err := s.write(part, &b); err != nil {
			return fileError(err)
		}
		s.blocks = append(s.blocks, b)
		s.count += int64(len(part))
	}
	return nil
}

func footprint(chunk []rows.Row) int {
	size := 0
	for _, row := range chunk {
		size += int(unsafe.Sizeof(row)) + len(row)*int(unsafe.Sizeof(types.Value{}))
		for _, v := range row {
			size += len(v.Str())
		}
	}
	return size
}

func (s *Spool) write(chunk []rows.Row, b *block) error {
	if s.file == nil {
		if err := s.create(); err != nil {
			return err
		}
	}
	s.packed = rows.AppendPacked(s.packed[:0], chunk)
	if _, err := s.file.WriteAt(s.packed, s.end); err != nil {
		return err
	}
	b.offset, b.size = s.end, len(s.packed)
	s.end += int64(b.size)
	return nil
}

func (s *Spool) create() (err error) {
	if s.dir != "" {
		if err = os.MkdirAll(s.dir, 0o700); err != nil {
			return err
		}
	}
	if s.file, err = os.CreateTemp(s.dir, "spool"); err != nil {
		return err
	}
	return os.Remove(s.file.Name())
}

// Len is the number of rows.
func (s *Spool) Len() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.count
}

// Open streams the rows that the spool has now.
func (s *Spool) Open() (rows.Reader, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, errClosed
	}
	blocks, file := s.blocks, s.file
	var packed []byte
	return rows.Func(func() ([]rows.Row, error) {
		if len(blocks) == 0 {
			return nil, io.EOF
		}
		b := blocks[0]
		blocks = blocks[1:]
		if b.held != nil {
			return slices.Clone(b.held), nil
		}
		packed = slices.Grow(packed[:0], b.size)[:b.size]
		if _, err := file.ReadAt(packed, b.offset); err != nil {
			return nil, fileError(err)
		}
		return rows.Unpack(packed)
	}, nil), nil
}

// Close frees the rows. It may be called twice.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
	}
	s.blocks, s.count, s.file, s.packed, s.closed = nil, 0, nil, nil, true
}

func fileError(err error) error {
	code := pgerr.IOError
	if errors.Is(err, syscall.ENOSPC) {
		code = pgerr.DiskFull
	}
	return pgerr.New(code, "could not use a temporary file: %v", err)
}
