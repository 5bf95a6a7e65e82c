package mqtt

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest/leaves"
	"tributary/gateway/ingest/mapping"
	"tributary/ledger"
)

// condition is what a client is doing.
type condition string

const (
	subscribed condition = "subscribed"
	connecting condition = "connecting"
	// waiting is for a batch to be stored.
	waiting condition = "waiting"
)

// client is a definition at work.
type client struct {
	definition
	node Config
	log  *slog.Logger
	// book has the tables of its dynamic topics, and outlasts a change of the client.
	book *leaves.Book
	// stop ends its goroutines, and waits for that.
	stop func()
	// leave has it store what it has received and go, and left says that it has.
	leave context.CancelFunc
	left  atomic.Bool

	// These count since it started.
	messages, stored, rejected, repeated atomic.Int64

	mu        sync.Mutex
	condition condition
	lastError string
	// compiled has a mapping for each topic, as of view. policies has the fields that each was made from.
	view     *ledger.View
	compiled []*mapping.Mapping
	policies [][]byte
}

// start gives a client its goroutines, and first if it is connected already.
func start(node Config, d definition, book *leaves.Book, first *connection) *client {
	c := &client{definition: d, node: node, log: node.Log.With("msg_client", d.Number), book: book, condition: subscribed}
	if first == nil && !d.posted() {
		c.condition = connecting
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	s := &subscriber{client: c, journal: journal{path: node.journalOf(d)}}
	if s.staying, c.leave = context.WithCancel(ctx); !d.posted() {
		running.Go(func() {
			defer c.left.Store(true)
			s.run(ctx, first)
		})
	}
	if d.dynamic() {
		running.Go(func() { book.Mend(ctx) })
	}
	c.stop = func() {
		cancel()
		running.Wait()
	}
	return c
}

func (c *client) door() string { return fmt.Sprint("mqtt ", c.Number) }

// report logs an error unless it only goes on.
func (c *client) report(now condition, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		message := pgerr.From(err).Message
		if message != c.lastError || now != c.condition {
			c.log.Error("the message client will try again", "error", err)
		}
		c.lastError = message
	}
	c.condition = now
}

// mappings has one for each topic. A policy is compiled again only when it has changed.
func (c *client) mappings() []*mapping.Mapping {
	c.mu.Lock()
	defer c.mu.Unlock()
	view := c.node.View()
	if view == c.view {
		return c.compiled
	}
	compiled, policies := make([]*mapping.Mapping, len(c.Topics)), make([][]byte, len(c.Topics))
	for i, t := range c.Topics {
		if policies[i] = t.policyIn(view); c.view != nil && bytes.Equal(policies[i], c.policies[i]) {
			compiled[i] = c.compiled[i]
		} else if m, err := t.compile(policies[i]); err == nil {
			compiled[i] = m
		} else {
			compiled[i] = mapping.Broken(err)
		}
	}
	c.view, c.compiled, c.policies = view, compiled, policies
	return compiled
}

// matching picks the mappings of the topics that a message belongs to.
func (c *client) matching(mappings []*mapping.Mapping, name string) (found []*mapping.Mapping) {
	for i, t := range c.Topics {
		if overlap(t.Filter, name) {
			found = append(found, mappings[i])
		}
	}
	return found
}

// policyIn gives the fields of the topic's policy, or nil.
func (t topic) policyIn(view *ledger.View) []byte {
	if t.Policy == "" {
		return nil
	}
	for _, p := range view.PoliciesWithID(t.Policy) {
		if p.Type == mapping.PolicyType {
			return p.Fields
		}
	}
	return nil
}

func (t topic) compile(policy []byte) (*mapping.Mapping, error) {
	switch {
	case t.Policy == "":
		return mapping.Compile(t.Spec)
	case policy == nil:
		return nil, pgerr.New(pgerr.UndefinedObject, "there is no mapping policy with the id %q", t.Policy)
	}
	return mapping.CompilePolicy(t.Policy, policy, t.Spec)
}
