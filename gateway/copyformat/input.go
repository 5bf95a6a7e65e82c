package copyformat

import (
	"errors"
	"io"
	"strings"
)

const blockSize = 64 << 10

// arena makes many strings in each allocation.
type arena struct{ block strings.Builder }

// extend gives tail followed by data. Tail is the end of what it gave last, and may be empty.
func (a *arena) extend(tail string, data []byte) string {
	if a.block.Cap()-a.block.Len() < len(data) {
		a.block.Reset()
		a.block.Grow(max(blockSize, len(tail)+len(tail)/2+len(data)))
		a.block.WriteString(tail)
	}
	a.block.Write(data)
	return a.block.String()[a.block.Len()-len(data)-len(tail):]
}

// input is a stream that is read through a window.
type input struct {
	from io.Reader
	// window is what has arrived and has not been taken, and taken counts the bytes that have.
	window string
	taken  int64
	// err is why no more will arrive: io.EOF, or a failure.
	err    error
	blocks arena
	buffer []byte
}

// has widens the window to n bytes, and reports whether the stream had that many.
func (in *input) has(n int) bool { return n <= len(in.window) || in.await(n) }

func (in *input) await(n int) bool {
	if in.buffer == nil {
		in.buffer = make([]byte, blockSize)
	}
	for len(in.window) < n && in.err == nil {
		var arrived int
		arrived, in.err = in.from.Read(in.buffer)
		in.window = in.blocks.extend(in.window, in.buffer[:arrived])
	}
	return len(in.window) >= n
}

// at is the window's byte i, or 0 if the stream ends before it.
func (in *input) at(i int) byte {
	if in.has(i + 1) {
		return in.window[i]
	}
	return 0
}

func (in *input) take(n int) string {
	head := in.window[:n]
	in.window = in.window[n:]
	in.taken += int64(n)
	return head
}

// failureOr gives the stream's failure if it had one, as that is why the data looks wrong.
func (in *input) failureOr(err error) error {
	if in.err != nil && !errors.Is(in.err, io.EOF) {
		return in.err
	}
	return err
}

// drain drops the rest of the stream, and gives io.EOF or its failure.
func (in *input) drain() error {
	for in.has(1) {
		in.take(len(in.window))
	}
	return in.err
}
