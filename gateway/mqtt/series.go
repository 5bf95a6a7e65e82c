package mqtt

import (
	"strconv"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

// series is the batches that share a source of receipts. Replicas find a batch that two of them stored by the
// last receipt of its source, so a series ends with any batch that was repeated or may yet be. The zero series has ended.
type series struct {
	first int64
	open  bool
	// spooling says that the last batch went to a publisher's spool.
	spooling bool
}

// admit gives a batch its series. Without replicas one serves for all.
func (s *series) admit(p *pending, replicated bool) {
	if !replicated {
		*s = series{}
		return
	}
	if !s.open {
		s.first = p.Sequence
	}
	// Batches that are likely to be spooled leave no lasting receipt each.
	p.Series, p.Alone = s.first, s.spooling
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
	r := ingest.Receipt{Source: "mqtt\t" + token, Sequence: p.Sequence, Lasting: !p.Alone}
	if p.Series != 0 {
		r.Source += " " + strconv.FormatInt(p.Series, 10)
	}
	return r
}
