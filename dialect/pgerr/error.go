// Package pgerr is the one error type that reaches clients: PostgreSQL's, with
// its SQLSTATE. Code that must tell errors apart looks at the code, never the text.
package pgerr

import (
	"context"
	"errors"
	"fmt"
)

// Error holds the fields of PostgreSQL's ErrorResponse. It crosses between nodes whole.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	Hint    string `json:"hint,omitempty"`
	// Where is the CONTEXT line, such as the line of a COPY.
	Where string `json:"where,omitempty"`
	// Position counts from 1; 0 means none. It is in bytes until the session,
	// which has the text, turns it into characters.
	Position   int    `json:"position,omitempty"`
	Table      string `json:"table,omitempty"`
	Column     string `json:"column,omitempty"`
	Constraint string `json:"constraint,omitempty"`
	// Routine is where PostgreSQL would have raised the error, for the few that drivers tell apart by it.
	Routine string `json:"routine,omitempty"`
	// Row counts from 1 the written row that was refused; 0 means none.
	Row int64 `json:"row,omitempty"`
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported names a construct that PostgreSQL has and Tributary does not.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

func (e *Error) Error() string { return e.Message + " (SQLSTATE " + string(e.Code) + ")" }

// WithDetail returns a copy of e with a DETAIL line.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithHint returns a copy of e with a HINT line.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// At returns a copy of e that points at a position, unless it has one already.
func (e *Error) At(position int) *Error {
	c := *e
	if c.Position == 0 {
		c.Position = position
	}
	return &c
}

// From gives any error a SQLSTATE. One that has none is an internal error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(QueryCanceled, "canceling statement due to user request")
	case errors.Is(err, context.DeadlineExceeded):
		return New(QueryCanceled, "canceling statement due to statement timeout")
	}
	return New(InternalError, "%v", err)
}

// Is reports whether err carries the code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// Recover, deferred, turns a panic into an internal error, so that no input ends the process.
func Recover(err *error) {
	if p := recover(); p != nil {
		*err = fromPanic(p)
	}
}
