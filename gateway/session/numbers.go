package session

import (
	"sync"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/tree"
	"tributary/planner/plan"
)

// numbers remembers what a session last drew for a serial column. As in PostgreSQL, no rollback undoes it.
type numbers struct {
	mu   sync.Mutex
	last int64
	// lost says that a write failed since, and so did not tell what it had drawn.
	drew, lost bool
}

func (n *numbers) note(w *plan.Write, drawn map[tree.AttrID]int64, failure error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lost = n.lost || failure != nil && len(w.Number) > 0
	for _, c := range w.Table.Columns {
		if value, drew := drawn[c.ID]; drew {
			n.last, n.drew, n.lost = value, true, false
		}
	}
}

func (i identity) LastNumber() (int64, error) {
	n := i.numbers
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case n.lost:
		return 0, pgerr.Unsupported("lastval after a write that failed")
	case !n.drew:
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return n.last, nil
}

// drawing is the session of a statement that draws numbers, which an operator does only after the rows have been computed.
type drawing struct{ function.Session }

func (drawing) LastNumber() (int64, error) {
	return 0, pgerr.Unsupported("lastval in a statement that fills a serial column")
}
