package database

import (
	"math"
	"sync"

	"tributary/dialect/tree"
)

// reshapes tells a snapshot whether a table or a partition was rewritten, renamed or dropped since it began.
// PostgreSQL would show such a snapshot an empty table, or another one under the same name.
//
// A change is noted while it holds the table's lock, and a reader asks once it has had that lock itself.
type reshapes struct {
	mu    sync.RWMutex
	epoch int64
	// ended holds the epoch that each part's last change began, or the largest one during its commit.
	ended map[part]int64
}

// part is one segment of a table, or the whole of it.
type part struct {
	table   tree.Generation
	segment int64
}

const wholeTable = 0

func (r *reshapes) begin(parts []part) { r.note(parts, false) }
func (r *reshapes) end(parts []part)   { r.note(parts, true) }

func (r *reshapes) note(parts []part, over bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended == nil {
		r.ended = map[part]int64{}
	}
	for _, p := range parts {
		if r.ended[p] = math.MaxInt64; over {
			r.epoch++
			r.ended[p] = r.epoch
		}
	}
}

func (r *reshapes) now() int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.epoch
}

func (r *reshapes) since(epoch int64, p part) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.ended[p] > epoch
}
