package session

import (
	"errors"
	"io"
	"math"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/internal/spool"
	"tributary/planner/plan"
)

var errForwardOnly = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "cursor can only scan forward").
	WithHint("Declare it with SCROLL option to enable backward scan.")

// visitor takes the rows that a cursor passes over.
type visitor func([]rows.Row) error

func skip([]rows.Row) error { return nil }

// cursor is a place in a result.
type cursor struct {
	reader rows.Reader
	// pending is what has been read and not yet passed, and err what the reader said after that.
	pending []rows.Row
	err     error
	// position is 0 before the first row, n on the nth, and one more after the last.
	position int64
	atEnd    bool
	// stored holds the whole result if scrolls, and else what was left when its transaction ended.
	stored  *spool.Spool
	scrolls bool
}

func (c *cursor) close() {
	c.reader.Close()
	if c.stored != nil {
		c.stored.Close()
	}
}

func (c *cursor) fill() {
	if len(c.pending) == 0 && c.err == nil {
		if c.pending, c.err = c.reader.Next(); c.err != nil {
			c.reader.Close()
		}
	}
}

// forward passes up to count rows.
func (c *cursor) forward(count int64, visit visitor) (passed int64, err error) {
	for passed < count && !c.atEnd {
		if c.fill(); errors.Is(c.err, io.EOF) {
			c.atEnd = true
			c.position++
			break
		} else if c.err != nil {
			return passed, c.err
		}
		n := min(int64(len(c.pending)), count-passed)
		chunk := c.pending[:n:n]
		c.pending, c.position, passed = c.pending[n:], c.position+n, passed+n
		if err := visit(chunk); err != nil {
			return passed, err
		}
	}
	return passed, nil
}

// store reads the rest of the result into a spool, after which the cursor needs no operator.
func (c *cursor) store(into *spool.Spool) error {
	c.stored = into
	position, atEnd := c.position, c.atEnd
	if _, err := c.forward(math.MaxInt64, into.Append); err != nil {
		return err
	}
	return c.reopen(position, atEnd)
}

func (c *cursor) reopen(position int64, atEnd bool) error {
	reader, err := c.stored.Open()
	if err != nil {
		return err
	}
	c.reader.Close()
	c.reader, c.pending, c.err, c.position, c.atEnd = reader, nil, nil, position, atEnd
	return nil
}

// seek moves to a position, or as near as there is one.
func (c *cursor) seek(position int64) error {
	if position = max(position, 0); position < c.position {
		if !c.scrolls {
			return errForwardOnly
		}
		if err := c.reopen(0, false); err != nil {
			return err
		}
	}
	_, err := c.forward(position-c.position, skip)
	return err
}

// pick moves to a position and passes the row there, if there is one.
func (c *cursor) pick(position int64, visit visitor) (int64, error) {
	if err := c.seek(max(position, 1) - 1); err != nil || position < 1 {
		return 0, err
	}
	return c.forward(1, visit)
}

// backward passes up to count rows in reverse, a chunk at a time.
func (c *cursor) backward(count int64, visit visitor) (passed int64, err error) {
	if !c.scrolls {
		return 0, errForwardOnly
	}
	target := max(c.position-count, 0)
	for last := c.position - 1; last >= max(target, 1); last -= rows.ChunkSize {
		first := max(last-rows.ChunkSize+1, target, 1)
		var chunk []rows.Row
		if err = c.seek(first - 1); err == nil {
			_, err = c.forward(last-first+1, func(part []rows.Row) error {
				chunk = append(chunk, part...)
				return nil
			})
		}
		if slices.Reverse(chunk); err == nil {
			err = visit(chunk)
		}
		if err != nil {
			return passed, err
		}
		passed += int64(len(chunk))
	}
	return passed, c.seek(target)
}

// fetch moves as a FETCH or a MOVE says.
func (c *cursor) fetch(f *plan.FetchCursor, visit visitor) (int64, error) {
	count := f.Count
	if f.Direction == plan.Backward {
		count = -count
	}
	switch {
	case f.Direction == plan.Absolute && count >= 0:
		return c.pick(count, visit)
	case f.Direction == plan.Absolute && !c.scrolls:
		return 0, errForwardOnly
	case f.Direction == plan.Absolute:
		return c.pick(c.stored.Len()+1+count, visit)
	case count == 0 && (c.position == 0 || c.atEnd):
		return 0, nil
	case count == 0 && f.Move:
		return 1, nil
	case count == 0 || f.Direction == plan.Relative:
		return c.pick(c.position+min(count, math.MaxInt64-c.position), visit)
	case count > 0:
		return c.forward(count, visit)
	}
	return c.backward(-count, visit)
}
