package mqtt

import (
	"crypto/rand"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

// series is the batches that share a source of receipts. Replicas find a batch that two of them stored by the
// last receipt of its source, so a series ends with any batch that was repeated or may yet be.
// Each run starts its own, so a journal that was restored, and counts again, has no batch taken for a repeat.
type series struct {
	name string
	open bool
	// spooling says that the last batch went to a publisher's spool.
	spooling bool
}

// admit gives a batch its series. Without replicas one serves for the whole run.
func (s *series) admit(p *pending, replicated bool) {
	if s.name == "" || replicated && !s.open {
		s.name = rand.Text()
	}
	// Batches that are likely to be spooled leave no lasting receipt each.
	p.Series, p.Alone = s.name, replicated && s.spooling
	s.open, s.spooling = !p.Alone, false
}

// note takes what came of one try to store a part of the batch.
func (s *series) note(result ingest.Result, err error) {
	s.spooling = s.spooling || result.Spooled > 0
	if s.spooling || result.Doubted || pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
		s.open = false
	}
}

func (p *pending) receipt(token string) ingest.Receipt {
	return ingest.Receipt{Source: "mqtt\t" + token + " " + p.Series, Sequence: p.Sequence, Lasting: !p.Alone}
}
