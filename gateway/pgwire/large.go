package pgwire

import (
	"context"
	"errors"
	"io"
	"os"

	"tributary/dialect/pgerr"
)

// parked is the body of a large message. It waits in a file that has no name, so that a slow sender holds no memory.
type parked struct {
	file *os.File
	size int64
	// err says why there is no file.
	err error
}

// park reads a body to its end even if it cannot be kept, so that the connection can go on.
func park(r io.Reader, size int64, dir string) (_ *parked, arrived bool) {
	p, body := &parked{size: size}, &io.LimitedReader{R: r, N: size}
	file, err := os.CreateTemp(dir, "message")
	if err == nil {
		p.file, err = file, os.Remove(file.Name())
	}
	if err == nil {
		_, err = io.Copy(file, body)
	}
	if _, ours := errors.AsType[*os.PathError](err); ours {
		p.err = pgerr.New(pgerr.DiskFull, "cannot keep a message of %d bytes: %v", size, err)
	}
	if _, _ = io.Copy(io.Discard, body); body.N > 0 {
		p.close()
		return nil, false
	}
	return p, true
}

func (p *parked) close() {
	if p != nil && p.file != nil {
		_ = p.file.Close()
	}
}

// load decodes a parked message once there is memory for it, which is held until the next is asked for.
func (in *input) load(ctx context.Context, r received) received {
	defer func() {
		r.parked.close()
		<-in.large
	}()
	err := r.parked.err
	if err == nil {
		in.release, err = in.memory.ForMessage(ctx, r.parked.size)
	}
	if err != nil {
		r.err, r.refused = err, true
		return r
	}
	body := make([]byte, r.parked.size)
	if _, err := r.parked.file.ReadAt(body, 0); err != nil {
		r.err, r.refused = pgerr.New(pgerr.IOError, "cannot read a message back: %v", err), true
		return r
	}
	r.err = decode(r.message, body)
	return r
}
