package writeset

import (
	"encoding/binary"
	"errors"
	"os"
	"syscall"

	"tributary/dialect/pgerr"
	"tributary/internal/memory"
)

// Scratch says where a write set keeps what does not fit in memory.
type Scratch struct {
	// Dir holds the temporary files.
	Dir string
	// Memory is how many bytes each log and index may keep in memory. Zero means 16 MB.
	Memory int64
}

const defaultMemory, alwaysInMemory = 16 << 20, 64 << 10

// buffer is bytes with random access, in memory while they are few and then in a
// temporary file. Its first failure sticks, so callers test err once per operation.
type buffer struct {
	scratch Scratch
	memory  []byte
	file    *os.File
	size    int64
	err     error
}

// resize cuts the buffer short or extends it. Only bytes that it never had are zero.
func (b *buffer) resize(size int64) {
	if b.reserve(size); b.file != nil && size > b.size {
		b.fail(b.file.Truncate(size))
	}
	b.size = size
}

func (b *buffer) reserve(size int64) {
	if b.file != nil || b.err != nil || size <= int64(len(b.memory)) {
		return
	}
	if size <= b.scratch.Memory && (size <= alwaysInMemory || !memory.Tight()) {
		grown := make([]byte, min(max(size, 4*int64(len(b.memory))), b.scratch.Memory))
		copy(grown, b.memory)
		b.memory = grown
		return
	}
	if b.scratch.Dir != "" {
		b.fail(os.MkdirAll(b.scratch.Dir, 0o700))
	}
	file, err := os.CreateTemp(b.scratch.Dir, "writes-")
	if b.fail(err); err != nil {
		return
	}
	b.file = file
	b.fail(os.Remove(file.Name())) // so that a crash leaves nothing behind
	b.write(b.memory, 0)
	b.memory = nil
}

// write stores p at an offset that is not beyond the end.
func (b *buffer) write(p []byte, at int64) {
	b.size = max(b.size, at+int64(len(p)))
	switch b.reserve(b.size); {
	case b.err != nil:
	case b.file != nil:
		_, err := b.file.WriteAt(p, at)
		b.fail(err)
	default:
		copy(b.memory[at:], p)
	}
}

// read fills p, with zeros after a failure.
func (b *buffer) read(p []byte, at int64) {
	switch {
	case b.err != nil:
		clear(p)
	case b.file != nil:
		_, err := b.file.ReadAt(p, at)
		b.fail(err)
	default:
		copy(p, b.memory[at:])
	}
}

const wordSize = 8

func (b *buffer) words() int64 { return b.size / wordSize }

func (b *buffer) word(i int64) int64 {
	var p [wordSize]byte
	b.read(p[:], i*wordSize)
	return int64(binary.LittleEndian.Uint64(p[:]))
}

func (b *buffer) setWord(i, n int64) {
	var p [wordSize]byte
	binary.LittleEndian.PutUint64(p[:], uint64(n))
	b.write(p[:], i*wordSize)
}

func (b *buffer) fail(err error) {
	if err == nil || b.err != nil {
		return
	}
	code := pgerr.IOError
	if errors.Is(err, syscall.ENOSPC) {
		code = pgerr.DiskFull
	}
	b.err = pgerr.New(code, "could not keep the transaction's writes in a temporary file: %v", err)
}

func (b *buffer) close() {
	if b.file != nil {
		_ = b.file.Close() // nothing in it is wanted any more
	}
	*b = buffer{scratch: b.scratch}
}
