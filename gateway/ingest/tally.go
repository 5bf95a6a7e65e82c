package ingest

import (
	"context"
	"sync/atomic"
)

// Tally counts what has become of one door's records since the node started. A nil Tally counts nothing.
type Tally struct {
	Stored, Spooled, Rejected atomic.Int64
	// Failed counts the requests that ended in an error.
	Failed atomic.Int64
}

// Note counts the outcome of a request, unless it only repeated an earlier one.
func (t *Tally) Note(result Result, err error) {
	switch {
	case t == nil:
	case err != nil:
		t.Failed.Add(1)
	case !result.Repeated:
		t.Stored.Add(result.Stored)
		t.Spooled.Add(result.Spooled)
		t.Rejected.Add(result.Rejected)
	}
}

// Counting gives a sink that notes the outcome of each request to another.
func (t *Tally) Counting(sink Sink) Sink { return counting{t, sink} }

type counting struct {
	tally *Tally
	sink  Sink
}

func (c counting) Store(ctx context.Context, r Request) (Result, error) {
	result, err := c.sink.Store(ctx, r)
	c.tally.Note(result, err)
	return result, err
}
