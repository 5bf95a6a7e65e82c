package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"tributary/dialect/pgerr"
)

// Unreachable is a failure of the network or of the peer's process, rather than of what was asked.
type Unreachable struct {
	Address string
	// Sent says that the peer may have acted on the call. If not, it is safe to ask another.
	Sent  bool
	Cause error
}

func (e *Unreachable) Error() string {
	return fmt.Sprintf("the node at %s is unreachable: %v", e.Address, e.Cause)
}

// IsUnreachable reports whether err is or wraps an *Unreachable.
func IsUnreachable(err error) bool {
	_, ok := errors.AsType[*Unreachable](err)
	return ok
}

// handlerFailed marks a status whose message is a *pgerr.Error as JSON. gRPC itself never gives this code.
const handlerFailed = codes.Aborted

// maxErrorText keeps an error that quotes a huge value within maxHeaderBytes.
const maxErrorText = 256 << 10

func toStatus(err error) error {
	if err == nil {
		return nil
	}
	e := *pgerr.From(err)
	if IsUnreachable(err) && e.Code == pgerr.InternalError {
		e.Code = pgerr.CannotConnectNow
	}
	for _, text := range []*string{&e.Message, &e.Detail, &e.Where} {
		if len(*text) > maxErrorText {
			*text = strings.ToValidUTF8((*text)[:maxErrorText], "") + "..."
		}
	}
	text, _ := json.Marshal(e)
	return status.Error(handlerFailed, string(text))
}

// failure turns gRPC's error for a call on this link into one of ours.
func (l *link) failure(ctx context.Context, err error, sent bool) error {
	s := status.Convert(err)
	if e := new(pgerr.Error); s.Code() == handlerFailed && json.Unmarshal([]byte(s.Message()), e) == nil {
		return e
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if other, ok := errors.AsType[otherVersion](asOtherVersion(err)); ok {
		l.broken(other)
		return &Unreachable{Address: l.address, Cause: other}
	}
	cause := context.Cause(l.alive)
	if cause == nil {
		cause = errors.New(s.Message())
	}
	_, refused := errors.AsType[otherVersion](cause)
	return &Unreachable{Address: l.address, Sent: sent && !refused && s.Code() != codes.Unimplemented, Cause: cause}
}
