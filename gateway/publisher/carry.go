package publisher

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/fanout"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/route"
	"tributary/internal/state"
)

// Carry sends each part or spools it. Those that are known to need the spool are written first,
// and join it last, so that neither a full spool nor a refusal leaves a request half taken.
func (p *Publisher) Carry(ctx context.Context, parts []ingest.Request) []route.Outcome {
	if slices.ContainsFunc(parts, func(part ingest.Request) bool { return part.Acks > 1 }) {
		return route.Direct{Path: p.config.Path}.Carry(ctx, parts)
	}
	outcomes, staged := make([]route.Outcome, len(parts)), make([]*entry, len(parts))
	parts = slices.Clone(parts)
	var direct []int
	for i, part := range parts {
		waits, earlier := p.standing(part)
		var err error
		switch {
		case earlier != nil:
			outcomes[i].Result = earlier.repeated(part.Receipt)
		case waits:
			staged[i], err = p.stage(part, false)
		default:
			direct = append(direct, i)
		}
		if err != nil {
			return p.refuse(staged, err)
		}
	}
	route.Together(len(direct), func(k int) { outcomes[direct[k]] = p.send(ctx, &parts[direct[k]]) })

	// Once a cluster may have its part there is no refusing the request, and the rest is spooled even beyond the limit.
	begun := slices.ContainsFunc(direct, func(i int) bool { return outcomes[i].MayBeStored() })
	for _, i := range direct {
		if err := outcomes[i].Err; err != nil && (unanswered(err) || begun && ingest.Passing(err)) {
			staged[i], outcomes[i].Err = p.stage(parts[i], begun)
			if outcomes[i].Err != nil && pgerr.Is(err, pgerr.TransactionResolutionUnknown) {
				outcomes[i].Err = fanout.AddDetail(err, pgerr.From(outcomes[i].Err).Message+".")
			}
		}
		if err := outcomes[i].Err; err != nil && !begun {
			return p.refuse(staged, err)
		}
	}
	for i, e := range staged {
		if e != nil {
			outcomes[i] = route.Outcome{Result: ingest.Result{Spooled: e.records}, Err: p.enqueue(ctx, e)}
		}
	}
	return outcomes
}

// standing says whether a part must wait in the spool, and finds an entry there of which it is a repeat.
func (p *Publisher) standing(part ingest.Request) (waits bool, earlier *entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.cluster(part.Cluster)
	if e := c.latest(part); e != nil && e.Receipt.Sequence >= part.Receipt.Sequence {
		return true, e
	}
	return c.Away || c.queues[tableOf(part)] != nil, nil
}

func (p *Publisher) refuse(staged []*entry, err error) []route.Outcome {
	for _, e := range staged {
		if e != nil {
			p.folder.remove(e)
		}
	}
	return slices.Repeat([]route.Outcome{{Err: err}}, len(staged))
}

// send gives a part a receipt if it has none, and sends it.
func (p *Publisher) send(ctx context.Context, part *ingest.Request) route.Outcome {
	own := part.Receipt.Source == ""
	if own {
		part.Receipt = p.takeLane()
	}
	outcome := route.Send(ctx, p.config.Path, *part)
	p.mu.Lock()
	defer p.mu.Unlock()
	if c := p.cluster(part.Cluster); outcome.Err == nil {
		c.took(outcome.Result)
	} else if ctx.Err() == nil && ingest.Passing(outcome.Err) {
		c.failed(outcome.Err)
	}
	// A receipt whose fate is unknown goes to the spool, and must stay the last of its source, as must one that two replicas may have.
	if own && !outcome.Doubted && !pgerr.Is(outcome.Err, pgerr.TransactionResolutionUnknown) {
		p.idle = append(p.idle, part.Receipt)
		part.Receipt = ingest.Receipt{}
	}
	return outcome
}

// takeLane gives the next receipt of a source that no other request is using.
func (p *Publisher) takeLane() (lane ingest.Receipt) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		lane, p.idle = p.idle[last], p.idle[:last]
	} else {
		p.lanes++
		lane = ingest.Receipt{Source: fmt.Sprintf("publisher %s lane %d", p.run, p.lanes), Lasting: true}
	}
	lane.Sequence++
	return lane
}

func (p *Publisher) stage(part ingest.Request, beyondLimit bool) (*entry, error) {
	switch {
	case part.Receipt.Source != "":
	case p.isReplicated(part.Cluster):
		// Any entry may come to be stored by two replicas, and must then be the last of its source.
		part.Receipt = ingest.Receipt{Source: "publisher spool " + rand.Text()}
	default:
		part.Receipt = ingest.Receipt{Source: fmt.Sprintf("publisher %s spool", p.run), Lasting: true}
	}
	return p.folder.stage(part, beyondLimit)
}

func (p *Publisher) isReplicated(cluster string) bool {
	return p.config.Replicated != nil && p.config.Replicated(cluster)
}

// longestYield bounds how long a spooled request waits for the courier to gain on it.
const longestYield = time.Second

// enqueue makes a staged entry part of the spool.
func (p *Publisher) enqueue(ctx context.Context, e *entry) error {
	p.mu.Lock()
	p.number++
	c, err := p.cluster(e.Cluster), p.folder.admit(e, p.number)
	q := c.queues[tableOf(e.Request)]
	draining := !c.Away && q != nil && q.retry.IsZero() && len(q.entries) > 1
	if err == nil {
		c.push(e)
	}
	p.mu.Unlock()
	if err != nil {
		p.folder.remove(e)
		return err
	}
	if err := state.Sync(p.folder.dir); err != nil {
		return pgerr.New(pgerr.TransactionResolutionUnknown, "the request is in the spool, which could not be synced: %v", err)
	}
	// Many clients can fill a queue faster than one courier empties it, and then it would never end.
	if draining {
		select {
		case <-c.gained:
		case <-ctx.Done():
		case <-time.After(longestYield):
		}
	}
	return nil
}
