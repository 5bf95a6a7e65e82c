package replica

import (
	"context"
	"errors"
	"maps"
	"time"

	"tributary/operator/batch"
	"tributary/operator/database"
)

const (
	// tendInterval is the time between trimmings of a log.
	tendInterval = time.Second
	// saveInterval is how far the record's vector may trail the store's.
	saveInterval = 5 * time.Second
)

// tend does a mirror's housekeeping until ctx ends.
func (m *mirror) tend(ctx context.Context) {
	var trimmed trimming
	var savedAt time.Time
	var failing bool
	// The record follows at once when the store becomes level, and when it gets its first batch.
	outdated := func() bool {
		was := m.records.Get()[m.name]
		return was.Level != m.level || len(was.Vector) == 0 && len(vectorOf(m.db)) > 0
	}
	for {
		due := m.awaitFor(ctx, tendInterval, func() bool { return !failing && outdated() })
		if ctx.Err() != nil {
			return
		}
		var err error
		if due || time.Since(savedAt) >= saveInterval {
			savedAt, err = time.Now(), m.save()
		}
		m.update(func() {}) // time alone can put a replica far behind
		if db := locked(m, func() *database.Database { return m.db }); db != nil {
			err = errors.Join(err, m.trim(ctx, db, &trimmed), m.Stores.Tend(ctx, m.name))
		}
		if !failing && ctx.Err() == nil {
			m.report("could not tend a replicated database", err)
		}
		failing = err != nil
	}
}

// trimming is what a log was last trimmed for.
type trimming struct{ held, acknowledged batch.Vector }

func (m *mirror) trim(ctx context.Context, db *database.Database, last *trimming) error {
	now := trimming{held: db.Vector(), acknowledged: locked(m, m.acknowledged)}
	if maps.Equal(now.held, last.held) && maps.Equal(now.acknowledged, last.acknowledged) {
		return nil
	}
	err := db.Trim(ctx, now.acknowledged, m.LogLimit)
	if err == nil {
		*last = now
	}
	return err
}

// acknowledged is what this replica and all its peers hold. The caller holds mu.
func (m *mirror) acknowledged() batch.Vector {
	common := batch.Vector{}
	for origin, sequence := range vectorOf(m.db) {
		for _, l := range m.links {
			sequence = min(sequence, l.holds()[origin])
		}
		if sequence > 0 && len(m.links) > 0 {
			common[origin] = sequence
		}
	}
	return common
}
