package session

import (
	"context"
	"sync"
	"time"

	"tributary/dialect/pgerr"
)

// leavingTime is how long DROP DATABASE waits for sessions whose clients may have just hung up.
const leavingTime = 2 * time.Second

// connected counts a node's sessions by database.
type connected struct {
	mu        sync.Mutex
	databases map[string]*occupancy
}

type occupancy struct {
	sessions int
	emptied  chan struct{}
}

// enter counts a session until leave is called.
func (c *connected) enter(database string) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.databases == nil {
		c.databases = map[string]*occupancy{}
	}
	o := c.databases[database]
	if o == nil {
		o = &occupancy{emptied: make(chan struct{})}
		c.databases[database] = o
	}
	o.sessions++
	return sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if o.sessions--; o.sessions == 0 {
			close(o.emptied)
			if c.databases[database] == o {
				delete(c.databases, database)
			}
		}
	})
}

// forget stops counting the sessions of a database that has been dropped.
func (c *connected) forget(database string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.databases, database)
}

// awaitNone reports whether a database has no sessions, or soon had none.
func (c *connected) awaitNone(ctx context.Context, database string) bool {
	c.mu.Lock()
	o := c.databases[database]
	c.mu.Unlock()
	if o == nil {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, leavingTime)
	defer cancel()
	select {
	case <-o.emptied:
		return true
	case <-ctx.Done():
		return false
	}
}

// refuseIfDropped keeps a session that has outlived its database out of a new one of the same name.
func (s *Session) refuseIfDropped() error {
	if s.gateway.View().Life(s.identity.database) == s.life {
		return nil
	}
	return pgerr.New(pgerr.InvalidCatalogName, "database %q has been dropped", s.identity.database).WithHint("Connect again.")
}
