package publisher

import (
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

// cluster is what waits for one cluster. The publisher's lock guards it.
type cluster struct {
	Status
	// queues has no empty one. Each table has its own, so that one which the operator cannot write holds up no other.
	queues map[table]*queue
	wake   chan struct{}
	// gained offers a token for every second delivery.
	gained chan struct{}
}

type table struct{ database, name string }

func tableOf(r ingest.Request) table { return table{r.Database, r.Table} }

type queue struct {
	entries []*entry
	// latest holds the entry with the highest sequence of each source.
	latest map[string]*entry
	// retry is when to try the first entry again, and is zero unless its last try failed.
	retry time.Time
}

func (c *cluster) push(e *entry) {
	q := c.queues[tableOf(e.Request)]
	if q == nil {
		q = &queue{latest: map[string]*entry{}}
		c.queues[tableOf(e.Request)] = q
	}
	q.entries = append(q.entries, e)
	if last := q.latest[e.Receipt.Source]; last == nil || last.Receipt.Sequence <= e.Receipt.Sequence {
		q.latest[e.Receipt.Source] = e
	}
	c.Spooled, c.Bytes = c.Spooled+e.records, c.Bytes+e.size
	c.rouse()
}

// pop removes an entry, which is the first of its queue.
func (c *cluster) pop(e *entry) {
	q := c.queues[tableOf(e.Request)]
	q.entries[0] = nil
	if q.entries, q.retry = q.entries[1:], (time.Time{}); len(q.entries) == 0 {
		delete(c.queues, tableOf(e.Request))
	}
	if q.latest[e.Receipt.Source] == e {
		delete(q.latest, e.Receipt.Source)
	}
	c.Spooled, c.Bytes = c.Spooled-e.records, c.Bytes-e.size
}

// due is the oldest entry that may be tried now, or nil.
func (c *cluster) due(now time.Time) (oldest *entry) {
	for _, q := range c.queues {
		if !q.retry.After(now) && (oldest == nil || q.entries[0].number < oldest.number) {
			oldest = q.entries[0]
		}
	}
	return oldest
}

// latest is the last spooled request of r's source for r's table, or nil.
func (c *cluster) latest(r ingest.Request) *entry {
	if q := c.queues[tableOf(r)]; q != nil {
		return q.latest[r.Receipt.Source]
	}
	return nil
}

func (c *cluster) rouse() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *cluster) took(result ingest.Result) {
	if !result.Repeated {
		c.Sent, c.Rejected = c.Sent+result.Stored, c.Rejected+result.Rejected
	}
}

func (c *cluster) failed(err error) {
	c.LastError, c.Failed = pgerr.From(err).Message, time.Now()
	if unanswered(err) {
		c.Away = true
		c.rouse()
	}
}

// unanswered reports whether an error is a cluster's silence, before or after it was sent a request.
func unanswered(err error) bool {
	return pgerr.Is(err, pgerr.CannotConnectNow) || pgerr.Is(err, pgerr.TransactionResolutionUnknown) || pgerr.Is(err, pgerr.ConnectionFailure)
}
