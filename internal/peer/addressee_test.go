package peer

import (
	"context"
	"testing"
)

func TestACallIsTakenOnlyByTheNodeThatItMeans(t *testing.T) {
	s, p := serve(t, "127.0.0.1:0"), newPool(t)
	s.AnswerTo("süd")
	const count Unary[struct{}, int] = "Test/Count"
	calls := 0
	count.Handle(s, func(context.Context, *struct{}) (*int, error) { calls++; return &calls, nil })

	_, err := count.Call(To(t.Context(), "nord"), p, s.Address(), &struct{}{})
	unreachable(t, err, false)
	taken, err := count.Call(To(t.Context(), "süd"), p, s.Address(), &struct{}{})
	if must(t, err); *taken != 1 {
		t.Errorf("%d calls were taken", *taken)
	}
}
