// Package querylog remembers the statements that a node is running, and the last that it ran.
// Noting one costs an allocation and two short locks: texts are masked only when they are listed.
package querylog

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/command"
)

const (
	// Kept is how many finished statements are remembered.
	Kept = 1000
	// Uncounted stands for rows whose number is not known.
	Uncounted = -1
	// longestText is the most bytes that are kept of a statement, or of its error.
	longestText = 4096
)

// Statement is one request of a client: a text that it sent, or a prepared statement that it ran.
type Statement struct {
	ID             int64
	ProcessID      int32
	User           access.User
	Database, Text string
	// Ended is zero while it runs.
	Started, Ended time.Time
	// Rows counts those that it returned or, if it is a write, wrote.
	Rows int64
	// Code and Error are empty unless it failed.
	Code  pgerr.Code
	Error string
}

// Log is a node's statements. The zero value is ready, and is safe for concurrent use.
type Log struct {
	// Faults, if it is set, hears of failures that are the node's and not the client's.
	Faults *slog.Logger
	// Ended, if it is set, hears how long each statement took and how it came out.
	Ended func(time.Duration, error)

	mu      sync.Mutex
	lastID  int64
	running map[int64]*Statement
	// finished is a ring, whose oldest is at next.
	finished [Kept]*Statement
	next     int
}

// Begin lists a statement as running, and takes it over.
func (l *Log) Begin(s *Statement) {
	s.Text = shortened(s.Text)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running == nil {
		l.running = map[int64]*Statement{}
	}
	l.lastID++
	s.ID, l.running[l.lastID] = l.lastID, s
}

// End notes how a statement that has begun came out.
func (l *Log) End(s *Statement, at time.Time, rows int64, err error) {
	if l.Ended != nil {
		l.Ended(at.Sub(s.Started), err)
	}
	var failure pgerr.Error
	if err != nil {
		failure = *pgerr.From(err)
		if l.Faults != nil && IsFault(failure.Code) {
			l.Faults.Error("a statement failed", "database", s.Database, "code", failure.Code, "error", command.MaskedError(s.Text, readable(failure.Message)))
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s.Ended, s.Rows, s.Code, s.Error = at, rows, failure.Code, shortened(failure.Message)
	delete(l.running, s.ID)
	l.finished[l.next], l.next = s, (l.next+1)%Kept
}

// IsFault knows PostgreSQL's classes for a lack of resources, a failure of the system and an internal error.
func IsFault(code pgerr.Code) bool {
	return slices.ContainsFunc([]string{"53", "58", "XX"}, func(class string) bool { return strings.HasPrefix(string(code), class) })
}

// List gives the statements in the order of their starts, without their passwords.
func (l *Log) List() []Statement {
	list := l.copy()
	for i := range list {
		s := &list[i]
		s.Text, s.Error = command.Masked(readable(s.Text)), command.MaskedError(readable(s.Text), readable(s.Error))
	}
	slices.SortFunc(list, func(a, b Statement) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

func (l *Log) copy() (list []Statement) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.finished {
		if s != nil {
			list = append(list, *s)
		}
	}
	for _, s := range l.running {
		list = append(list, *s)
	}
	return list
}

// shortened does not keep a long text alive.
func shortened(text string) string {
	if len(text) > longestText {
		return strings.Clone(text[:longestText])
	}
	return text
}

func readable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
}
