package batch

// Receipt makes a request safe to repeat: a table takes it only if its sequence is above its source's last.
// One without a source is none.
type Receipt struct {
	Source   string `json:"source"`
	Sequence int64  `json:"sequence"`
	// Note is the source's own.
	Note []byte `json:"note,omitempty"`
	// Lasting keeps it until the table is dropped.
	Lasting bool `json:"lasting,omitempty"`
}

// Answer is a receipt with what became of its request, which is what a repeat is told.
type Answer struct {
	Receipt
	Stored int64
	// Refusals is a refusal.Summary.
	Refusals string
	// Origin stored the rows, which are those of the table with identities from FirstRow to LastRow.
	Origin            Origin
	FirstRow, LastRow int64
}
