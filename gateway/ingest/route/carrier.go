package route

import (
	"context"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

// Carrier takes requests to the clusters that they name.
type Carrier interface {
	// Carry gives an outcome for each part of one request.
	Carry(ctx context.Context, parts []ingest.Request) []Outcome
	// Notes gives the notes of the last receipts of r's source, from the hosts and from wherever else parts may be.
	Notes(ctx context.Context, r ingest.Request, hosts func() []string) ([][]byte, error)
}

// Outcome is what became of a part.
type Outcome struct {
	ingest.Result
	Err error
}

// MayBeStored is false if the part has surely left nothing behind.
func (o Outcome) MayBeStored() bool {
	return o.Err == nil || pgerr.Is(o.Err, pgerr.TransactionResolutionUnknown)
}

// Direct is the carrier of a node that has no spool.
type Direct struct{ Path ingest.Sink }

// Carry sends the parts at once.
func (d Direct) Carry(ctx context.Context, parts []ingest.Request) []Outcome {
	outcomes := make([]Outcome, len(parts))
	Together(len(parts), func(i int) { outcomes[i] = Send(ctx, d.Path, parts[i]) })
	return outcomes
}

// Notes fails unless every host answers.
func (d Direct) Notes(ctx context.Context, r ingest.Request, hosts func() []string) (notes [][]byte, _ error) {
	for _, answer := range Ask(ctx, d.Path, r, hosts()) {
		if answer.Err != nil {
			return nil, answer.Err
		}
		notes = append(notes, answer.Note)
	}
	return notes, nil
}

// Ask asks each of the clusters for the last receipt of r's source, with a sequence that is above none.
func Ask(ctx context.Context, path ingest.Sink, r ingest.Request, clusters []string) []Outcome {
	r.Receipt, r.Types, r.Body = ingest.Receipt{Source: r.Receipt.Source}, nil, ingest.Bytes(nil)
	questions := make([]ingest.Request, len(clusters))
	for i, cluster := range clusters {
		questions[i] = r
		questions[i].Cluster = cluster
	}
	return Direct{path}.Carry(ctx, questions)
}

// Send stores one part, and is safe on a goroutine of its own.
func Send(ctx context.Context, path ingest.Sink, part ingest.Request) (o Outcome) {
	defer pgerr.Recover(&o.Err)
	o.Result, o.Err = path.Store(ctx, part)
	return o
}

// Together runs tasks in parallel, and waits for them.
func Together(count int, task func(i int)) {
	var running sync.WaitGroup
	for i := 1; i < count; i++ {
		running.Go(func() { task(i) })
	}
	if count > 0 {
		task(0)
	}
	running.Wait()
}
