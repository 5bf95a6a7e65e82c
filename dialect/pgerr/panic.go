package pgerr

import (
	"log/slog"
	"runtime/debug"
)

func fromPanic(p any) *Error {
	slog.Error("recovered from a panic", "panic", p, "stack", string(debug.Stack()))
	return New(InternalError, "internal error: %v", p)
}
