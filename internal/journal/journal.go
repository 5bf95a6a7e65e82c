// Package journal remembers what a node has logged lately, so that it can be asked for from afar.
// Its memory is bounded, and a message that repeats takes one place, so it pushes no others out.
package journal

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// Kept is how many entries each of the two logs holds.
	Kept = 1000
	// longestText is in bytes.
	longestText = 4096
)

// Entry is a message, with the attributes that it was logged with.
type Entry struct {
	// ID numbers the node's records. It and Time are those of the last repeat.
	ID    int64
	Count int64
	Time  time.Time
	Level slog.Level
	Text  string
}

// Journal holds the two logs. The zero value is ready, and is safe for concurrent use.
type Journal struct {
	mu             sync.Mutex
	lastID         int64
	errors, events []Entry
}

// Errors lists the warnings and errors, the oldest first.
func (j *Journal) Errors() []Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.errors)
}

// Events lists all but debugging messages, the oldest first.
func (j *Journal) Events() []Entry {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.events)
}

func (j *Journal) add(at time.Time, level slog.Level, text string) {
	if len(text) > longestText {
		text = text[:longestText] + "…"
	}
	// It must be fit for a column of type text.
	text = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lastID++
	e := Entry{ID: j.lastID, Count: 1, Time: at, Level: level, Text: text}
	j.events = appended(j.events, e)
	if level >= slog.LevelWarn {
		j.errors = appended(j.errors, e)
	}
}

func appended(log []Entry, e Entry) []Entry {
	if at := slices.IndexFunc(log, func(old Entry) bool { return old.Level == e.Level && old.Text == e.Text }); at >= 0 {
		e.Count += log[at].Count
		log = slices.Delete(log, at, at+1)
	} else if len(log) == Kept {
		log = slices.Delete(log, 0, 1)
	}
	return append(log, e)
}
