package database

import (
	"sync"
	"time"
)

// effort adds up the time that the writer has spent in transactions.
type effort struct {
	mu    sync.Mutex
	spent time.Duration
	// since is when the running transaction began, or zero.
	since time.Time
}

func (e *effort) begin() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.since = time.Now()
}

func (e *effort) end() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.spent, e.since = e.spent+time.Since(e.since), time.Time{}
}

// Effort is how long the writer has been at work since the database was opened.
func (db *Database) Effort() time.Duration {
	e := &db.effort
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.since.IsZero() {
		return e.spent
	}
	return e.spent + time.Since(e.since)
}
