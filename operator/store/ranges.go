package store

import "math"

// Span is the rows whose identities lie from First to Last, both included.
type Span struct{ First, Last int64 }

// Everything holds every row.
var Everything = Span{math.MinInt64, math.MaxInt64}

// Range is a span of one table that stays listed only while nobody adds, changes or removes a
// row in it, be that this process or another program. Adding a column leaves it listed.
type Range struct {
	// ID is not 0, and is never used again.
	ID int64
	Span
}

// RangeReader is the Snapshot of a store that can watch ranges.
type RangeReader interface {
	// Ranges lists a table's ranges by their start.
	Ranges(table string) ([]Range, error)
	// Note gives the text that a range was listed with.
	Note(id int64) (string, error)
	// Survey counts a table's first rows within a span, up to limit, and gives the span that just holds those.
	Survey(table string, within Span, limit int64) (found Span, count int64, err error)
}

// RangeWriter is the Writer of a store that can watch ranges.
type RangeWriter interface {
	// List begins to watch a span, in place of any ranges that overlap it, and gives the range's ID.
	List(table string, s Span, note string) (int64, error)
	// Unlist removes a range, and reports whether it was still listed.
	Unlist(id int64) (bool, error)
}
