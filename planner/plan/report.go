package plan

import (
	"slices"
	"time"
)

// Analysis is what happened when a plan ran.
type Analysis struct {
	// Fetches holds, by Ref, one report for each operator that was asked.
	Fetches map[int][]Report
	Rows    int64
	Elapsed time.Duration
}

// Report is one operator's account of one fetch.
type Report struct {
	Cluster string `json:"cluster"`
	Node    string `json:"node"`
	// Rows and Bytes are what it sent back.
	Rows    int64         `json:"rows"`
	Bytes   int64         `json:"bytes"`
	Elapsed time.Duration `json:"elapsed"`
	Reads   []ReadReport  `json:"reads,omitempty"`
	// EngineSQL is what its engine ran, if anything.
	EngineSQL string `json:"engine_sql,omitempty"`
}

// ReadReport accounts for one Read.
type ReadReport struct {
	Table string `json:"table"`
	// Store is "sqlite" or "postgres", and SQL what ran there on the first segment.
	Store string `json:"store"`
	SQL   string `json:"sql,omitempty"`
	// Segments names those that were read, and Pruned counts the partitions that were not.
	Segments []string `json:"segments,omitempty"`
	Pruned   int      `json:"pruned"`
	// Rows is how many the store gave.
	Rows int64 `json:"rows"`
	// Copies counts the columnar copies that were read, CopiedRows the rows read in them, and SkippedCopies those that their bounds ruled out.
	Copies        int   `json:"copies,omitempty"`
	CopiedRows    int64 `json:"copied_rows,omitempty"`
	SkippedCopies int   `json:"skipped_copies,omitempty"`
}

// Read notes that a segment was read.
func (r *ReadReport) Read(segment string) {
	if !slices.Contains(r.Segments, segment) {
		r.Segments = append(r.Segments, segment)
	}
}
