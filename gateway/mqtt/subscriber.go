package mqtt

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/mapping"
	"tributary/gateway/ingest/route"
	"tributary/gateway/replicas"
)

const (
	firstPause, longestPause = 50 * time.Millisecond, 2 * time.Second
	// A batch takes no more messages once it has so many bytes, or tables to make. Those that exist do not
	// count, as messages that come to many topics in turn would then have a commit each.
	batchBytes, batchNewTables = 8 << 20, 256
	tablesAtOnce               = 16
)

// subscriber is the goroutine of a client that has a broker.
type subscriber struct {
	*client
	// staying ends when the client is to leave. From then on nothing that fails is tried again.
	staying  context.Context
	journal  journal
	sequence int64
	marks    unconfirmed
	series   ingest.Series
	// noting guards series while tables are stored together.
	noting sync.Mutex
}

// run returns when ctx ends. It is given the first connection, or nil.
func (s *subscriber) run(ctx context.Context, c *connection) {
	defer func() {
		if c != nil {
			c.close()
		}
	}()
	if !s.recover(ctx) {
		return
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if c == nil && !s.persist(connecting, func() (err error) { c, err = s.reconnect(s.staying); return err }) {
			return
		}
		began := time.Now()
		if !s.serve(ctx, c) {
			return
		}
		c.close()
		s.report(connecting, pgerr.New(pgerr.ConnectionFailure, "lost the broker at %s: %v", s.address(), c.err))
		if c = nil; time.Since(began) > longestPause {
			pause = firstPause
		}
		if !sleep(s.staying, pause) {
			return
		}
	}
}

// recover finishes the batch that the node was storing when it stopped.
func (s *subscriber) recover(ctx context.Context) bool {
	var h head
	var p *pending
	if !s.persist(waiting, func() (err error) { h, p, err = s.journal.read(); return err }) {
		return false
	}
	s.sequence, s.marks = h.Sequence, unconfirmedOf(h.Marks)
	return p == nil || s.finish(ctx, p)
}

func (s *subscriber) reconnect(ctx context.Context) (*connection, error) {
	c, err := connect(ctx, s.definition, sameSession)
	if err == nil {
		c.subscribe(s.Topics, sameSession)
	}
	return c, err
}

// serve stores batches until the connection is lost, and reports whether to go on.
func (s *subscriber) serve(ctx context.Context, c *connection) bool {
	if !c.resumed && !c.first {
		s.log.Error("the broker has lost the client's session, and with it any message that it had not delivered")
		clear(s.marks)
	}
	d := newDelivery(s.marks)
	for {
		s.report(subscribed, nil)
		select {
		case <-s.staying.Done():
			s.flush(ctx, c, d)
			return false
		case m, open := <-c.queue:
			if !open {
				return true
			}
			if !s.take(ctx, c, d, m) {
				return false
			}
		}
	}
}

// take stores and acknowledges the batch that begins with m, and reports whether to go on.
func (s *subscriber) take(ctx context.Context, c *connection, d *delivery, m message) bool {
	p, ids := s.gather(c, d, m)
	d.confirm(c.pongs.Load())
	if !s.commit(ctx, p) {
		return false
	}
	if len(ids) > 0 {
		d.acknowledged(c.acknowledge(ids))
	}
	return true
}

// flush stores the messages that have arrived by now, since the broker would not send those of QoS 0 again.
func (s *subscriber) flush(ctx context.Context, c *connection, d *delivery) {
	for now := time.Now().UnixMicro(); len(c.queue) > 0 && ctx.Err() == nil; {
		if m := <-c.queue; !s.take(ctx, c, d, m) || m.arrived > now {
			return
		}
	}
}

// gather maps m and what has arrived after it, and gives the packets to acknowledge.
func (s *subscriber) gather(c *connection, d *delivery, m message) (p *pending, ids []uint16) {
	p = &pending{Arrived: m.arrived, Batch: s.newBatch()}
	mappings, view := s.mappings(), s.node.View()
	for count, seen, toMake := 1, 0, 0; ; count++ {
		c.room.Release(m.weight())
		if m.QoS > 0 {
			ids = append(ids, m.PacketID)
		}
		if m.QoS > 0 && d.take(m) {
			s.repeated.Add(1)
		} else if matching := s.matching(mappings, m.Topic); len(matching) > 0 {
			s.messages.Add(1)
			// An empty payload is how a publisher clears a retained message.
			if len(m.Payload) > 0 {
				p.Add(mapping.Payload{Topic: m.Topic, Text: m.Payload, Arrived: m.arrived}, matching...)
			}
		}
		for ; seen < len(p.Tables); seen++ {
			if t := p.Tables[seen]; view.Table(t.Database, t.Name) == nil {
				toMake++
			}
		}
		if len(c.queue) == 0 || count == inFlight || p.Size() >= batchBytes || toMake >= batchNewTables {
			return p, ids
		}
		m = <-c.queue
	}
}

