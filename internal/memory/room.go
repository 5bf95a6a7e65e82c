package memory

import (
	"context"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/internal/ceiling"
)

const (
	// small requests are not counted, so that they never wait behind large ones.
	small = 256 << 10
	// retryEvery is how often a request that waits looks for room. There is no queue, as its head would hold up all that fit.
	retryEvery = 10 * time.Millisecond
)

// room is bytes that requests take and give back.
type room struct {
	size  int64
	taken atomic.Int64
}

func (r *room) tryTake(bytes int64) bool {
	for {
		taken := r.taken.Load()
		if taken+bytes > r.size {
			return false
		}
		if r.taken.CompareAndSwap(taken, taken+bytes) {
			return true
		}
	}
}

func (b *Budget) take(ctx context.Context, r *room, bytes int64, what string) (release func(), err error) {
	if bytes <= small {
		return func() {}, nil
	}
	if bytes > r.size {
		return nil, b.refusal("the %s needs about %s, and may have %s", what, spell(bytes), spell(r.size))
	}
	for deadline := time.Now().Add(ceiling.Turn); Tight() || !r.tryTake(bytes); {
		if time.Now().After(deadline) {
			return nil, b.refusal("other large requests left no room for this %s in %v", what, ceiling.Turn)
		}
		select {
		case <-ctx.Done():
			return nil, pgerr.From(context.Cause(ctx))
		case <-time.After(retryEvery):
		}
	}
	return func() { r.taken.Add(-bytes) }, nil
}
