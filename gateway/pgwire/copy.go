package pgwire

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
)

func copyFormats(isBinary bool, columns int) (overall byte, each []uint16) {
	code := formatCode(isBinary)
	return byte(code), slices.Repeat([]uint16{uint16(code)}, columns)
}

// CopyIn asks the client for the data of a COPY.
func (c *conn) CopyIn(ctx context.Context, isBinary bool, columns int) (io.Reader, error) {
	if c.synced {
		// The client expects no answer to that Sync, however soon the COPY fails.
		if next := c.nextInCopy(ctx); next.err != nil {
			return nil, next.err
		}
	}
	overall, each := copyFormats(isBinary, columns)
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return &copyReader{ctx: ctx, conn: c}, c.out.flush()
}

// nextInCopy takes a message in the middle of a statement. No other follows a malformed one, so that must end the connection.
func (c *conn) nextInCopy(ctx context.Context) received {
	next := c.in.next(ctx)
	if next.err != nil && !errors.Is(next.err, context.Cause(ctx)) {
		c.broken = next.err
	}
	return next
}

// copyReader joins CopyData messages into a stream.
type copyReader struct {
	ctx  context.Context
	conn *conn
	rest []byte
	err  error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.rest, r.err = r.next()
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *copyReader) next() ([]byte, error) {
	next := r.conn.nextInCopy(r.ctx)
	if next.err != nil {
		return nil, next.err
	}
	switch m := next.message.(type) {
	case *pgproto3.CopyData:
		return m.Data, nil
	case *pgproto3.CopyDone:
		return nil, io.EOF
	case *pgproto3.CopyFail:
		return nil, pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", m.Message)
	case *pgproto3.Flush, *pgproto3.Sync:
		// A client sends these behind an Execute before it knows that it ran a COPY.
		return nil, nil
	}
	r.conn.broken = violation("unexpected message during COPY from stdin")
	return nil, r.conn.broken
}

// CopyOut tells the client that the data of a COPY follows.
func (c *conn) CopyOut(isBinary bool, columns int) (io.WriteCloser, error) {
	overall, each := copyFormats(isBinary, columns)
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: each})
	return copyWriter{&c.out}, nil
}

// copyWriter sends each write as one CopyData.
type copyWriter struct{ out *output }

func (w copyWriter) Write(p []byte) (int, error) {
	buffer, start := w.out.open('d')
	return len(p), w.out.close(append(buffer, p...), start)
}

func (w copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return nil
}
