package opcua

import (
	"context"
	"fmt"
	"slices"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/opcua/remote"
)

// subscriber is the goroutine that holds a client's connection.
type subscriber struct {
	*client
	all   *Clients
	queue *queue
	// known is the definition, with the root once that is found.
	known definition
}

// run returns when ctx ends. It is given the first connection, or nil.
func (s *subscriber) run(ctx context.Context, c *connection) {
	for tries := (retrying{}); ; c = nil {
		began := time.Now()
		err := s.serve(ctx, c)
		s.note(func(p *progress) {
			if p.subscribed && time.Since(began) > longestPause {
				tries = retrying{}
			}
			p.subscribed = false
		})
		if !tries.after(ctx, s.client, err) {
			return
		}
	}
}

// serve connects if c is nil, and queues readings until something fails.
func (s *subscriber) serve(ctx context.Context, c *connection) (err error) {
	defer pgerr.Recover(&err)
	if c == nil {
		if c, err = s.reconnect(ctx); err != nil {
			return err
		}
	}
	defer c.Close()
	variables := variablesOf(c.nodes)
	subscription, err := c.Subscribe(ctx, variables, time.Duration(s.Interval)*time.Millisecond)
	if err != nil {
		return err
	}
	changes := subscription.Refused
	if len(changes) > 0 {
		s.log.Error("the server refuses to report some variables", "count", len(changes), "first", variables[changes[0].Variable].ID, "status", changes[0].Status)
	}
	s.note(func(p *progress) {
		p.subscribed, p.policy, p.variables, p.refused = true, c.Policy(), len(variables), len(changes)
	})
	heard := make([]bool, len(variables))
	for {
		readings, arrived := make([]reading, len(changes)), time.Now()
		for i, change := range changes {
			readings[i] = readingOf(s.pathOf(variables[change.Variable]), change.DataValue, arrived)
			readings[i].initial, heard[change.Variable] = !heard[change.Variable], true
			if change.Status.Overflowed() {
				s.overflowed(readings[i])
			}
		}
		s.queue.put(readings)
		if changes, err = subscription.Next(ctx); err != nil {
			return err
		}
	}
}

func (s *subscriber) overflowed(r reading) {
	if s.progress().overflows == 0 {
		s.log.Error("the server has discarded values, as its queue was full; get opcua client counts further cases", "path", r.tag)
	}
	s.note(func(p *progress) { p.overflows++ })
}

func (s *subscriber) reconnect(ctx context.Context) (*connection, error) {
	d := s.known
	c, err := s.all.establish(ctx, &d, func(format string, args ...any) { s.log.Warn(fmt.Sprintf(format, args...)) })
	if err == nil && d.Root != s.known.Root {
		if err := s.all.keep(d); err != nil {
			c.Close()
			return nil, err
		}
		s.known = d
	}
	return c, err
}

func variablesOf(nodes []remote.Node) []remote.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n remote.Node) bool { return !n.Variable })
}
