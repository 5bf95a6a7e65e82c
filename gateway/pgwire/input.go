package pgwire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
)

const (
	maxMessage = 256 << 20
	// largeMessage is the size above which a connection reads only one message ahead.
	largeMessage = 128 << 10
	readAhead    = 32
	readBuffer   = 16 << 10
)

// errGone means that there is nobody left to answer.
var errGone = errors.New("the client has gone")

// received is a message, or the violation of the protocol that ends the input.
type received struct {
	message pgproto3.FrontendMessage
	err     error
	// synced says that a Sync came right behind the message.
	synced bool
	large  bool
}

// input is the client's messages after start-up.
type input struct {
	queue chan received
	// large holds a token while a large message is in the queue.
	large chan struct{}
}

func newInput() *input {
	return &input{queue: make(chan received, readAhead), large: make(chan struct{}, 1)}
}

func (in *input) next(ctx context.Context) received {
	select {
	case r := <-in.queue:
		if r.large {
			<-in.large
		}
		return r
	case <-ctx.Done():
		return received{err: context.Cause(ctx)}
	}
}

// fill reads until the connection ends.
func (in *input) fill(ctx context.Context, socket io.Reader) {
	r := bufio.NewReaderSize(socket, readBuffer)
	for {
		next := in.read(ctx, r)
		if errors.Is(next.err, errGone) {
			return
		}
		select {
		case in.queue <- next:
		case <-ctx.Done():
			return
		}
		if next.err != nil {
			// What follows has no meaning, but its end still tells that the client has gone.
			_, _ = io.Copy(io.Discard, r)
			return
		}
	}
}

func (in *input) read(ctx context.Context, r *bufio.Reader) received {
	var header [5]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return received{err: errGone}
	}
	message, size := emptyMessage(header[0]), int64(binary.BigEndian.Uint32(header[1:]))-4
	switch {
	case message == nil:
		return received{err: violation("invalid frontend message type %d", header[0])}
	case size < 0 || size > maxMessage:
		return received{err: violation("invalid message length").WithDetail("A message may hold at most %d bytes.", maxMessage)}
	case size > largeMessage:
		select {
		case in.large <- struct{}{}:
		case <-ctx.Done():
			return received{err: errGone}
		}
	}
	body, err := readBody(r, size)
	if err != nil {
		return received{err: errGone}
	}
	ahead, _ := r.Peek(min(1, r.Buffered()))
	return received{message: message, err: decode(message, body), synced: string(ahead) == "S", large: size > largeMessage}
}

// readBody takes memory for a large message only as its bytes arrive.
func readBody(r io.Reader, size int64) ([]byte, error) {
	if size <= largeMessage {
		body := make([]byte, size)
		_, err := io.ReadFull(r, body)
		return body, err
	}
	var body bytes.Buffer
	_, err := io.CopyN(&body, r, size)
	return body.Bytes(), err
}

func emptyMessage(kind byte) pgproto3.FrontendMessage {
	switch kind {
	case 'B':
		return &pgproto3.Bind{}
	case 'C':
		return &pgproto3.Close{}
	case 'D':
		return &pgproto3.Describe{}
	case 'E':
		return &pgproto3.Execute{}
	case 'F':
		return &pgproto3.FunctionCall{}
	case 'H':
		return &pgproto3.Flush{}
	case 'P':
		return &pgproto3.Parse{}
	case 'Q':
		return &pgproto3.Query{}
	case 'S':
		return &pgproto3.Sync{}
	case 'X':
		return &pgproto3.Terminate{}
	case 'c':
		return &pgproto3.CopyDone{}
	case 'd':
		return &pgproto3.CopyData{}
	case 'f':
		return &pgproto3.CopyFail{}
	}
	return nil
}

// decode also takes a panic for a malformed message, as the codec trusts some of the lengths in one.
func decode(message pgproto3.FrontendMessage, body []byte) (err error) {
	defer func() {
		if recover() != nil || err != nil {
			err = violation("invalid message format")
		}
	}()
	return message.Decode(body)
}

func violation(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.ProtocolViolation, format, args...)
}
