package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/session"
)

// caller is the user of one request, on whose behalf a tool runs.
type caller struct {
	gateway *session.Gateway
	log     *slog.Logger
	user    access.User
	// wanted ends when the client goes or cancels, or the node stops. The library does not pass that on.
	wanted context.Context
}

type callerKey struct{}

func runHere[In, Out any](ctx context.Context, tool string, run func(caller, context.Context, In) (Out, error), in In) (out Out, err error) {
	c := ctx.Value(callerKey{}).(caller)
	// Without the arguments, calls that repeat take one place in the event log and push no act out.
	c.log.Info("an agent's call", "user", c.user.Name, "tool", tool)
	if out, err = run(c, c.wanted, in); err != nil {
		return out, errors.New(spelled("ERROR", pgerr.From(err)))
	}
	return out, nil
}

// longestLine bounds each line of an error, which may quote a value of any length.
const longestLine = 2000

// spelled gives an error or a warning much as psql does, which is what models have seen most of.
func spelled(severity session.Severity, e *pgerr.Error) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %.*s (SQLSTATE %s)", severity, longestLine, e.Message, e.Code)
	for _, line := range [][2]string{{"DETAIL", e.Detail}, {"HINT", e.Hint}, {"CONTEXT", e.Where}} {
		if line[1] != "" {
			fmt.Fprintf(&text, "\n%s: %.*s", line[0], longestLine, line[1])
		}
	}
	if e.Position > 0 {
		fmt.Fprintf(&text, "\nPOSITION: %d", e.Position)
	}
	return text.String()
}

// bound is an argument that limits a tool's work.
type bound struct {
	name        string
	usual, most int
}

// of gives the limit for a call, in which 0 is no argument.
func (b bound) of(given int) (int, error) {
	switch {
	case given == 0:
		return b.usual, nil
	case given < 0 || given > b.most:
		return 0, pgerr.New(pgerr.InvalidParameterValue, "%s must be from 1 to %d, and is %d", b.name, b.most, given)
	}
	return given, nil
}

var pageSize = bound{"limit", 200, 1000}
