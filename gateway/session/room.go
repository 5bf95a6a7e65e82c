package session

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
	"tributary/planner/parse"
)

// roomFor waits until there is memory to plan a text.
func (g *Gateway) roomFor(ctx context.Context, text string) (release func(), err error) {
	cost, err := parse.Cost(text)
	if err != nil {
		return nil, err
	}
	return g.Memory.ForStatement(ctx, cost)
}

// mayPrepare refuses to keep another statement. The unnamed one only replaces the last.
func (s *Session) mayPrepare(name string) error {
	return s.mayKeep(name, "prepared statement", named(s.prepared), ceiling.PreparedStatements)
}

// mayOpen is mayPrepare for portals.
func (s *Session) mayOpen(name string) error {
	return s.mayKeep(name, "cursor", named(s.portals), ceiling.Cursors)
}

func (s *Session) mayKeep(name, what string, count, most int) error {
	switch {
	case name == "":
		return nil
	case count >= most:
		return pgerr.New(pgerr.ProgramLimitExceeded, "a connection may have at most %d %ss", most, what)
	}
	return s.gateway.Memory.MayKeep(what)
}

func named[T any](byName map[string]*T) int {
	if byName[""] != nil {
		return len(byName) - 1
	}
	return len(byName)
}
