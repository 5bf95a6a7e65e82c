package ingest

import (
	"crypto/rand"

	"tributary/dialect/pgerr"
)

// Series is the batches of a standing client that share a source of receipts. Replicas find a batch that two of them stored
// by the last receipt of its source, so a series ends with any batch that was repeated or may yet be.
// Each run starts its own, so a journal that was restored, and counts again, has no batch taken for a repeat.
type Series struct {
	name string
	open bool
	// spooling says that the last batch went to a publisher's spool.
	spooling bool
}

// Admit names the next batch's series. Without replicas one serves for the whole run.
// A batch that is likely to be spooled is alone in its series, and should leave no lasting receipt.
func (s *Series) Admit(replicated bool) (name string, alone bool) {
	if s.name == "" || replicated && !s.open {
		s.name = rand.Text()
	}
	alone = replicated && s.spooling
	s.open, s.spooling = !alone, false
	return s.name, alone
}

// Note takes what came of one try to store a part of the batch.
func (s *Series) Note(result Result, err error) {
	s.spooling = s.spooling || result.Spooled > 0
	if s.spooling || result.Doubted || pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
		s.open = false
	}
}
