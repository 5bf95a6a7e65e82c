package metrics

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"
)

func TestAReadThatHangsHoldsUpNoScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads atomic.Int64
		answers, samples := make(chan struct{}), make(chan prometheus.Metric, 4)
		s := &slowSection{read: func(_ context.Context, p *page) {
			reads.Add(1)
			<-answers
			p.gauge("slow", "", 1)
		}}
		s.Collect(samples)
		s.Collect(samples)
		if len(samples) != 0 || reads.Load() != 1 {
			t.Errorf("two scrapes give %d samples by %d reads, want none by one", len(samples), reads.Load())
		}
		close(answers)
		synctest.Wait()
		if s.Collect(samples); len(samples) != 1 {
			t.Errorf("once the read answers there are %d samples", len(samples))
		}
	})
}
