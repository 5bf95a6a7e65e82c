package columnar

import (
	"slices"
	"time"

	"tributary/operator/batch"
	"tributary/operator/database"
	"tributary/operator/store"
)

// sizes count rows. Fewer than least stay in the store alone, eager ones are copied without waiting
// for more, and a copy has at most full: a change to one row costs the making of one copy.
type sizes struct{ least, eager, full int64 }

var (
	usualSizes = sizes{least: 1 << 10, eager: 1 << 13, full: 1 << 18}
	tinySizes  = sizes{least: 2, eager: 2, full: 128}
)

const (
	// settle is how long a few rows, or a few small copies, wait for more.
	settle = 4 * time.Second
	// Rows that keep changing, or cannot be copied, wait twice as long each time, up to longestWait.
	longestWait = 5 * time.Minute
	// So many small copies are merged without waiting.
	mergeAtOnce = 8
)

// place is where a copy would begin.
type place struct{ segment, first int64 }

// wait is the history of a place.
type wait struct {
	since time.Time
	tries int
}

// due reports whether the time has come for a copy at a place, and if so counts that as a try.
func (c *Copies) due(at place, urgent bool, now time.Time) bool {
	w := c.waits[at]
	if w == nil {
		w = &wait{since: now}
		c.waits[at] = w
	}
	patience := min(settle<<min(max(w.tries-1, 0), 10), longestWait)
	if urgent && w.tries == 0 || c.Mode == Always || now.Sub(w.since) >= patience {
		w.since, w.tries = now, w.tries+1
		return true
	}
	return false
}

// nextCopy picks the first rows of a segment that are due to be copied, if any.
func (c *Copies) nextCopy(s *database.Snapshot, segment database.Segment, copies []*Copy, now time.Time) (_ store.Span, found bool, _ error) {
	for _, gap := range Gaps(copies) {
		for {
			first, count, err := s.Survey(segment, gap, 1)
			if err != nil {
				return gap, false, err
			}
			if count == 0 {
				break
			}
			// Each origin adds rows at the end of its own identities, so a range that held the end of one would not last.
			from, to := batch.OriginRows(first.First)
			span := store.Span{First: max(gap.First, from), Last: min(gap.Last, to)}
			held, count, err := s.Survey(segment, span, c.sizes.full)
			if err != nil {
				return gap, false, err
			}
			if count >= c.sizes.least && c.due(place{segment.ID, span.First}, count >= c.sizes.eager, now) {
				if count == c.sizes.full || span.Last == to {
					span.Last = held.Last
				}
				return span, true, nil
			}
			if span.Last == gap.Last {
				break
			}
			gap.First = span.Last + 1
		}
	}
	return store.Span{}, false, nil
}

// nextMerge picks neighbours that fit in one copy. None of them has most of the rows, so a row is merged only a few times.
func (c *Copies) nextMerge(segment database.Segment, copies []*Copy, now time.Time) []*Copy {
	for from := range copies {
		var parts []*Copy
		var total, most int64
		for to := from; to < len(copies) && (to == from || copies[to].First == copies[to-1].Last+1); to++ {
			if total, most = total+copies[to].Rows, max(most, copies[to].Rows); total > c.sizes.full {
				break
			}
			if to > from && 3*most <= 2*total {
				parts = copies[from : to+1]
			}
		}
		unsettled := slices.ContainsFunc(parts, func(part *Copy) bool { return now.Sub(part.known) < settle })
		if len(parts) < 2 || len(parts) < mergeAtOnce && unsettled && c.Mode != Always {
			continue
		}
		if c.due(place{-segment.ID, parts[len(parts)-1].ID}, true, now) {
			return parts
		}
	}
	return nil
}
