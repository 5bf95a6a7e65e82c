package history

import (
	"fmt"
	"math"
	"slices"
)

type checker struct {
	History
	// deletable has, for a batch, when the first write began that may have deleted it.
	deletable map[Batch]int64
	// seen marks the writes that an answer has shown, which must then last whatever their writers were told.
	seen  map[int]bool
	found []Violation
}

// Check gives every way in which the history breaks a promise.
func (h History) Check() []Violation {
	c := &checker{History: h, deletable: map[Batch]int64{}, seen: map[int]bool{}}
	for _, w := range slices.Backward(h.Writes) {
		for _, e := range w.Effects {
			if e.Action == Delete && e.Rows > 0 && w.Outcome != Refused {
				c.deletable[e.Batch] = w.Start
			}
		}
	}
	for _, w := range h.Writes {
		c.checkReply(w)
	}
	for _, r := range h.Reads {
		s := c.newState(r, fmt.Sprintf("the read of %s at %d (session %d, %s)", r.Cluster, r.Start, r.Session, r.Note))
		s.checkOrder()
		s.require(Stale, func(w Write) bool {
			return w.Outcome == Acknowledged && w.Session != 0 && w.Session == r.Session && w.End < r.Start
		})
	}
	c.checkReplicas()
	return c.found
}

func (c *checker) report(rule Rule, format string, args ...any) {
	c.found = append(c.found, Violation{rule, fmt.Sprintf(format, args...)})
}

// effect finds what a write did to a batch.
func (c *checker) effect(id int, action Action, b Batch) (Effect, bool) {
	if id >= 0 && id < len(c.Writes) {
		for _, e := range c.Writes[id].Effects {
			if e.Action == action && e.Batch == b {
				return e, true
			}
		}
	}
	return Effect{}, false
}

func (c *checker) mayBeDeleted(b Batch, by int64) bool {
	start, ok := c.deletable[b]
	return ok && start < by
}

// checkReply judges the counts that a writer was given, which are reads too.
func (c *checker) checkReply(w Write) {
	if w.Outcome != Acknowledged {
		return
	}
	if w.MostHolders < w.Copies {
		c.report(TooFewHold, "%v is on at most %d", w, w.MostHolders)
	}
	for _, e := range w.Effects {
		inserted, _ := c.effect(e.Batch.ID, Insert, e.Batch)
		own := w.Session != 0 && c.Writes[e.Batch.ID].Session == w.Session
		switch {
		case e.Rows > inserted.Rows:
			c.report(Doubled, "%v met %d rows of %v, which has %d", w, e.Rows, e.Batch, inserted.Rows)
		case e.Rows > 0 && e.Rows < inserted.Rows:
			c.report(Torn, "%v met %d rows of %v, which has %d", w, e.Rows, e.Batch, inserted.Rows)
		case e.Rows == 0 && own && inserted.Key == 0 && !c.mayBeDeleted(e.Batch, w.End):
			c.report(Stale, "%v did not find %v", w, e.Batch)
		}
	}
}

func (c *checker) checkReplicas() {
	first := map[string]*state{}
	for _, r := range c.Replicas {
		s := c.newState(Read{Cluster: r.Cluster, End: math.MaxInt64, Groups: r.Groups}, "the replica "+r.Node)
		s.addSetAside(r.SetAside)
		s.checkOrder()
		s.require(Lost, func(w Write) bool { return w.Outcome == Acknowledged || c.seen[w.ID] })
		if other := first[r.Cluster]; other == nil {
			first[r.Cluster] = s
		} else {
			s.compare(other)
		}
	}
	for _, w := range c.Writes {
		if first[w.Cluster] == nil {
			c.report(Meaningless, "no replica of %s was read", w.Cluster)
			return
		}
	}
}

// CheckProgress guards against a run that keeps every promise by doing nothing. It wants so many
// acknowledged writes of each kind that changed rows, and as many answers with rows.
func (h History) CheckProgress(kinds []string, least int) (found []Violation) {
	const answers = "answer"
	counts := map[string]int{}
	for _, w := range h.Writes {
		if w.Outcome == Acknowledged && slices.ContainsFunc(w.Effects, func(e Effect) bool { return e.Rows > 0 }) {
			counts[w.Kind]++
		}
	}
	for _, r := range h.Reads {
		if len(r.Groups) > 0 {
			counts[answers]++
		}
	}
	for _, kind := range append([]string{answers}, kinds...) {
		if counts[kind] < least {
			found = append(found, Violation{Meaningless, fmt.Sprintf("%d of the kind %q, and %d are needed", counts[kind], kind, least)})
		}
	}
	return found
}
