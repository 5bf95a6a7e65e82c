package session

import (
	"strconv"
	"strings"

	"tributary/gateway/access"
	"tributary/gateway/querylog"
)

// logged lists a request in the node's log of statements, as running until the function that it gives has its outcome.
func (s *Session) logged(text string) (end func(*error)) {
	if s.unlisted {
		return func(*error) {}
	}
	g, before := s.gateway, s.rowsDone
	entry := &querylog.Statement{ProcessID: s.identity.processID, User: s.identity.user, Database: s.identity.database, Text: text, Started: g.Now()}
	g.Statements.Begin(entry)
	return func(err *error) { g.Statements.End(entry, g.Now(), s.rowsDone-before, *err) }
}

// Logged does as much for a command that comes with no session. Its reply may be a text, so its rows are not counted.
func (g *Gateway) Logged(user access.User, text string) (end func(error)) {
	entry := &querylog.Statement{User: user, Text: text, Started: g.Now()}
	g.Statements.Begin(entry)
	return func(err error) { g.Statements.End(entry, g.Now(), querylog.Uncounted, err) }
}

// countIn undoes withCount, and gives 0 for a tag that has none.
func countIn(tag string) int64 {
	count, _ := strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64)
	return count
}

// Sessions counts those that have a connection.
func (g *Gateway) Sessions() int { return len(g.backends.list()) }
