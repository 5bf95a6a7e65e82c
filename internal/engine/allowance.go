package engine

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"tributary/dialect/rows"
	"tributary/dialect/types"
)

var errTooLarge = errors.New("the rows are too many for the short path")

// allowance is the bytes that the short path may still hold, in all queries together, as it cannot spill.
type allowance struct{ left atomic.Int64 }

// A share takes from the allowance in steps of this size. The first is free, so small queries never lose to large ones.
const shareStep = 256 << 10

// share is one query's part of an allowance.
type share struct {
	of          *allowance
	used, taken int64
}

// take counts bytes that are now held, and gives errTooLarge if there is no room for them.
func (s *share) take(bytes int) error {
	s.used += int64(bytes)
	if s.used <= s.taken+shareStep {
		return nil
	}
	more := s.used - s.taken
	if s.taken = s.used; s.of.left.Add(-more) < 0 {
		return errTooLarge
	}
	return nil
}

func (s *share) release() {
	s.of.left.Add(s.taken)
	s.used, s.taken = 0, 0
}

func sizeOf(chunk ...rows.Row) (bytes int) {
	for _, row := range chunk {
		bytes += int(unsafe.Sizeof(row)) + len(row)*int(unsafe.Sizeof(types.Null)) + textSize(row)
	}
	return bytes
}

// textSize is what values hold beyond themselves.
func textSize(values []types.Value) (bytes int) {
	for _, v := range values {
		bytes += len(v.Str())
	}
	return bytes
}
