package limits

import (
	"encoding/binary"

	"tributary/dialect/types"
)

// PostgreSQL compresses an indexed value of more than compressedAbove bytes, by default with pglz. That copies runs from
// a window behind, and gives up unless it finds one within firstMatchBy bytes of output and saves a quarter in all.
const (
	compressedAbove, firstMatchBy     = 512, 1024
	window, shortestRun, longestRun   = 4095, 4, 273
	compressedHeader, bytesForOneCopy = 4, 3
)

// compressed is no less than what PostgreSQL's index keeps of a string, or more than an index row holds. It tries only
// the nearest earlier place for each run, where pglz tries several, and adds a quarter for where the two choose otherwise.
func compressed(t types.Type, text string) int {
	if len(text) <= compressedAbove || t.Array || !t.Is(types.KindText, types.KindVarchar, types.KindBytea) {
		return len(text)
	}
	const bits = 12
	var seen [1 << bits]int // one more than the last place of each hash
	bytes, items, next, copied := 0, 0, 0, false
	for at := 0; at < len(text); at++ {
		from := -1
		if at+shortestRun <= len(text) {
			slot := &seen[binary.LittleEndian.Uint32([]byte(text[at:at+shortestRun]))*2654435761>>(32-bits)]
			from, *slot = *slot-1, at+1
		}
		if at < next {
			continue
		}
		run := 0
		for from >= 0 && at-from < window && run < longestRun && at+run < len(text) && text[from+run] == text[at+run] {
			run++
		}
		if items++; run >= shortestRun {
			bytes, next, copied = bytes+bytesForOneCopy, at+run, true
		} else {
			bytes++
		}
		if bytes > largestIndexRow || !copied && bytes > firstMatchBy*3/4 {
			return len(text)
		}
	}
	if size := (bytes+items/8+1)*5/4 + compressedHeader; size < len(text)*3/4 {
		return max(size, shortValue+1) // its header is the long one
	}
	return len(text)
}
