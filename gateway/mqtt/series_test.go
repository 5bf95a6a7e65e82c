package mqtt

import (
	"testing"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

func TestABatchThatTwoReplicasMayHoldIsTheLastOfItsSource(t *testing.T) {
	stored, spooled := ingest.Result{Stored: 1}, ingest.Result{Spooled: 1}
	for _, replicated := range []bool{false, true} {
		var s series
		var last pending
		for i, step := range []struct {
			starts, alone bool
			result        ingest.Result
			err           error
		}{
			{starts: true, result: stored},
			{result: ingest.Result{Stored: 1, Doubted: true}},
			{starts: true, err: pgerr.New(pgerr.TransactionResolutionUnknown, "lost")},
			{starts: true, result: spooled},
			{starts: true, alone: true, result: spooled},
			{starts: true, alone: true, result: stored},
			{starts: true, result: stored},
			{result: stored},
		} {
			var p pending
			s.admit(&p, replicated)
			s.note(step.result, step.err)
			starts, alone := step.starts && replicated || i == 0, step.alone && replicated
			if (p.Series != last.Series) != starts || p.Alone != alone {
				t.Errorf("replicated %t, batch %d: series %q after %q, alone %t", replicated, i, p.Series, last.Series, p.Alone)
			}
			last = p
		}
	}
}
