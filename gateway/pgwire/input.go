package pgwire

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
	"tributary/internal/memory"
)

const (
	// A connection reads ahead only one large message, and few medium ones.
	largeMessage, mediumMessage = 128 << 10, 8 << 10
	readAhead, mediumAhead      = 32, 4
	readBuffer                  = 16 << 10
)

// errGone means that there is nobody left to answer.
var errGone = pgerr.New(pgerr.QueryCanceled, "the client has gone")

// received is a message, or the violation of the protocol that ends the input.
type received struct {
	message pgproto3.FrontendMessage
	err     error
	// synced says that a Sync came right behind the message.
	synced bool
	medium bool
	parked *parked
	// refused says that err fails only this message, of which no more than the kind is known.
	refused bool
}

// input is the client's messages after start-up.
type input struct {
	queue chan received
	// large and medium hold a token for each such message in the queue.
	large, medium chan struct{}
	tempDir       string
	memory        *memory.Budget
	// release gives back the memory of the last message, if that was large.
	release func()

	socket io.Reader
	// heard is when bytes last came, as a time since opened.
	heard   atomic.Int64
	opened  time.Time
	idle    time.Duration
	silence *time.Timer
	// expire ends the connection of a client that has been silent for too long.
	expire func()
}

func (c *conn) newInput() *input {
	s := c.server
	return &input{queue: make(chan received, readAhead), large: make(chan struct{}, 1), medium: make(chan struct{}, mediumAhead),
		tempDir: s.gateway.Network.TempDir, memory: s.gateway.Memory, socket: c.socket,
		opened: time.Now(), idle: s.limits.Idle, silence: time.NewTimer(s.limits.Idle), expire: func() { c.end(c.idleError()) }}
}

func (in *input) next(ctx context.Context) received {
	in.releaseLast()
	in.silence.Reset(in.idle)
	for {
		select {
		case r := <-in.queue:
			if r.medium {
				<-in.medium
			}
			if r.parked != nil {
				return in.load(ctx, r)
			}
			return r
		case <-in.silence.C:
			if silent := time.Since(in.opened) - time.Duration(in.heard.Load()); silent < in.idle {
				in.silence.Reset(in.idle - silent)
			} else {
				in.expire()
			}
		case <-ctx.Done():
			return received{err: context.Cause(ctx)}
		}
	}
}

func (in *input) releaseLast() {
	if in.release != nil {
		in.release()
		in.release = nil
	}
}

// close follows the end of fill.
func (in *input) close() {
	in.releaseLast()
	in.silence.Stop()
	for len(in.queue) > 0 {
		(<-in.queue).parked.close()
	}
}

func (in *input) Read(p []byte) (int, error) {
	n, err := in.socket.Read(p)
	in.heard.Store(int64(time.Since(in.opened)))
	return n, err
}

// fill reads until the connection ends.
func (in *input) fill(ctx context.Context) {
	r := bufio.NewReaderSize(in, readBuffer)
	for {
		next := in.read(ctx, r)
		if errors.Is(next.err, errGone) {
			return
		}
		select {
		case in.queue <- next:
		case <-ctx.Done():
			next.parked.close()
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
	case size < 0 || size > ceiling.MessageBytes:
		return received{err: violation("invalid message length").WithDetail("A message may hold at most %d bytes.", ceiling.MessageBytes)}
	}
	next := received{message: message}
	if size > largeMessage {
		arrived := takeToken(ctx, in.large)
		if arrived {
			next.parked, arrived = park(r, size, in.tempDir)
		}
		if !arrived {
			return received{err: errGone}
		}
		return next
	}
	if next.medium = size > mediumMessage; next.medium && !takeToken(ctx, in.medium) {
		return received{err: errGone}
	}
	body, err := readBody(r, size)
	if err != nil {
		return received{err: errGone}
	}
	ahead, _ := r.Peek(min(1, r.Buffered()))
	next.err, next.synced = decode(message, body), string(ahead) == "S"
	return next
}

func takeToken(ctx context.Context, tokens chan<- struct{}) bool {
	select {
	case tokens <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func readBody(r io.Reader, size int64) ([]byte, error) {
	body := make([]byte, size)
	_, err := io.ReadFull(r, body)
	return body, err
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
