package copyformat

import (
	"encoding/binary"
	"sync"
)

// lineIndex knows each row's line. It stores a few bytes for a row that is not
// on the line after that of the row before, and nothing for any other.
type lineIndex struct {
	// lastRow is the last row that was stored, and lead how far its line is ahead of its ordinal.
	lastRow, lead int64

	mu sync.Mutex
	// jumps is pairs of varints: rows since the jump before, and lines skipped.
	jumps []byte
}

func (x *lineIndex) note(row, line int64) {
	if skipped := line - row - x.lead; skipped != 0 {
		x.mu.Lock()
		x.jumps = binary.AppendVarint(binary.AppendVarint(x.jumps, row-x.lastRow), skipped)
		x.mu.Unlock()
		x.lastRow, x.lead = row, line-row
	}
}

func (x *lineIndex) lineOf(row int64) int64 {
	x.mu.Lock()
	jumps := x.jumps
	x.mu.Unlock()
	next := func() int64 {
		n, size := binary.Varint(jumps)
		jumps = jumps[size:]
		return n
	}
	line := row
	for at := int64(0); len(jumps) > 0; line += next() {
		if at += next(); at > row {
			break
		}
	}
	return line
}
