package ingest

import (
	"testing"

	"tributary/dialect/pgerr"
)

func TestABatchThatTwoReplicasMayHoldIsTheLastOfItsSource(t *testing.T) {
	stored, spooled := Result{Stored: 1}, Result{Spooled: 1}
	for _, replicated := range []bool{false, true} {
		var s Series
		var last string
		for i, step := range []struct {
			starts, alone bool
			result        Result
			err           error
		}{
			{starts: true, result: stored},
			{result: Result{Stored: 1, Doubted: true}},
			{starts: true, err: pgerr.New(pgerr.TransactionResolutionUnknown, "lost")},
			{starts: true, result: spooled},
			{starts: true, alone: true, result: spooled},
			{starts: true, alone: true, result: stored},
			{starts: true, result: stored},
			{result: stored},
		} {
			name, isAlone := s.Admit(replicated)
			s.Note(step.result, step.err)
			starts, alone := step.starts && replicated || i == 0, step.alone && replicated
			if (name != last) != starts || isAlone != alone {
				t.Errorf("replicated %t, batch %d: series %q after %q, alone %t", replicated, i, name, last, isAlone)
			}
			last = name
		}
	}
}
