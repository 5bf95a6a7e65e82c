package publisher

import (
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/route"
)

const (
	// pause is the time between looks at a cluster that is away.
	pause = 250 * time.Millisecond
	// setback is how long a table waits after a failure. It is longer, so that the cluster's other tables get their turn.
	setback = 2 * pause
)

// serve is a cluster's courier. It alone takes entries off the cluster's queues, and finds that the cluster is back.
func (p *Publisher) serve(c *cluster) {
	for delivered := 0; p.alive.Err() == nil; {
		p.mu.Lock()
		away, next, idle := c.Away, c.due(time.Now()), len(c.queues) == 0
		p.mu.Unlock()
		switch {
		case away:
			p.rest(time.After(pause), nil)
			p.look(c)
		case idle:
			p.rest(nil, c.wake)
		case next == nil:
			p.rest(time.After(pause), c.wake)
		case p.deliver(c, next):
			if delivered++; delivered%2 == 0 {
				select {
				case c.gained <- struct{}{}:
				default:
				}
			}
		}
	}
}

func (p *Publisher) rest(until <-chan time.Time, wake <-chan struct{}) {
	select {
	case <-p.alive.Done():
	case <-until:
	case <-wake:
	}
}

func (p *Publisher) look(c *cluster) {
	if p.config.Reach(p.alive, c.Cluster) == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		c.Away = false
	}
}

// deliver reports whether the entry has left the spool.
func (p *Publisher) deliver(c *cluster, e *entry) bool {
	result, err := p.store(e)
	stays := err != nil && (ingest.Passing(err) || p.alive.Err() != nil)
	if err == nil {
		p.folder.remove(e)
	} else if !stays {
		p.folder.setAside(e, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		c.failed(err)
	}
	if stays {
		e.Receipt.Lasting = e.Receipt.Lasting || pgerr.Is(err, pgerr.TransactionResolutionUnknown) && p.isReplicated(e.Cluster)
		c.queues[tableOf(e.Request)].retry = time.Now().Add(setback)
		return false
	}
	c.took(result)
	c.pop(e)
	return true
}

func (p *Publisher) store(e *entry) (_ ingest.Result, err error) {
	defer pgerr.Recover(&err)
	if err := e.verify(); err != nil {
		return ingest.Result{}, err
	}
	r := e.Request
	r.Body = e.body
	result, err := p.config.Path.Store(p.alive, r)
	if err == nil && result.Repeated && route.Mismatch(r.Receipt.Note, result.Note) {
		return ingest.Result{}, pgerr.New(pgerr.DuplicateObject, "its Idempotency-Key has been used for another body, or under another distribution policy")
	}
	return result, err
}