func (s *subscriber) commit(ctx context.Context, p *pending) bool {
	if len(p.Tables)+len(p.Unmapped) == 0 {
		return true
	}
	var release func()
	if !s.persist(waiting, func() (err error) { release, err = s.claim(s.Owner, &p.Batch); return err }) {
		return false
	}
	defer release()
	s.sequence++
	p.Sequence = s.sequence
	p.Series, p.Alone = s.series.Admit(replicas.Anywhere(s.node.View()))
	h := head{Sequence: s.sequence, Marks: s.marks.bytes()}
	return s.persist(waiting, func() error { return s.journal.write(h, p) }) && s.finish(ctx, p)
}

func (p *pending) receipt(token string) ingest.Receipt {
	return ingest.Receipt{Source: "mqtt\t" + token + " " + p.Series, Sequence: p.Sequence, Lasting: !p.Alone}
}

// finish stores a batch that is in the journal.
func (s *subscriber) finish(ctx context.Context, p *pending) bool {
	r := ingest.Request{Door: s.door(), User: s.Owner, Arrived: p.Arrived, Receipt: p.receipt(s.Token)}
	if !s.persist(waiting, func() error { return s.keepUnmapped(ctx, r, p.Unmapped) }) {
		return false
	}
	// What failed is tried again one table at a time, so that an operator which is away is asked by one.
	for _, t := range s.storeTogether(ctx, r, p.Tables) {
		if !s.persist(waiting, func() error { return s.settle(ctx, r, t) }) {
			return false
		}
	}
	return s.persist(waiting, func() error {
		if err := s.tie(ctx, s.Owner, &p.Batch); err != nil && !lasts(err) {
			return err
		} else if err != nil {
			s.log.Error("rows are stored whose nodes are not in the namespace", "error", err)
		}
		return s.journal.stored()
	})
}

// storeTogether tries several tables at a time, which lets them share commits, until one fails. It gives those that are left.
func (s *subscriber) storeTogether(ctx context.Context, r ingest.Request, tables []*mapping.Table) (left []*mapping.Table) {
	if len(tables) == 1 {
		return tables
	}
	var next atomic.Int64
	var failed atomic.Bool
	done := make([]bool, len(tables))
	route.Together(min(len(tables), tablesAtOnce), func(int) {
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= len(tables) {
				return
			}
			if done[i] = s.settle(ctx, r, tables[i]) == nil; !done[i] {
				failed.Store(true)
			}
		}
	})
	for i, t := range tables {
		if !done[i] {
			left = append(left, t)
		}
	}
	return left
}

// settle stores a table's records, or else keeps them as rejected if that can never succeed.
func (s *subscriber) settle(ctx context.Context, r ingest.Request, t *mapping.Table) error {
	r.Receipt.Source += "\t" + t.Database + "\t" + t.Name
	result, err := s.store(ctx, r, t)
	s.noting.Lock()
	s.series.Note(result, err)
	s.noting.Unlock()
	if err != nil && lasts(err) {
		return s.keepTable(ctx, r, t, pgerr.From(err))
	}
	return err
}

// lasts reports whether an error lies in the request, so that to try again would only hold up every other message.
// An owner's loss of a right does not: the broker keeps the messages until it is granted again, or the client is taken over.
func lasts(err error) bool {
	if pgerr.Is(err, pgerr.InsufficientPrivilege) {
		return false
	}
	switch pgerr.From(err).Code[:2] {
	case "0A", "22", "23", "3D", "3F", "42", "54":
		return true
	}
	return false
}

// persist tries until it succeeds or the client is to leave, and reports which. Meanwhile the client is in that condition.
func (s *subscriber) persist(meanwhile condition, try func() error) bool {
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := try()
		if err == nil {
			return true
		}
		if s.staying.Err() != nil {
			return false
		}
		if s.report(meanwhile, err); !sleep(s.staying, pause) {
			return false
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}
