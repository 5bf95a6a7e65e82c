package database

import (
	"math"
	"sync"

	"tributary/dialect/tree"
)

// reshapes tells a snapshot whether a table was rewritten, renamed or dropped since it began.
// PostgreSQL would show such a snapshot an empty table, or another one under the same name.
//
// A change is noted while it holds the table's lock, and a reader asks once it has had that lock itself.
type reshapes struct {
	mu    sync.RWMutex
	epoch int64
	// ended holds the epoch that each table's last change began, or the largest one during its commit.
	ended map[tree.Generation]int64
}

func (r *reshapes) begin(tables []tree.Generation) { r.note(tables, false) }
func (r *reshapes) end(tables []tree.Generation)   { r.note(tables, true) }

func (r *reshapes) note(tables []tree.Generation, over bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == nil {
		r.ended = map[tree.Generation]int64{}
	}
	for _, g := range tables {
		if r.ended[g] = math.MaxInt64; over {
			r.epoch++
			r.ended[g] = r.epoch
		}
	}
}

func (r *reshapes) now() int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.epoch
}

func (r *reshapes) since(epoch int64, g tree.Generation) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.ended[g] > epoch
}
